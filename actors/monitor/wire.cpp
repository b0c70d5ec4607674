#include "actors/monitor/wire.hpp"

#include <caf/binary_deserializer.hpp>
#include <caf/binary_serializer.hpp>

#include "actors/monitor/report.hpp"
#include "actors/monitor/taps.hpp"
#include "messages/failure.hpp"
#include "messages/key_question.hpp"

namespace weir {

// CAF finds these by name, and uses each both to write and to read.

template <class Fields>
auto inspect(Fields& fields, Input& input) {
  return fields(input.topic, input.partition);
}

template <class Fields>
auto inspect(Fields& fields, Position& position) {
  return fields(position.offset);
}

template <class Fields>
auto inspect(Fields& fields, RecentEvent& event) {
  return fields(event.time, event.step, event.reason, event.message, event.value);
}

template <class Fields>
auto inspect(Fields& fields, ShardReport& shard) {
  return fields(shard.next, shard.keys, shard.bytes);
}

template <class Fields>
auto inspect(Fields& fields, Report& report) {
  return fields(report.state, report.trouble, report.totals, report.rates, report.shards,
                report.dead_letters, report.side_outputs, report.back_pressure);
}

template <class Fields>
auto inspect(Fields& fields, Tap& tap) {
  return fields(tap.id, tap.step, tap.port, tap.limit);
}

template <class Fields>
auto inspect(Fields& fields, KeyQuestion& question) {
  return fields(question.step, question.key, question.forget);
}

template <class Fields>
auto inspect(Fields& fields, KeyAnswer& answer) {
  Millis recorded = answer.recorded.value_or(never);
  auto result = fields(recorded, answer.now);
  if (Fields::writes_state && recorded != never) answer.recorded = recorded;
  return result;
}

// These two call inspect() themselves. Elsewhere CAF is told that some of the messages never leave
// the process, and the linker may choose the serializer that it made there, which writes nothing.

template <class Message>
std::string to_wire(const Message& message) {
  std::vector<char> bytes;
  caf::binary_serializer writer(nullptr, bytes);
  Message copy = message;
  inspect(writer, copy);
  return {bytes.begin(), bytes.end()};
}

template <class Message>
Message from_wire(const std::string& bytes) {
  Message message;
  caf::binary_deserializer reader(nullptr, bytes.data(), bytes.size());
  if (inspect(reader, message))
    throw Failure(Remedy::restart_source, "another node's message is malformed");
  return message;
}

template std::string to_wire(const KeyAnswer&);
template std::string to_wire(const KeyQuestion&);
template std::string to_wire(const Report&);
template std::string to_wire(const Tap&);
template KeyAnswer from_wire(const std::string&);
template KeyQuestion from_wire(const std::string&);
template Report from_wire(const std::string&);
template Tap from_wire(const std::string&);

}  // namespace weir
