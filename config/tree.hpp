#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/diagnostics.hpp"
#include "config/load.hpp"

namespace weir::config {

inline constexpr size_t max_nesting = 32;
inline constexpr size_t max_values = 20'000;

/// A config as it was written, in order, whatever its format.
struct Tree {
  enum class Shape {
    text,
    list,
    section,
    invalid,  ///< Has no usable value, and needs no further complaint.
  };

  Shape shape = Shape::section;
  std::string name;
  Location where;
  std::string text;
  std::vector<Tree> children;
  Names unset_variables;
  bool is_quoted = false;  ///< In YAML, so that it is text whatever it spells.

  /// A key with nothing after it.
  bool is_blank() const { return shape == Shape::text && text.empty(); }
  const Tree* find(std::string_view key) const;
  Tree* find(std::string_view key);
};

/// Both take UTF-8 with plain line feeds, and give nothing if the syntax is too broken to go on.
std::optional<Tree> read_yaml(const std::string& text, Diagnostics& diagnostics);
std::optional<Tree> read_ini(std::string_view text, Diagnostics& diagnostics);

/// Reads a file as its extension says.
std::optional<Tree> read_tree(const std::filesystem::path& file, Diagnostics& diagnostics);

/// Applies one `a.b.c=VALUE`.
void apply_override(Tree& root, std::string_view assignment, Diagnostics& diagnostics);

/// Replaces each `${VAR}`. A value that lacks a variable becomes invalid, without a complaint.
void expand_variables(Tree& tree, const LoadOptions& options, Diagnostics& diagnostics);
void report_unset_variables(const Tree& tree, Diagnostics& diagnostics);

std::string repeated_key_message(const Tree& first);

/// The place of the first `wanted` outside brackets and quotes, or npos.
size_t find_outside(std::string_view text, char wanted);

/// The trimmed pieces between the separators that stand outside brackets and quotes.
std::vector<std::string_view> split_outside(std::string_view text, char separator);

/// Drops a pair of quotes that encloses all of `text`.
std::string_view unquote(std::string_view text);

}  // namespace weir::config
