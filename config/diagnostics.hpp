#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::config {

/// A line of the file, a command-line flag, or with neither the file as a whole.
struct Location {
  int line = 0;
  std::string flag;
};

/// Gathers mistakes, so that the user hears of all of them at once.
class Diagnostics {
 public:
  explicit Diagnostics(std::string file) : file_(std::move(file)) {}

  void add(const Location& where, std::string_view message);
  bool empty() const { return mistakes_.empty(); }

  /// Throws a ConfigError that lists the mistakes in the file's order.
  [[noreturn]] void raise();

 private:
  std::string file_;
  std::vector<std::pair<int, std::string>> mistakes_;
};

using Names = std::vector<std::string>;

/// The name that `word` is most likely a slip for. Letter case does not count.
std::optional<std::string> nearest(std::string_view word, const Names& names);

/// `"a", "b" or "c"`.
std::string alternatives(const Names& names);

/// The end of a message about an unknown `word`: the nearest name, or else all of them.
std::string suggestion(std::string_view word, const Names& names);

}  // namespace weir::config
