#include "config/section.hpp"

#include <fmt/format.h>

#include "config/text.hpp"
#include "config/topic_name.hpp"
#include "config/units.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::config {

using Shape = Tree::Shape;

Option::Option(const Tree* tree, Diagnostics& diagnostics)
    : tree_(tree), diagnostics_(&diagnostics) {
  if (tree == nullptr) return;
  name_ = tree->name;
  text_ = tree->text;
}

Option Option::part(const Tree& tree, std::string_view text) const {
  Option item = *this;
  item.tree_ = &tree;
  item.text_ = text;
  return item;
}

void Option::fail(std::string_view message) const {
  std::string line = name_.empty() ? "" : fmt::format("{:.80}: ", name_);
  line += message;
  const auto holds = [&](std::string_view mark) { return text_.find(mark) != std::string::npos; };
  if (holds(" ;") || holds(" #")) line += " (a comment takes a whole line)";
  diagnostics_->add(tree_->where, line);
}

void Option::check_name() const {
  constexpr size_t longest = 64;
  const auto legal = [](char c) { return is_word_character(c) || c == '-'; };
  if (name_.size() > longest || !std::ranges::all_of(name_, legal)) {
    fail(fmt::format("a name takes up to {} letters, digits, dashes and underscores", longest));
  }
}

bool Option::is(std::string_view word) const {
  return has_shape(Shape::text) && lower_case(unquote(trim(text_))) == word;
}

std::optional<std::string> Option::verbatim() const {
  if (has_shape(Shape::text)) return std::string(text_);
  if (has_shape(Shape::list)) fail("takes one value, not a list; if it is one, put it in quotes");
  if (has_shape(Shape::section)) fail("takes one value, not a section of keys");
  return std::nullopt;
}

std::optional<std::string> Option::source() const {
  if (!verbatim()) return std::nullopt;
  if (!trim(text_).empty()) return std::string(trim(text_));
  fail("needs a value");
  return std::nullopt;
}

std::optional<std::string> Option::text() const {
  return *this ? part(*tree_, unquote(trim(text_))).source() : std::nullopt;
}

std::optional<size_t> Option::one_of(const Names& names) const {
  const auto word = text();
  if (!word) return std::nullopt;
  const auto found = std::ranges::find(names, lower_case(*word));
  if (found != names.end()) return found - names.begin();
  fail(fmt::format("unknown value {}{}", excerpt(*word), suggestion(*word, names)));
  return std::nullopt;
}

std::optional<bool> Option::boolean() const {
  if (is("yes") || is("on")) return true;
  if (is("no") || is("off")) return false;
  return choice<bool>({{"true", true}, {"false", false}});
}

std::optional<int64_t> Option::integer(int64_t least, int64_t most) const {
  const auto word = text();
  if (!word) return std::nullopt;
  const auto value = std::ranges::all_of(*word, is_digit) ? exact_integer(*word) : std::nullopt;
  if (value && *value >= least && *value <= most) return value;
  fail(fmt::format("{} is not a whole number from {} to {}", excerpt(*word), least, most));
  return std::nullopt;
}

std::optional<Millis> Option::duration(bool may_be_zero) const {
  const auto word = text();
  if (!word) return std::nullopt;
  const auto value = may_be_zero && *word == "0" ? 0 : parse_duration(*word);
  if (value && (*value > 0 || may_be_zero) && *value <= max_duration) return value;
  fail(excerpt(*word) + (value ? " is not between 1ms and 36500d"
                               : " is not a duration; write one like 250ms, 60s, 1h30m or 7d"));
  return std::nullopt;
}

std::optional<int64_t> Option::size() const {
  const auto word = text();
  const auto value = word ? parse_size(*word) : std::nullopt;
  if (word && !value) fail(excerpt(*word) + " is not a size; write one like 512MiB or 2GiB");
  return value;
}

std::optional<std::string> Option::topic() const {
  auto word = text();
  if (!word || is_legal_topic_name(*word)) return word;
  fail(excerpt(*word) +
       " is not a topic name; use up to 249 letters, digits, dots, dashes and underscores");
  return std::nullopt;
}

std::vector<Option> Option::items() const {
  std::vector<Option> items;
  if (has_shape(Shape::section)) fail("takes a list, not a section of keys");
  if (has_shape(Shape::list)) {
    for (const Tree& child : tree_->children) items.push_back(part(child, child.text));
    if (items.empty()) fail("needs at least one item");
  }
  if (has_shape(Shape::text)) {
    auto list = unquote(trim(text_));
    if (list.starts_with('[') && find_outside(list.substr(1), ']') == list.size() - 2) {
      list = list.substr(1, list.size() - 2);
    }
    for (const auto piece : split_outside(list, ',')) items.push_back(part(*tree_, piece));
    if (items.size() > 1 && items.back().text_.empty()) items.pop_back();
  }
  if (items.size() <= max_values) return items;
  fail(fmt::format("has more than {} items", max_values));
  return {};
}

std::vector<Option> Option::entries() const {
  std::vector<Option> entries;
  if (has_shape(Shape::section)) {
    for (const Tree& child : tree_->children) entries.emplace_back(&child, *diagnostics_);
  } else if (*this && !has_shape(Shape::invalid) && !tree_->is_blank()) {
    fail(has_shape(Shape::list) ? "expected keys with values, not a list"
                                : "expected keys with values, not a single value");
  }
  return entries;
}

std::vector<Option> Option::nonempty_entries(std::string_view needed) const {
  if (is_section() && tree_->children.empty()) fail(fmt::format("needs {}", needed));
  return entries();
}

std::vector<Option> Option::dotted_entries() const {
  std::vector<Option> flat;
  const auto add = [&](const Option& entry) {
    const auto first = std::ranges::find(flat, entry.name_, &Option::name_);
    if (first == flat.end()) {
      flat.push_back(entry);
    } else if (!entry.tree_->where.flag.empty()) {
      *first = entry;
    } else if (first->tree_->where.flag.empty()) {
      entry.fail(repeated_key_message(*first->tree_));
    }
  };
  for (const Option& entry : entries()) {
    if (!entry.has_shape(Shape::section)) {
      add(entry);
      continue;
    }
    for (Option& inner : entry.dotted_entries()) {
      inner.name_ = entry.name_ + "." + inner.name_;
      add(inner);
    }
  }
  return flat;
}

Section::Section(Option option) : option_(std::move(option)), unread_(option_.entries()) {}

Option Section::operator[](const std::string& key) {
  if (std::ranges::count(known_, key) == 0) known_.push_back(key);
  std::erase_if(unread_, [&](const Option& entry) { return entry.name() == key; });
  return {option_ ? option_.tree().find(key) : nullptr, *option_.diagnostics_};
}

Option Section::required(const std::string& key) {
  require_any({key});
  return (*this)[key];
}

void Section::require_any(Names keys) {
  bool given = false;
  for (const std::string& key : keys) given |= static_cast<bool>((*this)[key]);
  if (!given && option_.is_section()) missing_.push_back(std::move(keys));
}

void Section::fail(const std::string& key, std::string_view message) {
  const Option option = (*this)[key];
  (option ? option : option_).fail(message);
}

void Section::report_unknown(const Option& entry) {
  option_.part(entry.tree(), {})
      .fail("unknown key " + excerpt(entry.name()) + suggestion(entry.name(), known_));
}

void Section::report_missing() {
  for (const Names& keys : std::exchange(missing_, {})) {
    // A misspelt key is one mistake, not an unknown key and a missing one.
    const auto misspelt = std::ranges::find_if(unread_, [&](const Option& entry) {
      return std::ranges::count(keys, nearest(entry.name(), known_).value_or("")) > 0;
    });
    if (misspelt == unread_.end()) {
      option_.fail((option_.name().empty() ? "the config needs " : "needs ") + alternatives(keys));
    } else {
      report_unknown(*misspelt);
      unread_.erase(misspelt);
    }
  }
}

bool Section::finish() {
  const bool all_known = unread_.empty();
  report_missing();
  for (const Option& entry : unread_) report_unknown(entry);
  return all_known;
}

}  // namespace weir::config
