weir_test(joins_test
  SOURCES oracle.cpp oracle_test.cpp scenarios_test.cpp
  LIBRARIES weir_job_driver weir_test_support
)
