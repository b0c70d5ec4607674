file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(weir_app ${sources})
target_link_libraries(weir_app PUBLIC weir_actors PRIVATE weir_job_tests CLI11::CLI11)

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_app)
weir_precompile(weir_app)
