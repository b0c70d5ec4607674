#pragma once

#include <algorithm>
#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "config/endpoint_specs.hpp"
#include "config/expression.hpp"
#include "config/kafka_spec.hpp"
#include "config/node_spec.hpp"
#include "messages/field_table.hpp"
#include "messages/position.hpp"
#include "messages/time.hpp"

// A checked config: everything here is valid, defaulted and wired.

namespace weir {

/// Ports: out, rejected.
struct FilterSpec {
  Expression where;
};

/// Ports: one for each route, then other.
struct SplitSpec {
  std::vector<NamedExpression> routes;
};

/// Ports: out, duplicates, and on the event clock late.
struct DedupSpec {
  Millis ttl = forever;
  bool renew = false;
  bool pass_missing_key = false;
  /// With any, an event is a duplicate only if these are as in its key's last event that passed.
  std::vector<Expression> compare;
  uint64_t compare_meaning = 0;
};

/// Ports: out.
struct MapSpec {
  std::vector<NamedExpression> fields;
  bool keep = false;
  std::vector<FieldPath> drop;  ///< What `keep` leaves out.
  std::vector<MetaDefinition> meta;

  /// Otherwise the map only attaches meta.
  bool writes_payload() const { return keep || !fields.empty(); }
};

/// A step of the operator API. Ports: out, those that it adds, and if it is keyed, late.
struct OperatorSpec {
  std::any make;  ///< What its type's `configure` returned.
  uint64_t options_hash = 0;
  size_t first_counter = 0;  ///< An index of JobPlan::counters.
  bool state_in_memory = false;
  size_t late_port = 0;
  /// Set if the right input is a table: the counter of the left events that wait for it.
  std::optional<size_t> waiting_counter;
};

using StepSpec =
    std::variant<SourceSpec, FilterSpec, SplitSpec, DedupSpec, MapSpec, SinkSpec, OperatorSpec>;

using PortId = uint32_t;

/// What becomes of the events on a port.
enum class Fate {
  read,         ///< At least one step reads them.
  ends,         ///< They are counted and go no further.
  unrouted,     ///< No step reads them, so they move to the step's dead-letter port.
  dead_letter,  ///< This is a step's dead-letter port.
  inlet,        ///< Holds a keyed step's input once keys are known. Not in the ledger.
};

struct Port {
  std::string name;  ///< "out", "dead-letter", "rejected", a route's name...
  size_t step = 0;
  Fate fate = Fate::read;
  /// A port of the route whose events go to their input's home shard: a dead-letter port, or one
  /// that a shard's step other than a keyed one reads.
  bool goes_home = false;
};

/// How a keyed step's events find their shard and their time.
struct Keying {
  struct Side {
    std::vector<PortId> inputs;
    std::vector<Expression> key;
    std::optional<Expression> time;
  };

  std::vector<Side> sides;  ///< One, or left and right.
  bool event_clock = false;
  /// The source steps that its clock follows: all whose events can arrive, or those of its table.
  std::set<size_t> sources;
  /// The source steps whose events pass another keyed step first.
  std::set<size_t> keyed_sources;
  /// How far earlier keyed steps may hold events back.
  Millis upstream_delay = 0;
};

struct Step {
  std::string name;
  StepSpec spec;
  std::vector<PortId> inputs;
  std::vector<PortId> ports;  ///< In the order that the spec lists.
  PortId dead_letter = 0;
  /// Keyed steps only: the slicer moves the events of `inputs` here, in the shard of their key.
  std::optional<PortId> inlet;
  /// Keyed steps only: a hash of all that gives stored keys their meaning.
  uint64_t state_signature = 0;
  Keying keying;
  /// Whether any later step reads a field of a payload that this step writes.
  bool fields_read_later = false;
  /// It runs in other stages of the job only.
  bool elsewhere = false;
  std::optional<Expression> count_by;
  /// A source of the table of a table join.
  bool feeds_table = false;
  std::string type;  ///< As the config names it.

  bool holds_state() const { return inlet && !elsewhere; }
  /// Whether it must hear how far time has come, even with no events.
  bool is_timed() const {
    return inlet && (keying.event_clock || std::holds_alternative<OperatorSpec>(spec));
  }
  /// For a source: whether it takes the records of this input.
  bool reads(const Input& input) const;
  bool reads_topic(std::string_view topic) const;
};

struct Counter {
  std::string name;
  size_t step = 0;
};

/// The topic, or on files the spool, by which one stage feeds the keyed step of a later one.
struct Link {
  std::string topic;
  size_t step = 0;
};

struct JobPlan {
  std::string name;
  std::string group_id;
  bool start_at_latest = false;
  ShardId shards = 16;
  Millis commit_interval = 100;
  std::string dead_letter_topic;
  std::string changelog_topic;
  /// The share of a step's recent input, from 0 to 1, that it may turn into dead letters.
  std::optional<double> dead_letter_limit;

  /// In topological order, the route first. The others run in shards: keyed steps, everything
  /// downstream of them, and all sinks.
  std::vector<Step> steps;
  size_t route_steps = 0;
  /// Plans with one `hash` number the route's steps and ports, and the inlets, alike.
  std::vector<Port> ports;
  FieldTable fields;
  std::vector<std::string> meta_names;
  /// Covers all that decides which events reach which shard.
  uint64_t hash = 0;
  std::vector<Counter> counters;

  // A loaded plan is the whole job. stages_of() makes those that run.
  /// Empty for the first stage, else the name of the keyed step that the links feed.
  std::string stage;
  std::vector<Link> links_in;
  std::vector<Link> links_out;

  /// The job's name, with the stage's if it is not the first.
  std::string label() const { return stage.empty() ? name : name + "." + stage; }
  bool has_timed_steps() const;
  std::string replay_topic() const;
  /// Such an input is read from its beginning, and best before the others.
  bool is_table(const Input& input) const {
    return std::ranges::any_of(
        steps, [&](const Step& step) { return step.feeds_table && step.reads(input); });
  }

  /// What the job's sources read. Sorted, with no repeats.
  std::vector<std::string> source_topics() const;
  /// What this stage reads: those, or its links.
  std::vector<std::string> input_topics() const;
  /// The topics that sinks and side outputs name outright, fallbacks too. Sorted, with no repeats.
  std::vector<std::string> fixed_output_topics() const;
};

struct Plan {
  NodeSettings node;
  std::optional<ClusterSettings> cluster;
  KafkaSettings kafka;
  std::vector<JobPlan> jobs;  ///< Those that are to run.
};

}  // namespace weir
