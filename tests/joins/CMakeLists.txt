weir_test(joins_test
  SOURCES oracle.cpp oracle_test.cpp scenarios_test.cpp shop.cpp shop_on_kafka_test.cpp steps_test.cpp
  LIBRARIES weir_job_driver weir_test_support
)
