#include "config/units.hpp"

#include <span>

#include "config/text.hpp"
#include "messages/number.hpp"

namespace weir::config {
namespace {

struct Unit {
  std::string_view name;
  int64_t scale;
};

constexpr Unit time_units[] = {
    {"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"s", 1000}, {"ms", 1}};

constexpr Unit size_units[] = {{"tib", 1LL << 40},
                               {"tb", 1'000'000'000'000},
                               {"gib", 1 << 30},
                               {"gb", 1'000'000'000},
                               {"mib", 1 << 20},
                               {"mb", 1'000'000},
                               {"kib", 1 << 10},
                               {"kb", 1000},
                               {"b", 1}};

/// A sum of whole numbers, each with a smaller unit than the one before.
std::optional<int64_t> parse_quantity(std::string_view text, std::span<const Unit> units) {
  int64_t total = 0;
  do {
    const auto count = exact_integer(take_while(text, is_digit));
    text = trim(text);
    const auto name = take_while(text, is_letter);
    text = trim(text);
    const auto unit = std::ranges::find(units, lower_case(name), &Unit::name);
    // A capital M may mean months.
    if (!count || unit == units.end() || name == "M") return std::nullopt;
    int64_t part = 0;
    if (__builtin_mul_overflow(*count, unit->scale, &part) ||
        __builtin_add_overflow(total, part, &total)) {
      return std::nullopt;
    }
    units = {unit + 1, units.end()};
  } while (!text.empty());
  return total;
}

}  // namespace

std::optional<Millis> parse_duration(std::string_view text) {
  return parse_quantity(text, time_units);
}

std::optional<int64_t> parse_size(std::string_view text) {
  return parse_quantity(text, size_units);
}

}  // namespace weir::config
