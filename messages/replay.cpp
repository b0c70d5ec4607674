#include "messages/replay.hpp"

#include "messages/headers.hpp"

namespace weir {
namespace {

constexpr std::string_view header_name = "weir.replay";
constexpr uint8_t replay_format = 1;

}  // namespace

std::string pack_replay(const Replay& replay) {
  std::string value;
  ByteWriter(value)
      .put(replay_format)
      .put_text(replay.origin.topic)
      .put(replay.origin.partition, replay.origin.offset, replay.timestamp, replay.element)
      .put_text(replay.shortcuts)
      .put_text(replay.letters);
  std::string headers;
  append_header(headers, header_name, value);
  return headers.append(replay.headers);
}

std::optional<Replay> unpack_replay(std::string_view headers) {
  try {
    ByteReader all(headers);
    if (all.get_text() != header_name) return std::nullopt;
    ByteReader in(all.get_text());
    if (in.get<uint8_t>() != replay_format) return std::nullopt;
    return Replay{{in.get_text(), in.get<int32_t>(), in.get<int64_t>()},
                  in.get<Millis>(),
                  in.get<uint32_t>(),
                  in.get_text(),
                  in.get_text(),
                  all.take(all.left())};
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

}  // namespace weir
