cmake_minimum_required(VERSION 3.25)
project(weir VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/dependencies.cmake)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(messages)
add_subdirectory(config)
add_subdirectory(state)
add_subdirectory(actors)
add_subdirectory(app)
add_subdirectory(bench)

include(CTest)
add_subdirectory(actors/testing)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
