find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is not hot, and compiles in half the time unoptimised.
add_compile_options(-O0)
add_compile_definitions(WEIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# weir_test(NAME SOURCES file... LIBRARIES target... [PROPERTIES name value...])
function(weir_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;PROPERTIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 ${TEST_PROPERTIES})
endfunction()

add_subdirectory(support)
add_subdirectory(messages)
add_subdirectory(config)
add_subdirectory(state)
add_subdirectory(actors)
add_subdirectory(cluster)
add_subdirectory(joins)
add_subdirectory(end_to_end)
add_subdirectory(chaos)
