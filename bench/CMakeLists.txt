# The end-to-end tests use this library too. It shares no code with weir.
add_library(weir_workload
  clicks.cpp
  kafka/admin.cpp
  kafka/client.cpp
  kafka/producer.cpp
  kafka/reader.cpp
)
target_link_libraries(weir_workload PUBLIC PkgConfig::rdkafka PRIVATE fmt::fmt)

add_executable(weir-bench bare_loop.cpp main.cpp observers.cpp)
target_link_libraries(weir-bench PRIVATE weir_allocator weir_workload CLI11::CLI11)
