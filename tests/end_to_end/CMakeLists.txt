weir_test(end_to_end_test
  SOURCES
    command_line_test.cpp
    files_test.cpp
    kafka_lifecycle_test.cpp
    kafka_records_test.cpp
  LIBRARIES weir_test_support ZLIB::ZLIB
)

# The click job names its topics outright, so its tests take turns.
weir_test(click_job_test
  SOURCES kafka_click_job_test.cpp
  LIBRARIES weir_test_support
  PROPERTIES RESOURCE_LOCK click-topics
)

weir_test(cluster_test
  SOURCES cluster_nodes_test.cpp cut_over_test.cpp job_change_test.cpp replay_test.cpp
  LIBRARIES weir_test_support
)

weir_test(join_job_test
  SOURCES joins_test.cpp
  LIBRARIES weir_state weir_test_support fmt::fmt
  PROPERTIES RESOURCE_LOCK red-green-topics
)

weir_test(recovery_test
  SOURCES kafka_recovery_test.cpp
  LIBRARIES weir_test_support weir_state
)
