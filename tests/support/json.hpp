#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weir::testing {

/// A parsed JSON text, read through JSON pointers such as "/source/offset".
/// Bad JSON or UTF-8, a missing member and a wrong type all throw.
class Json {
 public:
  explicit Json(std::string_view text);

  bool has(const std::string& pointer) const;
  std::string string(const std::string& pointer) const;
  int64_t integer(const std::string& pointer) const;
  std::vector<std::string> member_names(const std::string& pointer) const;
  /// Any value, as compact JSON.
  std::string text(const std::string& pointer) const;

 private:
  class Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace weir::testing
