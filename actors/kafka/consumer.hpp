#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "actors/kafka/client.hpp"
#include "messages/event.hpp"

namespace weir::kafka {

/// Reads committed records of fixed partitions from explicit offsets, outside any group. It never
/// pauses or seeks: to read elsewhere, make another.
class Consumer {
 public:
  /// Valid until the next call of next().
  struct Message {
    size_t input = 0;  ///< An index of inputs().
    /// The partition has been read to its end, which is `record.offset`. There is no record.
    bool is_end = false;
    Record record;  ///< With no range.
  };

  /// Thrown when a partition no longer, or not yet, has the offset that is to be read.
  struct OutOfRange : std::exception {
    explicit OutOfRange(Input where) : input(std::move(where)) {}
    Input input;
  };

  Consumer(std::string job, const Properties& properties, const Positions& from);
  ~Consumer();

  const std::vector<Input>& inputs() const { return inputs_; }

  /// Null if nothing arrives within the timeout.
  const Message* next(int timeout_ms);

 private:
  bool refill(int timeout_ms);
  void wake_fetchers();
  void take(const rd_kafka_message_t& message);
  void release();

  Client client_;
  Queue queue_;
  std::map<std::string, TopicHandle> topics_;
  std::vector<Input> inputs_;
  std::map<std::pair<const rd_kafka_topic_t*, int32_t>, size_t> indexes_;
  std::pair<const rd_kafka_topic_t*, int32_t> last_partition_;

  std::array<rd_kafka_message_t*, 256> fetched_{};
  size_t fetched_count_ = 0;
  size_t taken_count_ = 0;
  Message message_;
  std::string headers_;

  size_t queue_bytes_;
  size_t queue_records_;
  size_t bytes_since_empty_ = 0;
  size_t records_since_empty_ = 0;
  std::map<int32_t, size_t> input_on_broker_;
};

}  // namespace weir::kafka
