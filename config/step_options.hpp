#pragma once

#include <any>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/expression.hpp"
#include "messages/time.hpp"

namespace weir {

/// Named expressions over figures that a keyed operator works out itself, rather than over an
/// event.
struct Formulas {
  /// One such figure.
  struct Term {
    std::string text;  ///< In normal form: `sum(price)`, `window.start`.
    /// The function or variable. Empty for a part of the key.
    std::string name;
    std::optional<Expression> argument;  ///< Reads an event.
    size_t key_part = 0;
  };
  struct Field {
    std::string name;
    Expression formula;
  };

  std::vector<Term> terms;
  std::vector<Field> fields;
};

/// A step's section of the config, as a step type of the operator API reads it.
///
/// Ask for every option that applies: a key that nobody asks for is reported as unknown. An absent
/// or faulty option gives nothing; a faulty one is reported, and the job then never runs.
class StepOptions {
 public:
  virtual ~StepOptions() = default;

  virtual std::optional<std::string> text(const std::string& key) = 0;
  virtual std::optional<bool> boolean(const std::string& key) = 0;
  virtual std::optional<int64_t> integer(const std::string& key, int64_t least, int64_t most) = 0;
  /// Above zero, unless it `may_be_zero`.
  virtual std::optional<Millis> duration(const std::string& key, bool may_be_zero = false) = 0;
  /// The place of the value among `names`.
  virtual std::optional<size_t> choice(const std::string& key,
                                       const std::vector<std::string>& names) = 0;
  virtual std::optional<Expression> expression(const std::string& key) = 0;
  /// A section of names with expressions, for Output::attach_meta.
  virtual std::vector<MetaDefinition> meta(const std::string& key) = 0;

  /// Reports the key if it is absent.
  virtual void require(const std::string& key) = 0;
  virtual void require_any(const std::vector<std::string>& keys) = 0;
  /// Reports a mistake at the key's line, or at the step's.
  virtual void fail(const std::string& key, const std::string& message) = 0;

  /// Adds an output beside the main one, "out". Events that no step reads from it become dead
  /// letters, or with `drop_if_unread` are counted and dropped. Returns its number.
  virtual size_t add_port(const std::string& name, bool drop_if_unread = false) = 0;
  /// Adds a figure to the step's ledger. Returns its number.
  virtual size_t add_counter(const std::string& name) = 0;

  // For keyed steps:

  /// A section of names with expressions whose terms are the parts of `key`, `variables`, and calls
  /// of `functions` with at most one argument.
  virtual Formulas formulas(const std::string& key, const std::vector<std::string>& functions,
                            const std::vector<std::string>& variables) = 0;
  /// Makes the right input a table, which is read from its beginning and has its tombstones
  /// forwarded. A left event then waits, in order, until the table is read to where it ended at the
  /// event's record timestamp. `waiting_counter` counts those that wait.
  virtual void right_is_table(size_t waiting_counter) = 0;
  /// Makes `clock: event` the default, or with `only` the sole choice.
  virtual void prefer_event_clock(bool only) = 0;
  /// Requires `time` on the processing clock too.
  virtual void require_time() = 0;
  /// Ties the stored state to `meaning`: once that changes, the state must be dropped.
  virtual void state_depends_on(const std::string& meaning) = 0;
  /// How far in event time the step's output may trail its input, for keyed steps after it.
  virtual void delays_events_by(Millis delay) = 0;
};

/// A type of step that the config's loader does not know by itself.
struct StepType {
  enum class Inputs {
    unkeyed,  ///< `input`
    keyed,    ///< `input` and `key`
    two,      ///< `left`, `right` and their keys
  };

  std::string name;
  Inputs inputs = Inputs::unkeyed;
  /// Raise it when the code's results or stored state change meaning. A job that ran with another
  /// version then needs `weir upgrade`.
  uint32_t version = 1;
  /// Reads the options, and returns what makes the step's operators.
  std::function<std::any(StepOptions&)> configure;
};

}  // namespace weir
