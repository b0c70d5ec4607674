file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(weir_app ${sources})
target_link_libraries(weir_app PUBLIC weir_actors weir_allocator PRIVATE weir_job_tests CLI11::CLI11 PkgConfig::httplib OpenSSL::Crypto ZLIB::ZLIB)
add_library(weir::app ALIAS weir_app)

# The dashboard is part of the binary.
foreach(file index.html dashboard.css dashboard.js drawing.js)
  file(READ dashboard/${file} ${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS dashboard/${file})
endforeach()
configure_file(dashboard/files.hpp.in generated/dashboard_files.hpp @ONLY)
target_include_directories(weir_app SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

configure_file(library_versions.hpp.in generated/library_versions.hpp @ONLY)

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_app)
weir_precompile(weir_app)
