add_executable(weir-missing-stop missing_stop.cpp)
target_link_libraries(weir-missing-stop PRIVATE weir_app)
