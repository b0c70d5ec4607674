weir_test(state_tests
  SOURCES changelog_test.cpp keyed_model_test.cpp local_state_test.cpp seen_keys_test.cpp
    states_test.cpp withheld_pages_test.cpp
  LIBRARIES weir_state
)
