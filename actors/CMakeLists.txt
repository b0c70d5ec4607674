file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/actors/(examples|testing)/[^/]*$")
add_library(weir_actors ${sources})
target_compile_definitions(weir_actors PUBLIC WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_actors
  PUBLIC weir_config weir_state PkgConfig::rdkafka ${CAF_CORE_LIBRARY} Threads::Threads
  PRIVATE ${CAF_IO_LIBRARY} ${CAF_OPENSSL_LIBRARY} ${CCTZ_LIBRARY} ${CSV_LIBRARY} OpenSSL::SSL PkgConfig::httplib spdlog::spdlog ZLIB::ZLIB
)
weir_precompile(weir_actors)
if(WEIR_TCMALLOC)
  set_source_files_properties(huge_pages.cpp PROPERTIES
    COMPILE_DEFINITIONS WEIR_TCMALLOC SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(weir_actors PRIVATE weir_allocator)
endif()
