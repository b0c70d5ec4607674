add_subdirectory(../fixtures ${CMAKE_BINARY_DIR}/tests/fixtures)
