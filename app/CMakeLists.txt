add_library(weir_app
  change_command.cpp
  check_command.cpp
  config_arguments.cpp
  file_arguments.cpp
  program.cpp
  report.cpp
  run_command.cpp
  status_command.cpp
  stop_signals.cpp
  test_command.cpp
)
target_link_libraries(weir_app PUBLIC weir_actors PRIVATE weir_job_tests CLI11::CLI11)

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_app)
