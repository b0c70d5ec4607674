#pragma once

#include <gmock/gmock.h>

#include <fmt/format.h>

#include "actors/testing/job_driver.hpp"
#include "tests/joins/oracle.hpp"

namespace weir::testing {

inline constexpr Millis out_of_order = 50;

/// A join of the sources l and r. Each of its ports goes to a topic of the port's name.
inline std::string join_job(const std::string& options, int shards = 2) {
  std::string yaml = fmt::format(R"(
jobs:
  job:
    shards: {0}
    steps:
      l: {{type: source, topic: l, out-of-order: {1}ms}}
      r: {{type: source, topic: r, out-of-order: {1}ms}}
      join: {{type: join, left: l, right: r, key: k, time: t, {2}}})",
                                 shards, out_of_order, options);
  for (const auto* port : {"out", "others", "unpaired", "overflow", "late"})
    yaml += fmt::format("\n      to-{0}: {{type: sink, input: join.{0}, topic: {0}}}", port);
  return yaml;
}

inline void push(JobDriver& job, const Item& item, int32_t partition = 0) {
  job.push(item.is_right ? "r" : "l", item.json(), partition);
}

inline Outputs take_outputs(JobDriver& job) {
  Outputs outputs;
  for (const auto& [topic, records] : job.take_all()) {
    for (const TopicRecord& record : records) outputs[topic].push_back(record.value.value());
  }
  return outputs;
}

inline void expect_balanced_ledger(JobDriver& job) {
  auto figures = job.figures("join");
  int64_t accounted = 0;
  for (const auto* name :
       {"paired", "repeated", "held", "unpaired", "overflow", "late", "dead-letter"})
    accounted += figures.at(name);
  EXPECT_EQ(accounted, figures.at("in"));
}

}  // namespace weir::testing
