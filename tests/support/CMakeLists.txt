add_library(weir_test_support
  broker.cpp
  click_oracle.cpp
  cluster_test.cpp
  job_test.cpp
  json.cpp
  outputs.cpp
  weir_process.cpp
)
target_compile_definitions(weir_test_support
  PRIVATE WEIR_BINARY="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weir")
add_dependencies(weir_test_support weir)
target_link_libraries(weir_test_support PUBLIC weir_workload GTest::gmock PRIVATE Boost::headers)

# These go through millions of records.
set_source_files_properties(broker.cpp click_oracle.cpp outputs.cpp PROPERTIES COMPILE_OPTIONS -O2)
