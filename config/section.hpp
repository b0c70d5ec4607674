#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/tree.hpp"
#include "messages/time.hpp"

namespace weir::config {

/// One value of the config, which may be absent. Each reading gives nothing for an absent value,
/// and reports a faulty one before it gives nothing.
class Option {
 public:
  Option(const Tree* tree, Diagnostics& diagnostics);

  /// Whether the key is there at all.
  explicit operator bool() const { return tree_ != nullptr; }
  bool has_shape(Tree::Shape shape) const { return tree_ != nullptr && tree_->shape == shape; }
  /// Whether the value is `word`, in any letter case.
  bool is(std::string_view word) const;
  const std::string& name() const { return name_; }
  const Tree& tree() const { return *tree_; }

  /// Exactly as written, even if empty.
  std::optional<std::string> verbatim() const;
  /// Trimmed and not empty.
  std::optional<std::string> source() const;
  /// The same, less any enclosing quotes.
  std::optional<std::string> text() const;
  std::optional<bool> boolean() const;
  std::optional<int64_t> integer(int64_t least, int64_t most) const;
  std::optional<Millis> duration(bool may_be_zero = false) const;
  std::optional<int64_t> size() const;
  std::optional<std::string> topic() const;
  /// The place of the value among `names`, in any letter case.
  std::optional<size_t> one_of(const Names& names) const;

  template <class T>
  std::optional<T> choice(std::initializer_list<std::pair<const char*, T>> choices) const {
    Names names;
    for (const auto& entry : choices) names.emplace_back(entry.first);
    const auto index = one_of(names);
    return index ? std::optional(choices.begin()[*index].second) : std::nullopt;
  }

  /// The items of a list, or of a text with commas. There must be at least one.
  std::vector<Option> items() const;
  /// The entries of a section whose keys the user chooses.
  std::vector<Option> entries() const;
  /// The same, but with none it reports what is `needed`.
  std::vector<Option> nonempty_entries(std::string_view needed) const;
  /// The entries, with nested sections flattened into dotted names.
  std::vector<Option> dotted_entries() const;

  /// Reports it if the key is unfit to name a job, a step or a port.
  void check_name() const;
  void fail(std::string_view message) const;

 private:
  friend class Section;

  /// A key with nothing after it is an empty section.
  bool is_section() const {
    return has_shape(Tree::Shape::section) || (*this && tree_->is_blank());
  }
  Option part(const Tree& tree, std::string_view text) const;

  const Tree* tree_;
  Diagnostics* diagnostics_;
  std::string name_;
  std::string_view text_;
};

/// A section with fixed keys. It learns them from what is asked of it, so that an option is
/// named only where it is read.
class Section {
 public:
  explicit Section(Option option);

  Option operator[](const std::string& key);
  Option required(const std::string& key);
  void require_any(Names keys);

  /// Reports a mistake at the key, or if that is absent at the section.
  void fail(const std::string& key, std::string_view message);

  /// Reports required keys that are absent.
  void report_missing();
  /// Reports those, and keys that were never asked for. False if there was one of the latter.
  bool finish();

 private:
  void report_unknown(const Option& entry);

  Option option_;
  std::vector<Option> unread_;
  Names known_;
  std::vector<Names> missing_;
};

}  // namespace weir::config
