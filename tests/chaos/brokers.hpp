#pragma once

#include <filesystem>
#include <string>

#include "bench/kafka/client.hpp"

namespace weir::chaos {

/// Kafka brokers on the network's hub, numbered from 1, run through scripts/kafka.
class Brokers {
 public:
  Brokers(int count, std::filesystem::path directory);

  int count() const { return count_; }
  std::string addresses() const;

  void kill(int broker) const;
  void start(int broker) const;
  void signal_all(const std::string& signal) const;

  /// Whether every replica of the topic is compacted at least up to these offsets.
  bool have_compacted(const std::string& topic, const bench::Offsets& offsets) const;

 private:
  void script(const std::string& arguments) const;

  int count_;
  std::filesystem::path directory_;
};

}  // namespace weir::chaos
