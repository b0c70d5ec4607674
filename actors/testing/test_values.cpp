#include "actors/testing/test_values.hpp"

#include <fmt/ranges.h>

#include "actors/steps/field_types.hpp"
#include "actors/testing/json_text.hpp"
#include "config/text.hpp"
#include "messages/json_writer.hpp"

namespace weir::testing {
namespace {

using config::Diagnostics;
using config::Option;
using config::Section;
using config::Tree;
using Shape = Tree::Shape;

const std::string record_key = "kafka";

std::string scalar_json(const Tree& scalar) {
  const std::string& text = scalar.text;
  if (scalar.is_quoted) return json_string(text);
  if (text.empty()) return "null";
  if (std::string word = config::lower_case(text); word == "true" || word == "false") return word;
  const bool is_number = (text[0] == '-' || config::is_digit(text[0])) && canonical_json(text);
  return is_number ? text : json_string(text);
}

Bytes to_bytes(const Tree& tree) {
  if (tree.shape != Shape::text) return to_json(tree);
  return tree.text.empty() && !tree.is_quoted ? Bytes{} : tree.text;
}

const Tree* find_cell(const std::string& name, const Tree& row, const Tree& user,
                      Diagnostics& diagnostics) {
  if (const Tree* cell = row.find(name)) return cell;
  config::Names names;
  for (const Tree& cell : row.children) names.push_back(cell.name);
  diagnostics.add(user.where, fmt::format("the row on line {} has no {}{}", row.where.line,
                                          excerpt(name), config::suggestion(name, names)));
  return nullptr;
}

std::string fill_in_text(std::string_view rest, const Tree& row, const Tree& user,
                         Diagnostics& diagnostics) {
  std::string filled;
  while (true) {
    filled += config::take_while(rest, [](char c) { return c != '$'; });
    if (rest.empty()) return filled;
    rest.remove_prefix(1);
    const std::string name(config::take_while(rest, config::is_word_character));
    if (name.empty()) {
      filled += '$';
      if (rest.starts_with('$')) rest.remove_prefix(1);
    } else if (const Tree* cell = find_cell(name, row, user, diagnostics)) {
      filled += to_bytes(*cell).value_or("");
    }
  }
}

/// Reads all of a record but its partition.
ExpectedRecord read_record(Tree event, Section& record, Diagnostics& diagnostics) {
  std::erase_if(event.children, [](const Tree& field) { return field.name == record_key; });
  const Tree& value = record["value"] ? record["value"].tree() : event;
  ExpectedRecord read{to_bytes(value), value.shape != Shape::text};
  read.line = event.where.line;
  if (record["value"] && !event.children.empty())
    diagnostics.add(event.where,
                    "kafka.value is the whole value, so no fields can stand beside it");
  if (const Option key = record["key"]) read.key = to_bytes(key.tree());
  if (const Option headers = record["headers"]) {
    read.headers.emplace();
    for (const Option& header : headers.entries()) {
      for (const Tree& item : items_of(header.tree()))
        read.headers->emplace_back(header.name(), to_bytes(item));
    }
  }
  read.timestamp = read_time(record["timestamp"]);
  return read;
}

}  // namespace

std::string to_json(const Tree& tree) {
  if (tree.shape != Shape::list && tree.shape != Shape::section) return scalar_json(tree);
  std::vector<std::string> parts;
  parts.reserve(tree.children.size());
  for (const Tree& child : tree.children) {
    parts.push_back((tree.shape == Shape::list ? "" : json_string(child.name) + ':') +
                    to_json(child));
  }
  return tree.shape == Shape::list ? fmt::format("[{}]", fmt::join(parts, ","))
                                   : fmt::format("{{{}}}", fmt::join(parts, ","));
}

void add_defaults(Tree& event, const Tree& defaults) {
  if (event.shape != Shape::section || defaults.shape != Shape::section) return;
  const Tree* record = event.find(record_key);
  const bool has_whole_value = record != nullptr && record->find("value") != nullptr;
  for (const Tree& field : defaults.children) {
    if (Tree* own = event.find(field.name)) {
      add_defaults(*own, field);
    } else if (!has_whole_value) {
      event.children.push_back(field);
    }
  }
}

void fill_in(Tree& tree, const Tree& row, Diagnostics& diagnostics) {
  tree.name = fill_in_text(tree.name, row, tree, diagnostics);
  for (Tree& child : tree.children) fill_in(child, row, diagnostics);
  const bool is_one_name = !tree.is_quoted && tree.text.starts_with('$') &&
                           config::is_identifier(std::string_view(tree.text).substr(1));
  if (!is_one_name) {
    tree.text = fill_in_text(tree.text, row, tree, diagnostics);
  } else if (const Tree* cell = find_cell(tree.text.substr(1), row, tree, diagnostics)) {
    std::string name = std::move(tree.name);
    tree = *cell;
    tree.name = std::move(name);
  } else {
    tree.shape = Shape::invalid;
  }
}

std::optional<Millis> read_time(const Option& option) {
  const auto text = option.text();
  if (!text) return std::nullopt;
  constexpr Millis year_10000 = 253'402'300'800'000;
  const auto time = to_epoch_millis(Value::string(*text));
  if (time && *time >= 0 && *time < year_10000) return time;
  option.fail(excerpt(*text) + " is not a time; write epoch milliseconds or 2024-01-01T12:00:00Z");
  return std::nullopt;
}

std::vector<Tree> items_of(const Tree& tree) {
  return tree.shape == Shape::list ? tree.children : std::vector{tree};
}

TopicRecord read_sent(const Tree& event, int32_t partitions, Diagnostics& diagnostics) {
  Section record(Option(event.find(record_key), diagnostics));
  const ExpectedRecord read = read_record(event, record, diagnostics);
  const auto partition = record["partition"].integer(0, partitions - 1);
  record.finish();
  return {read.value, read.key.value_or(Bytes{}), read.headers.value_or(Headers{}), read.timestamp,
          static_cast<int32_t>(partition.value_or(0))};
}

ExpectedRecord read_expected(const Tree& event, Diagnostics& diagnostics) {
  Section record(Option(event.find(record_key), diagnostics));
  ExpectedRecord read = read_record(event, record, diagnostics);
  record.finish();
  return read;
}

}  // namespace weir::testing
