weir_test(actors_test
  SOURCES events_test.cpp operator_harness_test.cpp parts_test.cpp test_file_test.cpp
  LIBRARIES weir_job_tests weir_operator_harness
)

foreach(job ad-attribution analytics-batches change-feed click-to-product cloud-events red-green)
  add_test(NAME job.${job} COMMAND weir test ${PROJECT_SOURCE_DIR}/config/jobs/${job}.test.yaml)
endforeach()
add_test(NAME job.missing-stop
  COMMAND weir-missing-stop test ${PROJECT_SOURCE_DIR}/actors/examples/missing-stop.test.yaml)
