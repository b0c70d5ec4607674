add_library(weir_job_driver job_driver.cpp json_text.cpp memory_stage.cpp memory_topics.cpp)
target_link_libraries(weir_job_driver PUBLIC weir_actors PRIVATE spdlog::spdlog)
