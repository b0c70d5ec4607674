# One test to ctest, since all share a broker of their own.
add_executable(secured_test secured_broker.cpp secured_test.cpp)
target_link_libraries(secured_test PRIVATE weir_test_support fmt::fmt GTest::gmock_main)
add_test(NAME Secured COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:secured_test>)
set_tests_properties(Secured PROPERTIES TIMEOUT 600)
