#include "config/diagnostics.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "config/load.hpp"
#include "config/text.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

/// Each costs a search for a suggestion.
constexpr size_t most_mistakes = 200;

/// Insertions, deletions, replacements and swaps of neighbours each count one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Diagnostics::add(const Location& where, std::string_view message) {
  std::string place = where.flag.empty() ? file_ : where.flag;
  if (where.line > 0) place += fmt::format(":{}", where.line);
  const int rank = where.line > 0 ? where.line : std::numeric_limits<int>::max();
  mistakes_.emplace_back(rank, fmt::format("{}: {}", place, message));
  std::ranges::replace(mistakes_.back().second, '\n', ' ');
  if (mistakes_.size() < most_mistakes) return;
  mistakes_.emplace_back(std::numeric_limits<int>::max(),
                         fmt::format("{}: the search stops at {} mistakes", file_, most_mistakes));
  raise();
}

void Diagnostics::raise() {
  std::ranges::sort(mistakes_);
  // A YAML alias repeats the mistakes of its anchor.
  mistakes_.erase(std::unique(mistakes_.begin(), mistakes_.end()), mistakes_.end());
  std::string report;
  for (const auto& [rank, message] : mistakes_) report += (report.empty() ? "" : "\n") + message;
  throw ConfigError(report);
}

std::optional<std::string> nearest(std::string_view word, const Names& names) {
  constexpr size_t compared = 64;
  const std::string wanted = lower_case(word.substr(0, compared));
  size_t least = std::clamp<size_t>(word.size() / 3, 1, 3) + 1;
  std::optional<std::string> best;
  for (const std::string& name : names) {
    const size_t distance = edit_distance(wanted, lower_case(name.substr(0, compared)));
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best;
}

std::string alternatives(const Names& names) {
  constexpr size_t most = 20;
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), most); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += excerpt(names[i]);
  }
  return names.size() > most ? text + "..." : text;
}

std::string suggestion(std::string_view word, const Names& names) {
  if (const auto name = nearest(word, names)) return "; did you mean " + excerpt(*name) + "?";
  return names.empty() ? "" : "; expected " + alternatives(names);
}

}  // namespace weir::config
