#include "tests/support/broker.hpp"

#include <cstdlib>
#include <numeric>
#include <random>
#include <stdexcept>

#include "bench/kafka/producer.hpp"
#include "bench/kafka/reader.hpp"

namespace weir::testing {
namespace {

int64_t sum(const bench::Offsets& offsets) {
  return std::reduce(offsets.begin(), offsets.end());
}

}  // namespace

std::string unique_name() {
  std::random_device entropy;
  return "test-" + std::to_string(std::uniform_int_distribution<uint64_t>()(entropy));
}

std::string Broker::address() {
  const char* brokers = std::getenv("WEIR_TEST_BROKERS");
  if (brokers == nullptr) {
    throw std::runtime_error(
        "this test needs Kafka: run scripts/test, or set WEIR_TEST_BROKERS to the address of a "
        "broker from scripts/kafka up");
  }
  return brokers;
}

void Broker::send(const std::string& topic, const Records& records) {
  bench::Producer producer(address(), topic);
  for (const Record& record : records) producer.send(record);
  producer.flush();
}

void Broker::send_values(const std::string& topic, const Strings& values) {
  Records records;
  for (const std::string& value : values) records.push_back({.value = value});
  send(topic, records);
}

template <class Convert>
auto Broker::read_as(const std::string& topic, Convert convert) {
  std::vector<std::invoke_result_t<Convert, Record>> all;
  bench::Reader reader(address(), topic, end_offsets(topic));
  while (!reader.at_end()) {
    for (const auto& message : reader.read()) all.push_back(convert(bench::to_record(*message)));
  }
  return all;
}

Records Broker::read(const std::string& topic) {
  return read_as(topic, [](Record record) { return record; });
}

Strings Broker::read_values(const std::string& topic) {
  return read_as(topic, [](Record record) { return std::move(record.value).value(); });
}

int64_t Broker::written(const std::string& topic) {
  return sum(end_offsets(topic));
}

int64_t Broker::consumed(const std::string& group, const std::string& topic) {
  return sum(group_offsets(group, topic, "read_uncommitted"));
}

}  // namespace weir::testing
