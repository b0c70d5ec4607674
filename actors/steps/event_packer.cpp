#include "actors/steps/event_packer.hpp"

#include <algorithm>

#include "messages/value_codec.hpp"

namespace weir {

void EventPacker::pack(const Event& event, std::string& out) const {
  const Record& record = *event.record;
  const Input& input = record.range->input;
  ByteWriter writer(out);
  constexpr size_t fixed_input_bytes = 4 * sizeof(int32_t);
  writer.put(static_cast<int32_t>(fixed_input_bytes + input.topic.size() + input.file.size() +
                                  input.step.size()));
  put_input(writer, input).put(record.offset, record.line, record.timestamp);
  writer.put_text(record.key).put_text(record.headers).put_text(record.value);

  const bool has_own_value = event.value.data() != record.value.data();
  writer.put_text(has_own_value ? event.value : std::string_view{});
  writer.put_text(event.author == no_author ? ""
                                            : std::string_view(plan_.steps[event.author].name));
  for (size_t slot = 0; event.meta != nullptr && slot < plan_.meta_names.size(); ++slot) {
    if (!event.meta[slot].is(Kind::missing))
      put_value(writer.put_text(plan_.meta_names[slot]), event.meta[slot]);
  }
}

Event EventPacker::unpack(std::string_view packed, Arena& arena) {
  ByteReader in(packed);
  Record* record = arena.make(Record{.range = range_of(in.get_text()),
                                     .offset = in.get<int64_t>(),
                                     .line = in.get<int64_t>(),
                                     .timestamp = in.get<Millis>(),
                                     .key = in.get_text()});
  record->headers = in.get_text();
  record->value = in.get_text();
  Event event{.record = record, .value = in.get_text()};
  if (is_null(event.value)) event.value = record->value;
  const auto author = std::ranges::find(plan_.steps, in.get_text(), &Step::name);
  if (author != plan_.steps.end())
    event.author = static_cast<uint32_t>(author - plan_.steps.begin());

  if (!in.done()) {
    // The slot past the end takes names that the plan no longer has.
    Value* meta = arena.make_array<Value>(plan_.meta_names.size() + 1);
    while (!in.done()) {
      const auto slot =
          std::ranges::find(plan_.meta_names, in.get_text()) - plan_.meta_names.begin();
      meta[slot] = get_value(in);
    }
    event.meta = meta;
  }
  if (fields_.read(event, arena)) {
    // Its source has been given other fields since. The bytes are still the event's.
    event.author = no_author;
    fields_.read(event, arena);
  }
  return event;
}

const Range* EventPacker::range_of(std::string_view packed_input) {
  auto found = ranges_.find(packed_input);
  if (found == ranges_.end()) {
    ByteReader in(packed_input);
    found = ranges_.emplace(packed_input, Range{get_input(in)}).first;
  }
  return &found->second;
}

}  // namespace weir
