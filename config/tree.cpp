#include "config/tree.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "config/text.hpp"
#include "config/text_file.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

constexpr size_t npos = std::string_view::npos;

std::optional<std::string> variable(const std::string& name, const LoadOptions& options) {
  if (options.environment) return options.environment(name);
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// False if a reference is malformed.
bool expand_text(Tree& tree, const LoadOptions& options) {
  std::string result;
  std::string_view rest = tree.text;
  for (size_t start = rest.find("${"); start != npos; start = rest.find("${")) {
    const auto before = rest.substr(0, start);
    rest.remove_prefix(start + 2);
    result += before;
    if (before.ends_with('$')) {
      result += '{';
      continue;
    }
    const std::string name(take_while(rest, is_word_character));
    const size_t end = rest.find('}');
    const auto tail = rest.substr(0, end);
    const bool has_default = tail.starts_with(":-") && tail.find("${") == npos;
    if (end == npos || !is_identifier(name) || !(tail.empty() || has_default)) return false;
    rest.remove_prefix(end + 1);

    const auto value = variable(name, options);
    if (has_default && value.value_or("").empty()) {
      result += tail.substr(2);
    } else if (value) {
      result += *value;
    } else {
      tree.unset_variables.push_back(name);
    }
  }
  tree.text = result.append(rest);
  return true;
}

/// Text pasted from a web page has these. They look like spaces, but become part of a value.
bool report_no_break_spaces(std::string_view text, Diagnostics& diagnostics) {
  bool found = false;
  for (Location where{1}; !text.empty(); ++where.line) {
    const auto line = take_line(text);
    if (is_comment(line) || line.find("\u00a0") == std::string_view::npos) continue;
    diagnostics.add(where, "this line holds a no-break space (U+00A0); type a plain space");
    found = true;
  }
  return found;
}

}  // namespace

std::optional<Tree> read_tree(const std::filesystem::path& file, Diagnostics& diagnostics) try {
  const std::string text = read_text_file(file);
  if (report_no_break_spaces(text, diagnostics)) return std::nullopt;
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".ini") return read_ini(text, diagnostics);
  if (extension == ".yaml" || extension == ".yml") return read_yaml(text, diagnostics);
  throw UnreadableFile("a config's name must end in .yaml, .yml or .ini");
} catch (const UnreadableFile& error) {
  diagnostics.add({}, error.what());
  return std::nullopt;
}

const Tree* Tree::find(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &Tree::name);
  return found == children.end() ? nullptr : &*found;
}

Tree* Tree::find(std::string_view key) {
  return const_cast<Tree*>(std::as_const(*this).find(key));
}

void expand_variables(Tree& tree, const LoadOptions& options, Diagnostics& diagnostics) {
  for (Tree& child : tree.children) expand_variables(child, options, diagnostics);
  if (tree.shape != Tree::Shape::text) return;
  if (!expand_text(tree, options)) {
    diagnostics.add(tree.where,
                    "a variable is written ${NAME} or ${NAME:-default}; write $${ for a plain ${");
    tree.shape = Tree::Shape::invalid;
  }
  if (!tree.unset_variables.empty()) tree.shape = Tree::Shape::invalid;
}

void report_unset_variables(const Tree& tree, Diagnostics& diagnostics) {
  for (const Tree& child : tree.children) report_unset_variables(child, diagnostics);
  for (const std::string& name : tree.unset_variables) {
    diagnostics.add(tree.where, fmt::format("the variable {0} is not set; set it, or give a "
                                            "default with ${{{0}:-default}}",
                                            name));
  }
}

std::string repeated_key_message(const Tree& first) {
  return fmt::format("the key {} is repeated; it is first given on line {}", excerpt(first.name),
                     first.where.line);
}

size_t find_outside(std::string_view text, char wanted) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
      if (c == '\\') ++i;
    } else if (c == wanted && depth == 0) {
      return i;
    } else if (c == '"' || c == '\'') {
      // An apostrophe with no partner is part of a word.
      if (text.find(c, i + 1) != npos) quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      depth = std::max(depth - 1, 0);
    }
  }
  return npos;
}

std::vector<std::string_view> split_outside(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = find_outside(text, separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string_view unquote(std::string_view text) {
  const bool quoted = (text.starts_with('"') || text.starts_with('\'')) &&
                      text.find(text.front(), 1) == text.size() - 1;
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace weir::config
