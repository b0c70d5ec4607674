#include <map>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "config/text_file.hpp"
#include "config/tree.hpp"

namespace weir::config {
namespace {

using Shape = Tree::Shape;
using YAML::anchor_t;
using YAML::Mark;

constexpr size_t max_expanded_bytes = 4 * max_file_bytes;

/// Stops the parser at something that is valid YAML but no config.
class Refusal : public YAML::Exception {
 public:
  using YAML::Exception::Exception;
};

Location location(const Mark& mark) {
  return {mark.line + 1};
}

/// Builds the tree from the parser's events, which still show repeated keys, tags and aliases.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, Diagnostics& diagnostics)
      : text_(text), diagnostics_(diagnostics) {}

  std::optional<Tree> root;

  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma the parser would start empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "unexpected character");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override { OnScalar(mark, "?", anchor, ""); }

  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor,
                const std::string& value) override {
    Tree scalar{
        .shape = Shape::text, .where = location(mark), .text = value, .is_quoted = tag == "!"};
    if (refuse_tag(mark, tag)) scalar.shape = Shape::invalid;
    count(scalar, open_.size(), mark);
    add(std::move(scalar), anchor, mark);
  }

  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Refusal(mark, "an alias cannot stand inside its own anchor");
    count(found->second, open_.size(), mark);
    add(found->second, YAML::NullAnchor, mark);
  }

  void OnSequenceStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Shape::list, mark, tag, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Shape::section, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Tree tree;
    Mark mark;
    anchor_t anchor;
    std::optional<Tree> key;  ///< Of a section, while its value is awaited.
  };

  bool refuse_tag(const Mark& mark, const std::string& tag) {
    // The parser gives a quoted value the tag "!", just as it does `! x`.
    const bool tagged = tag == "!" ? text_.substr(mark.pos).starts_with('!') : tag != "?";
    if (tagged) {
      diagnostics_.add(location(mark), "YAML reads a leading ! as a tag; put the value in quotes");
    }
    return tagged;
  }

  void count(const Tree& tree, size_t depth, const Mark& mark) {
    bytes_ += tree.name.size() + tree.text.size();
    if (depth > max_nesting) {
      throw Refusal(mark, fmt::format("keys nest more than {} levels deep", max_nesting));
    }
    if (++values_ > max_values || bytes_ > max_expanded_bytes) {
      throw Refusal(mark, fmt::format("with aliases expanded, the file holds more than {} values "
                                      "or {} MiB",
                                      max_values, max_expanded_bytes >> 20));
    }
    for (const Tree& child : tree.children) count(child, depth + 1, mark);
  }

  void open(Shape shape, const Mark& mark, const std::string& tag, anchor_t anchor) {
    refuse_tag(mark, tag);
    Tree tree{.shape = shape, .where = location(mark)};
    count(tree, open_.size(), mark);
    open_.push_back({std::move(tree), mark, anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    merge(done.tree);
    add(std::move(done.tree), done.anchor, done.mark);
  }

  /// Puts the keys of `<<: *anchor` in its place, but for those that the section gives itself.
  void merge(Tree& section) {
    auto place = std::ranges::find(section.children, "<<", &Tree::name);
    if (place == section.children.end()) return;
    Tree merged = std::move(*place);
    place = section.children.erase(place);
    if (merged.shape != Shape::section) {
      diagnostics_.add(merged.where, "<< takes one alias of a section");
      return;
    }
    for (Tree& entry : merged.children) {
      if (!section.find(entry.name)) place = section.children.insert(place, std::move(entry)) + 1;
    }
  }

  void add(Tree tree, anchor_t anchor, const Mark& mark) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree;
    if (open_.empty()) {
      if (tree.is_blank()) return;
      if (root) throw Refusal(mark, "a config is one YAML document; remove the --- above");
      root = std::move(tree);
      return;
    }
    Open& parent = open_.back();
    if (parent.tree.shape == Shape::list) {
      parent.tree.children.push_back(std::move(tree));
    } else if (parent.key) {
      tree.name = parent.key->text;
      tree.where = parent.key->where;
      parent.key.reset();
      add_entry(parent.tree, std::move(tree));
    } else if (tree.text.empty()) {
      throw Refusal(mark, "a key must be a name; put quotes round null, or round a value with {");
    } else {
      parent.key = std::move(tree);
    }
  }

  void add_entry(Tree& section, Tree entry) {
    if (const Tree* first = section.find(entry.name)) {
      diagnostics_.add(entry.where, repeated_key_message(*first));
    } else {
      section.children.push_back(std::move(entry));
    }
  }

  std::string_view text_;
  Diagnostics& diagnostics_;
  std::vector<Open> open_;
  std::map<anchor_t, Tree> anchors_;
  int document_start_ = -1;
  size_t values_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

std::optional<Tree> read_yaml(const std::string& text, Diagnostics& diagnostics) {
  std::istringstream stream(text);
  TreeBuilder builder(text, diagnostics);
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
    return std::move(builder.root).value_or(Tree{});
  } catch (const Refusal& refusal) {
    diagnostics.add(location(refusal.mark), refusal.msg);
  } catch (const YAML::Exception& error) {
    diagnostics.add(location(error.mark),
                    fmt::format("not YAML: {}; indent with spaces, and put quotes round a value "
                                "that holds \": \" or starts with one of ! * & [ {{ \"",
                                error.msg));
  }
  return std::nullopt;
}

}  // namespace weir::config
