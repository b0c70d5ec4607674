#include "tests/chaos/brokers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "tests/chaos/network.hpp"
#include "tests/support/command.hpp"

namespace weir::chaos {
namespace {

int port_of(int broker) {
  return 9092 + 2 * (broker - 1);
}

}  // namespace

Brokers::Brokers(int count, std::filesystem::path directory)
    : count_(count), directory_(std::move(directory)) {
  script("up");
}

std::string Brokers::addresses() const {
  testing::Strings all;
  for (int broker = 1; broker <= count_; ++broker) {
    all.push_back(fmt::format("{}:{}", Network::address(Network::hub), port_of(broker)));
  }
  return fmt::format("{}", fmt::join(all, ","));
}

void Brokers::kill(int broker) const {
  script(fmt::format("kill {}", broker));
}

void Brokers::start(int broker) const {
  script(fmt::format("start {}", broker));
}

void Brokers::signal_all(const std::string& signal) const {
  script("signal " + signal);
}

// No request tells how far compaction has got, but each broker notes it in a file.
bool Brokers::have_compacted(const std::string& topic, const bench::Offsets& offsets) const {
  for (int broker = 1; broker <= count_; ++broker) {
    const auto data = directory_ / fmt::format("broker-{}", port_of(broker)) / "data";
    bench::Offsets compacted(offsets.size());
    for (const std::string& line : testing::read_lines(data / "cleaner-offset-checkpoint")) {
      std::istringstream words(line);
      std::string name;
      size_t partition = 0;
      if (words >> name >> partition && name == topic) words >> compacted.at(partition);
    }
    if (!std::ranges::equal(compacted, offsets, std::greater_equal())) return false;
  }
  return true;
}

void Brokers::script(const std::string& arguments) const {
  testing::run_command(
      fmt::format("KAFKA_HOST={} KAFKA_PORT={} KAFKA_BROKERS={} KAFKA_DIR={} {} {}",
                  Network::address(Network::hub), port_of(1), count_,
                  testing::shell_word(directory_), testing::script("kafka"), arguments));
}

}  // namespace weir::chaos
