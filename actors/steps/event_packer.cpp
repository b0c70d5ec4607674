#include "actors/steps/event_packer.hpp"

#include <algorithm>

#include "actors/api/varint.hpp"
#include "messages/value_codec.hpp"

namespace weir {

std::string_view EventPacker::pack_input(const Input& input) {
  if (input != last_input_ || packed_input_.empty()) {
    last_input_ = input;
    packed_input_.clear();
    put_varints(packed_input_, input.partition);
    for (const auto* text : {&input.topic, &input.file, &input.step})
      put_short_text(packed_input_, *text);
  }
  return packed_input_;
}

template <Text Out>
void EventPacker::pack(const Event& event, Out& out) const {
  const Record& record = *event.record;
  put_varints(out, record.offset, record.line, record.timestamp);
  for (const std::string_view bytes : {record.key, record.headers, record.value})
    put_short_text(out, bytes);

  const bool has_own_value = event.value.data() != record.value.data();
  put_short_text(out, has_own_value ? event.value : std::string_view{});
  put_short_text(out,
                 event.author == no_author ? "" : std::string_view(plan_.steps[event.author].name));
  BasicByteWriter writer(out);
  for (size_t slot = 0; event.meta != nullptr && slot < plan_.meta_names.size(); ++slot) {
    if (!event.meta[slot].is(Kind::missing))
      put_value(writer.put_text(plan_.meta_names[slot]), event.meta[slot]);
  }
}

template void EventPacker::pack(const Event&, std::string&) const;
template void EventPacker::pack(const Event&, TextBuffer&) const;

/// No meta has the empty name.
void EventPacker::add_note(std::string_view note, TextBuffer& out) {
  BasicByteWriter writer(out);
  put_value(writer.put_text(""), Value::string(note));
}

Event EventPacker::unpack(std::string_view input, std::string_view packed, Arena& arena) {
  ByteReader in(packed);
  Record* record = arena.make(Record{.range = range_of(input),
                                     .offset = get_varint(in),
                                     .line = get_varint(in),
                                     .timestamp = get_varint(in),
                                     .key = get_short_text(in)});
  record->headers = get_short_text(in);
  record->value = get_short_text(in);
  Event event{.record = record, .value = get_short_text(in)};
  if (is_null(event.value)) event.value = record->value;
  const auto author = std::ranges::find_if(
      plan_.steps,
      [name = get_short_text(in)](const Step& step) { return same_text(step.name, name); });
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
  if (!fields_.read(event, arena)) return event;
  // Its source has been given another key-format since, or other fields. The bytes are still the
  // event's.
  const std::string_view key = std::exchange(record->key, {});
  if (fields_.read(event, arena)) {
    event.author = no_author;
    event.retyped = false;
    fields_.read(event, arena);
  }
  record->key = key;
  return event;
}

const Range* EventPacker::range_of(std::string_view packed_input) {
  auto found = ranges_.find(packed_input);
  if (found == ranges_.end()) {
    ByteReader in(packed_input);
    const auto partition = get_varint<int32_t>(in);
    const auto text = [&] { return std::string(get_short_text(in)); };
    found = ranges_.emplace(packed_input, Range{{text(), partition, text(), text()}}).first;
  }
  return &found->second;
}

}  // namespace weir
