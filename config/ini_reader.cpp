// INI files and --set, which share the form `a.b.c = VALUE`.

#include <span>

#include <fmt/format.h>

#include "config/text.hpp"
#include "config/tree.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string dotted(std::span<const std::string> names) {
  return fmt::to_string(fmt::join(names, "."));
}

bool names_kafka_property(const Names& path) {
  return path.size() > 2 && path[0] == "kafka" &&
         (path[1] == "properties" || path[1] == "consumer" || path[1] == "producer");
}

/// `path` followed by the parts of `key`.
std::optional<Names> extend(Names path, std::string_view key, const Location& where,
                            Diagnostics& diagnostics) {
  for (const auto part : split_outside(key, '.')) path.emplace_back(unquote(part));
  if (std::ranges::any_of(path, &std::string::empty)) {
    diagnostics.add(where, "a name is empty; write names with one dot between them");
    return std::nullopt;
  }
  if (path.size() > max_nesting) {
    diagnostics.add(where, fmt::format("keys nest more than {} levels deep", max_nesting));
    return std::nullopt;
  }
  if (names_kafka_property(path))
    return Names{path[0], path[1], dotted(std::span(path).subspan(2))};
  return path;
}

/// The section at `path`, which is created if need be. Null if a value is in the way.
Tree* open_section(Tree& root, std::span<const std::string> path, const Location& where,
                   Diagnostics& diagnostics) {
  Tree* section = &root;
  for (const std::string& name : path) {
    Tree* child = section->find(name);
    section = child ? child : &section->children.emplace_back(Tree{.name = name, .where = where});
    if (section->is_blank()) section->shape = Tree::Shape::section;
    if (section->shape != Tree::Shape::section) {
      diagnostics.add(where, fmt::format("{} already has a value, so it cannot hold keys too; give "
                                         "it in one form",
                                         excerpt(name)));
      return nullptr;
    }
  }
  return section;
}

void assign(Tree& root, const Names& path, std::string_view text, const Location& where,
            Diagnostics& diagnostics) {
  Tree* section = open_section(root, std::span(path).first(path.size() - 1), where, diagnostics);
  if (section == nullptr) return;
  Tree value{Tree::Shape::text, path.back(), where, std::string(trim(text))};
  Tree* earlier = section->find(value.name);
  if (earlier == nullptr) {
    section->children.push_back(std::move(value));
  } else if (where.flag.empty()) {
    diagnostics.add(where, repeated_key_message(*earlier));
  } else {
    *earlier = std::move(value);
  }
}

/// Joins the parts of `path` that spell a key which the file wrote with dots in it.
Names match_dotted_keys(const Tree& root, std::span<const std::string> path) {
  Names matched;
  for (const Tree* tree = &root; !path.empty();) {
    size_t parts = tree != nullptr ? path.size() : 1;
    while (parts > 1 && tree->find(dotted(path.first(parts))) == nullptr) --parts;
    matched.push_back(dotted(path.first(parts)));
    path = path.subspan(parts);
    if (tree != nullptr) tree = tree->find(matched.back());
  }
  return matched;
}

class IniReader {
 public:
  explicit IniReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  std::optional<Tree> read(std::string_view text) {
    bool sound = true;
    for (Location where{1}; !text.empty(); ++where.line) {
      const auto line = take_line(text);
      if (line.empty() || is_comment(line)) continue;
      if (++values_ > max_values) {
        diagnostics_.add(where, fmt::format("the file holds more than {} values", max_values));
        return std::nullopt;
      }
      sound &= line.starts_with('[') ? read_header(line, where) : read_assignment(line, where);
    }
    return sound ? std::optional(std::move(root_)) : std::nullopt;
  }

 private:
  bool read_header(std::string_view line, const Location& where) {
    if (line.ends_with(']')) {
      section_ = extend({}, line.substr(1, line.size() - 2), where, diagnostics_);
    } else {
      diagnostics_.add(where, "a section's line must end with ]; a comment takes a whole line");
      section_.reset();
    }
    // Such a header only starts the names of properties.
    if (section_ && names_kafka_property(*section_)) return true;
    if (section_ && open_section(root_, *section_, where, diagnostics_) == nullptr)
      section_.reset();
    return section_.has_value();
  }

  // The line is never quoted back: it may hold a password.
  bool read_assignment(std::string_view line, const Location& where) {
    const size_t equals = find_outside(line, '=');
    if (equals == npos || find_outside(line, ':') < equals) {
      diagnostics_.add(where, "expected [section], key = value, or a comment after ; or #");
      return false;
    }
    if (!section_) return false;
    const auto path = extend(*section_, line.substr(0, equals), where, diagnostics_);
    if (path) assign(root_, *path, line.substr(equals + 1), where, diagnostics_);
    return path.has_value();
  }

  Diagnostics& diagnostics_;
  Tree root_;
  std::optional<Names> section_ = Names{};  ///< None after a faulty header.
  size_t values_ = 0;
};

}  // namespace

std::optional<Tree> read_ini(std::string_view text, Diagnostics& diagnostics) {
  return IniReader(diagnostics).read(text);
}

void apply_override(Tree& root, std::string_view assignment, Diagnostics& diagnostics) {
  const size_t equals = find_outside(assignment, '=');
  const auto key = trim(assignment.substr(0, std::min(equals, assignment.find_first_of("=:"))));
  const Location where{.flag = fmt::format("--set {}", key.substr(0, key.find(' ')))};
  if (equals == npos || find_outside(assignment, ':') < equals) {
    diagnostics.add(where, "expected a.b.c=VALUE");
  } else if (const auto path = extend({}, assignment.substr(0, equals), where, diagnostics)) {
    assign(root, names_kafka_property(*path) ? *path : match_dotted_keys(root, *path),
           assignment.substr(equals + 1), where, diagnostics);
  }
}

}  // namespace weir::config
