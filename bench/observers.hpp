#pragma once

#include <string>
#include <vector>

#include "bench/clicks.hpp"

// Measurements of a job's output topics, printed for bench/run.

namespace weir::bench {

/// The number of committed records, and a hash of their topics and values that ignores order.
void print_digest(const std::string& brokers, const std::vector<std::string>& topics);

/// A line every 50 ms, with the sum of the topics' end offsets. It never returns.
[[noreturn]] void watch_topics(const std::string& brokers, const std::vector<std::string>& topics);

/// Sends the clicks at `rate` a second. Prints the median and the 99th percentile of the
/// milliseconds from when one was due to when a read_committed reader has its output, leaving out
/// the first half as warm-up.
void print_latency(const std::string& brokers, const Clicks& clicks, uint64_t rate,
                   const std::string& input, const std::vector<std::string>& outputs);

}  // namespace weir::bench
