#include "actors/on_kafka/topic_scan.hpp"

#include "actors/log.hpp"
#include "actors/on_kafka/input_reader.hpp"

namespace weir {
namespace {

constexpr Millis patience = 10'000;

}  // namespace

TopicScan::TopicScan(const KafkaJob& kafka, const std::vector<std::string>& topics, int64_t since)
    : kafka_(kafka) {
  const std::vector<Input> inputs = kafka.admin().metadata().partitions_of(topics);
  from_ = kafka.admin().offsets_at(inputs, since);
  ends_ = kafka.admin().offsets_at(inputs, kafka::Admin::latest);
  std::erase_if(from_, [&](const auto& start) { return start.second >= ends_.at(start.first); });
}

void TopicScan::read(const std::function<void(const Records&)>& visit) const {
  const Clock& clock = kafka_.job().clock;
  InputReader reader(kafka_, from_, ends_);
  Positions unfinished = from_;
  for (Millis last_progress = clock(); !unfinished.empty();) {
    const auto records = reader.read();
    visit(*records);
    for (const Range& range : records->ranges) {
      last_progress = clock();
      if (range.to >= ends_.at(range.input)) unfinished.erase(range.input);
    }
    if (clock() - last_progress < patience) continue;
    last_progress = clock();
    log_warning(kafka_.plan().label(), "waiting for {}/{}, where a transaction may be open",
                unfinished.begin()->first.topic, unfinished.begin()->first.partition);
  }
}

}  // namespace weir
