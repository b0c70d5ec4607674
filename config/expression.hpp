#pragma once

#include <memory>
#include <optional>
#include <string>

#include "messages/arena.hpp"
#include "messages/event.hpp"
#include "messages/field_table.hpp"

namespace weir {

/// A compiled expression. It is immutable, so any number of threads may evaluate it.
class Expression {
 public:
  class Node {
   public:
    /// A node that only reads a field, as most do, names it to be spared the virtual call.
    explicit Node(std::optional<Slot> field) : field_(field) {}
    virtual ~Node() = default;

    Value evaluate(const Event& event, Arena& arena) const {
      return field_ ? event.fields[*field_] : compute(event, arena);
    }

   private:
    virtual Value compute(const Event& /*event*/, Arena& /*arena*/) const { return {}; }

    std::optional<Slot> field_;
  };

  Expression() = default;
  Expression(std::shared_ptr<const Node> root, std::string text)
      : root_(std::move(root)), text_(std::move(text)) {}

  /// Never throws: a failure is a Value of Kind::error. A real result is finite. The result may
  /// borrow from the event, from `arena` or from this expression.
  Value evaluate(const Event& event, Arena& arena) const { return root_->evaluate(event, arena); }

  /// The source in a normal form: spacing and the kind of quotes do not change it.
  const std::string& text() const { return text_; }
  Expression described_as(std::string text) const { return {root_, std::move(text)}; }

 private:
  std::shared_ptr<const Node> root_;
  std::string text_;
};

/// A value that a step attaches to events, for later steps to read as `meta.NAME`.
struct MetaDefinition {
  uint32_t slot = 0;  ///< An index of JobPlan::meta_names.
  Expression value;
};

}  // namespace weir
