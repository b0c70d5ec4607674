#include "config/plan_hash.hpp"

#include <set>

#include <xxhash.h>

#include "config/declared_fields.hpp"
#include "config/source_step.hpp"
#include "messages/bytes.hpp"
#include "messages/replay.hpp"

namespace weir::config {
namespace {

/// Adds the options of a step in the route.
struct RouteOptions {
  void operator()(const SourceSpec& source) const { add_source(digest, source); }

  void operator()(const FilterSpec& filter) const { digest.add("where", filter.where.text()); }

  void operator()(const SplitSpec& split) const { add_named("route", split.routes); }

  void operator()(const MapSpec& map) const {
    add_named("field", map.fields);
    if (map.keep) digest.add("keep");
    for (const FieldPath& path : map.drop) digest.add("drop", normal_form(path));
    for (const MetaDefinition& meta : map.meta) {
      digest.add("meta", job.meta_names[meta.slot]).add("value", meta.value.text());
    }
  }

  void operator()(const OperatorSpec& custom) const { digest.add("operator", custom.options_hash); }

  // These run only in shards.
  void operator()(const DedupSpec&) const {}
  void operator()(const SinkSpec&) const {}

  void add_named(std::string_view label, const std::vector<NamedExpression>& entries) const {
    for (const auto& [name, value] : entries) digest.add(label, name).add("value", value.text());
  }

  Digest& digest;
  const JobPlan& job;
};

void add_inputs(Digest& digest, const std::vector<PortId>& inputs) {
  for (const PortId input : inputs) digest.add("input", input);
}

}  // namespace

Digest& Digest::add(std::string_view label, const std::string& text) {
  ByteWriter(bytes_).put_text(label).put_text(text);
  return *this;
}

Digest& Digest::add(std::string_view label, uint64_t number) {
  return add(label, std::to_string(number));
}

Digest& Digest::add_sorted(std::string_view label, const std::vector<std::string>& texts) {
  for (const std::string& text : std::set(texts.begin(), texts.end())) add(label, text);
  return *this;
}

uint64_t Digest::value() const {
  return XXH3_64bits(bytes_.data(), bytes_.size());
}

uint64_t type_hash(const DeclaredField& field) {
  Digest digest;
  digest.add("field", field.name).add("type", field_type_names()[static_cast<size_t>(field.type)]);
  digest.add_sorted("value", field.values);
  if (field.nanos_per_unit != DeclaredField{}.nanos_per_unit) {
    digest.add("unit", static_cast<uint64_t>(field.nanos_per_unit));
  }
  return digest.value();
}

uint64_t plan_hash(const JobPlan& job) {
  Digest digest;
  for (size_t i = 0; i < job.route_steps; ++i) {
    const Step& step = job.steps[i];
    digest.add("step", step.name);
    add_inputs(digest, step.inputs);
    std::visit(RouteOptions{digest, job}, step.spec);
    for (const PortId id : step.ports) {
      const Port& port = job.ports[id];
      if (port.name == skipped_port) continue;
      digest.add("port", port.name);
      if (port.fate == Fate::unrouted) digest.add("unrouted");
      if (port.goes_home) digest.add("goes-home");
    }
  }
  for (const Port& port : job.ports) {
    if (port.fate != Fate::inlet) continue;
    const Step& step = job.steps[port.step];
    if (!step.keying.keyed_sources.empty()) continue;  // It belongs to a later stage.
    digest.add("keyed", step.name).add("signature", step.state_signature);
    for (const Keying::Side& side : step.keying.sides) {
      if (&side != step.keying.sides.data()) digest.add("right");
      add_inputs(digest, side.inputs);
    }
  }
  return digest.value();
}

}  // namespace weir::config
