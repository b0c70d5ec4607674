#pragma once

#include <map>
#include <string>
#include <string_view>

#include "actors/steps/field_reader.hpp"
#include "messages/text_buffer.hpp"

namespace weir {

/// Turns an event into bytes that outlive its batch, and back. They name steps and meta rather
/// than number them, since the plan may have changed by the time they are read.
class EventPacker {
 public:
  explicit EventPacker(const JobPlan& plan) : plan_(plan), fields_(plan) {}

  /// Many events share an input, so it is packed apart. The view lasts until the next call.
  std::string_view pack_input(const Input& input);
  template <Text Out>
  void pack(const Event& event, Out& out) const;
  /// Ends a packed event with bytes that `unpack` passes over.
  static void add_note(std::string_view note, TextBuffer& out);

  /// The event borrows from `packed`. Throws FormatError.
  Event unpack(std::string_view input, std::string_view packed, Arena& arena);

 private:
  const Range* range_of(std::string_view packed_input);

  const JobPlan& plan_;
  FieldReader fields_;
  std::map<std::string, Range, std::less<>> ranges_;
  Input last_input_;
  std::string packed_input_;
};

}  // namespace weir
