add_library(weir_job_driver
  job_driver.cpp
  json_text.cpp
  memory_stage.cpp
  memory_topics.cpp
  record_diff.cpp
)
target_link_libraries(weir_job_driver PUBLIC weir_actors PRIVATE spdlog::spdlog)

add_library(weir_job_tests case_reader.cpp test_case.cpp test_file.cpp test_values.cpp)
target_link_libraries(weir_job_tests PUBLIC weir_job_driver)

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  add_library(weir_operator_harness operator_harness.cpp)
  target_link_libraries(weir_operator_harness PUBLIC weir_job_driver GTest::gtest)
  add_library(weir::operator_harness ALIAS weir_operator_harness)
endif()
