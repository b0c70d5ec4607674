#include "state/changelog.hpp"

#include "messages/value_codec.hpp"
#include "state/state_keys.hpp"

namespace weir {

std::string encode_head(const Head& head) {
  std::string bytes;
  ByteWriter out(bytes);
  out.put(state_format).put(head.job.id).put(head.job.version).put(head.plan_hash);
  out.put(head.shards).put(head.seed).put(head.clock);
  out.put(static_cast<uint32_t>(head.keyed_steps.size()));
  for (const auto& [step, state] : head.keyed_steps) {
    out.put_text(step).put(state.signature).put(state.epoch);
  }
  out.put(static_cast<uint32_t>(head.next.size()));
  for (const auto& [input, position] : head.next) {
    put_input(out, input).put(position.incarnation, position.offset, position.digest);
  }
  out.put(static_cast<uint32_t>(head.event_times.size()));
  for (const auto& [step, time] : head.event_times) {
    out.put_text(step).put(time.watermark, static_cast<uint32_t>(time.latest.size()));
    for (const auto& [input, latest] : time.latest) put_input(out, input).put(latest);
  }
  return bytes;
}

Head decode_head(std::string_view bytes) {
  ByteReader in(bytes);
  if (const auto format = in.get<uint32_t>(); format != state_format) {
    throw FormatError("the head record has " + format_refusal(format, state_format));
  }
  const auto text = [&] { return std::string(in.get_text()); };
  Head head;
  head.job = {in.get<uint64_t>(), in.get<uint32_t>()};
  head.plan_hash = in.get<uint64_t>();
  head.shards = in.get<ShardId>();
  head.seed = in.get<uint64_t>();
  head.clock = in.get<Millis>();
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const std::string step = text();
    head.keyed_steps[step] = {in.get<uint64_t>(), in.get<uint32_t>()};
  }
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const Input input = get_input(in);
    head.next[input] = {in.get<uint32_t>(), in.get<int64_t>(), in.get<uint64_t>()};
  }
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    EventTime& time = head.event_times[text()];
    time.watermark = in.get<Millis>();
    for (auto inputs = in.get<uint32_t>(); inputs > 0; --inputs) {
      const Input input = get_input(in);
      time.latest[input] = in.get<Millis>();
    }
  }
  if (!in.done()) throw FormatError("the head record has bytes past its end");
  return head;
}

std::string format_refusal(uint32_t found, uint32_t own) {
  return "format " + std::to_string(found) + ", but this weir reads format " + std::to_string(own) +
         (found > own ? "; run a newer weir" : "");
}

std::optional<StateSpace> space_of(std::string_view key) {
  if (space_prefix(key).empty()) return std::nullopt;
  ByteReader in(key);
  return StateSpace{std::string(in.get_text()), in.get<uint32_t>()};
}

}  // namespace weir
