set(targets config.cpp events.cpp expressions.cpp slices.cpp state.cpp)

if(NOT WEIR_FUZZ)
  weir_test(fuzz_test SOURCES fuzz_test.cpp ${targets} LIBRARIES weir_actors)
  add_library(weir_fuzz_main OBJECT EXCLUDE_FROM_ALL main.cpp)  # For clang-tidy.
  target_link_libraries(weir_fuzz_main PRIVATE weir_messages)
  return()
endif()

set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

# The steps without the actors round them, which would triple the build.
set(actors ${PROJECT_SOURCE_DIR}/actors)
file(GLOB steps CONFIGURE_DEPENDS
  ${actors}/formats/*.cpp ${actors}/joins/*.cpp ${actors}/on_files/*.cpp ${actors}/operators/*.cpp
  ${actors}/replay/shortcuts.cpp ${actors}/steps/*.cpp)
add_library(weir_steps ${steps} ${actors}/cluster/slice_codec.cpp ${actors}/heads.cpp
  ${actors}/log.cpp ${actors}/monitor/json.cpp ${actors}/monitor/taps.cpp
  ${actors}/standard_types.cpp)
target_link_libraries(weir_steps PUBLIC $<TARGET_PROPERTY:weir_actors,LINK_LIBRARIES>)
target_compile_definitions(weir_steps PRIVATE $<TARGET_PROPERTY:weir_actors,COMPILE_DEFINITIONS>)
weir_precompile(weir_steps)

add_executable(weir-fuzz main.cpp ${targets})
target_link_libraries(weir-fuzz PRIVATE weir_steps)
target_link_options(weir-fuzz PRIVATE -fsanitize=fuzzer)
