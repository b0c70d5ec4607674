weir_test(operate_test
  SOURCES cluster_test.cpp one_node_test.cpp tools.cpp
  LIBRARIES weir_test_support PkgConfig::httplib
)
