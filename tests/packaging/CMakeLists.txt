weir_python_test(packaging packaging_test.py)
# The outside project links weir's libraries, so it needs their compiler and any sanitizer.
set_property(TEST packaging APPEND PROPERTY ENVIRONMENT
  CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
