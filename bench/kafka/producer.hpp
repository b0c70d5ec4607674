#pragma once

#include <string>
#include <string_view>

#include "bench/kafka/client.hpp"
#include "bench/kafka/record.hpp"

namespace weir::bench {

/// Writes to one topic. Sending waits while the queue is full.
class Producer {
 public:
  /// A `transactional_id` makes it send only between begin() and commit() or abort().
  Producer(const std::string& brokers, const std::string& topic,
           const std::string& transactional_id = "", const Settings& overrides = {});
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;

  void send(const Record& record);
  /// The quick form, with no key and no headers.
  void send(std::string_view value, int32_t partition, int64_t timestamp = 0);
  /// Throws unless everything sent was delivered.
  void flush();
  /// Frees delivered records. A long run of sends should call it now and then.
  void poll();

  void begin();
  void add_offsets(const std::string& group, const std::string& topic, const Offsets& offsets);
  void commit();
  /// Delivers the records first, so that readers do have something to skip.
  void abort();

 private:
  Client connect(const std::string& brokers, const std::string& transactional_id,
                 Settings settings);
  template <class Produce>
  void enqueue(Produce produce);

  rd_kafka_resp_err_t delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  Client client_;
  Topic topic_;
};

}  // namespace weir::bench
