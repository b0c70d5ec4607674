weir_test(network_test
  SOURCES network_test.cpp
  LIBRARIES weir_actors ${CAF_IO_LIBRARY}
)
