# scripts/chaos runs this.
add_executable(weir-chaos
  brokers.cpp
  click_workload.cpp
  cluster.cpp
  faults.cpp
  join_workload.cpp
  main.cpp
  network.cpp
  steps_workload.cpp
  traffic.cpp
)
target_link_libraries(weir-chaos PRIVATE weir_test_support CLI11::CLI11 fmt::fmt)

# These go through millions of records.
set_source_files_properties(click_workload.cpp join_workload.cpp steps_workload.cpp traffic.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
