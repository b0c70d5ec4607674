#pragma once

#include <string>
#include <vector>

#include "bench/kafka/admin.hpp"
#include "bench/kafka/record.hpp"
#include "tests/support/outputs.hpp"

namespace weir::testing {

using bench::Record;
using Records = std::vector<Record>;

/// A name for a job, group or topic that no other test has, in this run or an earlier one.
std::string unique_name();

/// The real broker that WEIR_TEST_BROKERS names. Without one, construction fails the test.
class Broker : public bench::Admin {
 public:
  Broker() : Admin(address()) {}

  static std::string address();

  static void send(const std::string& topic, const Records& records);
  /// With no key, to partition 0.
  static void send_values(const std::string& topic, const Strings& values);

  /// All committed records, once the transactions that are open now have ended.
  Records read(const std::string& topic);
  /// Throws on a null value.
  Strings read_values(const std::string& topic);

  /// The sum of the topic's end offsets, which grows with every write, committed or not.
  int64_t written(const std::string& topic);
  /// The sum of the group's committed offsets in the topic. It waits for no transaction.
  int64_t consumed(const std::string& group, const std::string& topic);

 private:
  template <class Convert>
  auto read_as(const std::string& topic, Convert convert);
};

}  // namespace weir::testing
