add_library(weir_state
  catalog.cpp
  changelog.cpp
  database.cpp
  generation.cpp
  lean_env.cpp
  local_state.cpp
  page.cpp
  seen_keys.cpp
  seen_records.cpp
  state_directory.cpp
  state_keys.cpp
  state_reader.cpp
)
target_link_libraries(weir_state PUBLIC weir_messages PRIVATE leveldb::leveldb)
