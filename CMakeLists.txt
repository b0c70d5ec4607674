cmake_minimum_required(VERSION 3.25)
project(weir
  VERSION 0.1.0
  DESCRIPTION "Deduplicates, routes and joins Kafka streams, exactly once"
  LANGUAGES C CXX
)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Memory is allocated on one thread and freed on another, which costs glibc a tenth of a job's CPU.
option(WEIR_TCMALLOC "Link programs with tcmalloc" ON)
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
endif()
include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Two words that were just stored are slow to load as one vector, which the compiler would often do.
add_compile_options(-fno-tree-slp-vectorize)
include_directories(${PROJECT_SOURCE_DIR})

add_library(weir_allocator INTERFACE)
if(WEIR_TCMALLOC)
  target_link_libraries(weir_allocator INTERFACE PkgConfig::tcmalloc)
endif()

add_subdirectory(messages)
add_subdirectory(config)
add_subdirectory(state)
add_subdirectory(actors)
add_subdirectory(actors/testing)
add_subdirectory(app)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
  if(BUILD_TESTING)
    add_subdirectory(actors/examples)
    add_subdirectory(bench)
    add_subdirectory(tests)
  endif()
endif()
