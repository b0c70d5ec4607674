# This folder is a whole project: copy it to start your own.
cmake_minimum_required(VERSION 3.25)
project(missing-stop LANGUAGES CXX)

if(NOT TARGET weir::app)
  find_package(weir 0.1 REQUIRED)
endif()

add_executable(weir-missing-stop missing_stop.cpp)
target_link_libraries(weir-missing-stop PRIVATE weir::app)
