weir_test(config_test
  SOURCES expression_test.cpp mistakes_test.cpp plan_test.cpp
  LIBRARIES weir_config
)
