#pragma once

#include <cstdint>
#include <string>

#include "bench/kafka/record.hpp"
#include "tests/chaos/findings.hpp"
#include "tests/support/outputs.hpp"

namespace weir::chaos {

using testing::Strings;

/// A job, an endless stream of events for it, and the oracle that judges what it writes.
class Workload {
 public:
  struct Job {
    std::string group;
    Strings arguments;  ///< Those after `weir run`.
    Strings inputs;
    Strings outputs;
  };

  struct Event {
    size_t input = 0;  ///< An index into Job::inputs.
    bench::Record record;
  };

  virtual ~Workload() = default;

  virtual Job job() const = 0;
  /// Every input has `partitions` partitions. One thread calls this while another calls the rest.
  virtual Event event(uint64_t index, int partitions) const = 0;

  /// Takes each committed output, in the order of its partition.
  virtual void observe(const std::string& topic, const bench::Record& output,
                       Findings& findings) = 0;
  /// The index of the first event whose output is still due.
  virtual uint64_t answered() const = 0;
  /// Makes the checks that need all the output of the first `sent` events.
  virtual void conclude(uint64_t sent, Findings& findings) = 0;
};

}  // namespace weir::chaos
