weir_test(mishaps_test
  SOURCES disk.cpp mishaps_test.cpp
  LIBRARIES weir_test_support fmt::fmt
)
