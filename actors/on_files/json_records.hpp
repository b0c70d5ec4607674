#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace weir {

/// Tells where the records end in a file that holds an array of them, or objects that span lines.
/// It follows only quotes and brackets, and keeps nothing from one record to the next, so a file
/// can be resumed after any.
class JsonRecords {
 public:
  /// Whether a file that begins with `head` is of that kind, rather than JSON Lines. Nothing if
  /// more must be seen, which is never so when `is_all`.
  static std::optional<bool> suits(std::string_view head, bool is_all);

  /// Drops what stands round a record: space, commas and an array's brackets.
  static std::string_view without_gaps(std::string_view text);

  /// Goes on from the last call. The size of `text` up to the end of a record or to a fault; 0 if
  /// it holds neither.
  size_t first_record(std::string_view text);
  void end_input();

  /// Why the records after this point cannot be told apart; empty if they can.
  std::string_view fault() const { return fault_; }

 private:
  enum class Place { gap, object, other_value };

  /// Both say whether the record ends with `c`.
  bool take_in_string(char c);
  bool take(char c);
  bool fail(std::string_view why);

  Place place_ = Place::gap;
  size_t depth_ = 0;
  char last_ = 0;  ///< Outside strings and space.
  bool in_string_ = false;
  bool escaped_ = false;
  std::string_view fault_;
};

}  // namespace weir
