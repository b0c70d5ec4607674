add_library(weir_messages
  field_table.cpp
  headers.cpp
  json_reader.cpp
  json_writer.cpp
  key.cpp
  number.cpp
  replay.cpp
)
target_compile_definitions(weir_messages PUBLIC XXH_INLINE_ALL)
target_link_libraries(weir_messages PUBLIC Boost::headers fmt::fmt PRIVATE simdjson::simdjson)
