#pragma once

#include <map>
#include <optional>
#include <string>

#include "actors/cancellation.hpp"
#include "actors/kafka/client.hpp"
#include "actors/kafka/group_member.hpp"
#include "messages/cut.hpp"

namespace weir::kafka {

/// A transactional producer. After any Failure it is good only for destruction, which aborts.
class Producer {
 public:
  /// The partition that the key hashes to.
  static constexpr int32_t by_key = RD_KAFKA_PARTITION_UA;

  Producer(std::string job, const Properties& properties, const Cancellation& cancellation);
  ~Producer();

  /// Fences every earlier producer with this transactional id, and settles its transaction.
  void initialise();

  rd_kafka_topic_t* topic(const std::string& name);

  void begin();
  /// The value is not copied: it must outlive flush(), or else this producer.
  void send(rd_kafka_topic_t* topic, int32_t partition, const Output& output);
  /// Returns once every record is delivered, with the last offset in each partition of the watched
  /// topic.
  std::map<int32_t, int64_t> flush();
  void send_offsets(const GroupOffsets& offsets, const Token& token);
  void commit();

  /// Has flush() report on this topic.
  void watch(const rd_kafka_topic_t* topic) { watched_ = topic; }

 private:
  static void delivered(rd_kafka_t* handle, const rd_kafka_message_t* message, void* opaque);

  template <class Call>
  void call_until_decided(std::string_view doing, Call call);
  Failure gravest(const Failure& symptom) const;
  void serve_deliveries(int timeout_ms);
  void hurry_deliveries();

  const Cancellation& cancellation_;
  std::optional<Failure> undelivered_;
  std::map<int32_t, int64_t> last_offsets_;
  const rd_kafka_topic_t* watched_ = nullptr;
  bool in_transaction_ = false;
  size_t sent_ = 0;
  int stalls_ = 0;  ///< Flushes in a row that delivered nothing.
  Client client_;
  std::map<std::string, TopicHandle> topics_;
};

}  // namespace weir::kafka
