add_executable(weir
  change_command.cpp
  check_command.cpp
  config_arguments.cpp
  file_arguments.cpp
  main.cpp
  report.cpp
  run_command.cpp
  status_command.cpp
  stop_signals.cpp
)
target_link_libraries(weir PRIVATE weir_actors CLI11::CLI11)
