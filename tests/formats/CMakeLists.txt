pkg_check_modules(avro REQUIRED IMPORTED_TARGET avro-c)

weir_test(formats_test
  SOURCES format_jobs_test.cpp schemas_test.cpp
  LIBRARIES weir_job_driver PkgConfig::avro PkgConfig::protobuf
)

weir_test(registry_test
  SOURCES registry_test.cpp
  LIBRARIES weir_test_support fmt::fmt OpenSSL::SSL PkgConfig::httplib
)

add_test(NAME job.orders COMMAND weir test ${CMAKE_CURRENT_SOURCE_DIR}/orders.test.yaml)
