file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_config ${sources})
target_link_libraries(weir_config PUBLIC weir_messages PRIVATE PkgConfig::protobuf PkgConfig::re2 yaml-cpp OpenSSL::Crypto ${CCTZ_LIBRARY})
weir_precompile(weir_config)
