#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "config/cel/syntax.hpp"
#include "config/plan.hpp"
#include "config/section.hpp"

namespace weir::config {

/// What the steps so far have made of the events that reach, or leave, a step.
struct Lineage {
  /// Hashes of the declarations and definitions that a value may come from.
  using Origins = std::set<uint64_t>;

  std::map<FieldPath, Origins> fields;
  std::map<std::string, Origins> meta;
  Origins key;  ///< Of `kafka.key`.
  /// The maps and operators that may have written the payload, as indexes of JobPlan::steps.
  std::set<size_t> authors;
  /// A raw source whose payload may arrive.
  std::string raw_source;
  /// The sources whose events may arrive, and those of them that have passed a keyed step.
  std::set<size_t> sources;
  std::set<size_t> keyed_sources;
  Millis delay = 0;
  /// An earlier mistake leaves all this in doubt, so nothing is held against later steps.
  bool doubtful = false;

  void merge(const Lineage& other);
  /// A hash of an expression and of the origins of all that it reads.
  uint64_t meaning(const Syntax& syntax) const;
};

struct PortDraft {
  std::string name;
  /// Its fate if no step reads it. With none, that is a mistake.
  std::optional<Fate> unread;
};

/// A topic that a job writes to, and the option that names it.
struct Output {
  std::string topic;
  Option option;
};

/// What the function of a step type works with. The step is to be the next of `job.steps`.
struct StepReader {
  Section& options;
  JobPlan& job;
  std::vector<Output>& outputs;
  /// Comes as that of the step's input, and is left as that of its output.
  Lineage& lineage;
  const std::string& name;
  /// The lineage of each input of a keyed step: one, or left and right.
  std::span<Lineage> sides;
  std::vector<PortDraft> ports;
  uint64_t state_signature = 0;
  Keying keying;

  /// None if the option is absent or faulty.
  static std::optional<Syntax> parse(const Option& option,
                                     Syntax (*parser)(std::string_view) = parse_expression);
  /// Also checks that the step's input has what `syntax` reads.
  Expression compile(const Syntax& syntax, const Option& option);
  std::optional<Expression> expression(const Option& option);
  Expression condition(const Option& option);
  /// Notes that `option` needs the input's payload as JSON.
  void read_payload(const Option& option);
  /// Empty if the option is absent or faulty.
  std::string output_topic(const Option& option);
};

enum class Role { source, stateless, keyed, two_inputs, sink };

struct StepKind {
  std::string name;
  Role role;
  std::function<StepSpec(StepReader&)> read;
};

std::vector<StepKind> built_in_kinds();

}  // namespace weir::config
