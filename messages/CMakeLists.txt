add_library(weir_messages
  field_table.cpp
  headers.cpp
  json_reader.cpp
  json_writer.cpp
  key.cpp
  number.cpp
  replay.cpp
)
# Every other library links this one, and passes these on to projects that use weir.
target_compile_features(weir_messages PUBLIC cxx_std_20)
target_include_directories(weir_messages INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_definitions(weir_messages PUBLIC XXH_INLINE_ALL)
target_link_libraries(weir_messages PUBLIC Boost::headers fmt::fmt PRIVATE simdjson::simdjson)
