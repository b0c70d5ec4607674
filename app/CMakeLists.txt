add_executable(weir
  check_command.cpp
  config_arguments.cpp
  file_arguments.cpp
  main.cpp
  report.cpp
  run_command.cpp
  stop_signals.cpp
)
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir PRIVATE weir_actors CLI11::CLI11)
