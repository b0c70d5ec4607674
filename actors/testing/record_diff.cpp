#include "actors/testing/record_diff.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/testing/json_text.hpp"

namespace weir::testing {
namespace {

constexpr size_t nobody = SIZE_MAX;

std::string as_text(const Bytes& bytes) {
  return bytes ? fmt::format("{:?}", *bytes) : "null";
}

/// Both sides of a diff are spelled alike, so that they can be compared by eye.
std::string describe_value(const Bytes& value, bool as_json) {
  if (!value) return "(tombstone)";
  return (as_json ? canonical_json(*value) : std::nullopt).value_or(as_text(value));
}

std::string describe(const ExpectedRecord& record) {
  std::string text = describe_value(record.value, record.is_json);
  if (record.key) text += " key=" + as_text(*record.key);
  if (record.timestamp) text += fmt::format(" timestamp={}", *record.timestamp);
  for (const auto& [name, value] : record.headers.value_or(Headers{}))
    text += fmt::format(" {}:{}", name, as_text(value));
  return record.line > 0 ? fmt::format("{}  (line {})", text, record.line) : text;
}

/// Shows those parts of a record that any of `expected` cares about.
std::string describe(const TopicRecord& record, const std::vector<ExpectedRecord>& expected) {
  ExpectedRecord shown{record.value};
  for (const ExpectedRecord& wanted : expected) {
    if (wanted.value && !wanted.is_json) shown.is_json = false;
    if (wanted.key) shown.key = record.key;
    if (wanted.headers) shown.headers = record.headers;
    if (wanted.timestamp) shown.timestamp = record.timestamp;
  }
  return describe(shown);
}

/// Pairs off as many records as can be. Taking the first fit would not do, since a loose
/// expectation could use up the only record that a strict one fits.
class Matching {
 public:
  Matching(const std::vector<ExpectedRecord>& expected, const std::vector<TopicRecord>& actual,
           bool partial)
      : expected_(expected), actual_(actual), partial_(partial), owners_(actual.size(), nobody) {
    for (const ExpectedRecord& wanted : expected)
      expected_values_.push_back(describe_value(wanted.value, true));
    for (const TopicRecord& record : actual)
      actual_values_.push_back(describe_value(record.value, true));
  }

  bool fits(size_t wanted_index, size_t index) const {
    const ExpectedRecord& wanted = expected_[wanted_index];
    const TopicRecord& record = actual_[index];
    if (wanted.key && *wanted.key != record.key) return false;
    if (wanted.headers && *wanted.headers != record.headers) return false;
    if (wanted.timestamp && wanted.timestamp != record.timestamp) return false;
    if (!wanted.is_json || !wanted.value || !record.value) return wanted.value == record.value;
    return partial_ ? json_includes(*record.value, *wanted.value)
                    : expected_values_[wanted_index] == actual_values_[index];
  }

  bool assign(size_t wanted) {
    tried_.assign(actual_.size(), false);
    return place(wanted);
  }
  bool is_taken(size_t index) const { return owners_[index] != nobody; }

 private:
  bool place(size_t wanted) {
    for (const bool displaces : {false, true}) {
      for (size_t index = 0; index < actual_.size(); ++index) {
        if (is_taken(index) != displaces || tried_[index] || !fits(wanted, index)) continue;
        tried_[index] = true;
        if (displaces && !place(owners_[index])) continue;
        owners_[index] = wanted;
        return true;
      }
    }
    return false;
  }

  const std::vector<ExpectedRecord>& expected_;
  const std::vector<TopicRecord>& actual_;
  bool partial_;
  std::vector<std::string> expected_values_;
  std::vector<std::string> actual_values_;
  std::vector<size_t> owners_;
  std::vector<bool> tried_;
};

}  // namespace

std::vector<std::string> diff_records(const std::vector<ExpectedRecord>& expected,
                                      const std::vector<TopicRecord>& actual, Comparison how) {
  Matching matching(expected, actual, how.partial);
  std::vector<std::string> lines;
  for (size_t wanted = 0; wanted < expected.size(); ++wanted) {
    if (!matching.assign(wanted)) lines.push_back("missing     " + describe(expected[wanted]));
  }
  for (size_t index = 0; index < actual.size(); ++index) {
    if (!matching.is_taken(index))
      lines.push_back("unexpected  " + describe(actual[index], expected));
  }
  if (!lines.empty() || !how.in_order) return lines;
  for (size_t index = 0; index < actual.size(); ++index) {
    if (matching.fits(index, index)) continue;
    return {fmt::format("the order differs at record {}", index + 1),
            "expected    " + describe(expected[index]),
            "but got     " + describe(actual[index], expected)};
  }
  return {};
}

}  // namespace weir::testing
