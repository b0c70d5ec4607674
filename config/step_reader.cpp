#include "config/step_reader.hpp"

#include <fmt/format.h>

#include "config/cel/compiler.hpp"
#include "config/plan_hash.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

/// Whether one path is the other or lies within it.
bool overlap(const FieldPath& a, const FieldPath& b) {
  const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a, b);
  return rest_of_a == a.end() || rest_of_b == b.end();
}

void check_meta(const Lineage& lineage, const std::string& name, const Option& option) {
  if (lineage.doubtful || lineage.meta.contains(name)) return;
  Names attached;
  for (const auto& entry : lineage.meta) attached.push_back(entry.first);
  option.fail(fmt::format("no map before this step attaches the meta {}{}", excerpt(name),
                          attached.empty() ? "; a field under that name is event.meta." + name
                                           : suggestion(name, attached)));
}

}  // namespace

void Lineage::merge(const Lineage& other) {
  for (const auto& [path, origins] : other.fields) fields[path].merge(Origins(origins));
  for (const auto& [name, origins] : other.meta) meta[name].merge(Origins(origins));
  key.merge(Origins(other.key));
  authors.insert(other.authors.begin(), other.authors.end());
  if (raw_source.empty()) raw_source = other.raw_source;
  sources.insert(other.sources.begin(), other.sources.end());
  keyed_sources.insert(other.keyed_sources.begin(), other.keyed_sources.end());
  delay = std::max(delay, other.delay);
  doubtful |= other.doubtful;
}

uint64_t Lineage::meaning(const Syntax& syntax) const {
  const Reads reads = reads_of(syntax);
  Origins all = reads.record.contains("key") ? key : Origins{};
  for (const FieldPath& read : reads.fields) {
    for (const auto& [path, origins] : fields) {
      if (overlap(read, path)) all.insert(origins.begin(), origins.end());
    }
  }
  for (const auto& [name, origins] : meta) {
    if (reads.meta.contains(name)) all.insert(origins.begin(), origins.end());
  }
  Digest digest;
  digest.add("expression", normal_form(syntax));
  for (const uint64_t origin : all) digest.add("origin", origin);
  return digest.value();
}

std::optional<Syntax> StepReader::parse(const Option& option, Syntax (*parser)(std::string_view)) {
  try {
    if (const auto source = option.source()) return parser(*source);
  } catch (const ExpressionError& error) {
    option.fail(error.what());
  }
  return std::nullopt;
}

Expression StepReader::compile(const Syntax& syntax, const Option& option) {
  const Reads reads = reads_of(syntax);
  if (!reads.fields.empty()) read_payload(option);
  for (const std::string& meta : reads.meta) check_meta(lineage, meta, option);
  try {
    return config::compile(syntax, job.fields, job.meta_names);
  } catch (const ExpressionError& error) {
    option.fail(error.what());
    return {};
  }
}

std::optional<Expression> StepReader::expression(const Option& option) {
  const auto syntax = parse(option);
  return syntax ? std::optional(compile(*syntax, option)) : std::nullopt;
}

Expression StepReader::condition(const Option& option) {
  const auto syntax = parse(option);
  if (!syntax) return {};
  if (syntax->form == Syntax::Form::string) {
    option.fail("a string is not a condition; remove the quotes round it");
  } else if (syntax->form == Syntax::Form::number) {
    option.fail("a number is not a condition; write true, false or a comparison");
  }
  return compile(*syntax, option);
}

void StepReader::read_payload(const Option& option) {
  for (const size_t author : lineage.authors) job.steps[author].fields_read_later = true;
  if (lineage.raw_source.empty() || lineage.doubtful) return;
  option.fail(
      fmt::format("the source {} is raw, so its events have no fields; read kafka.key, "
                  "kafka.value or kafka.headers, or give it format json",
                  excerpt(lineage.raw_source)));
}

std::string StepReader::output_topic(const Option& option) {
  const auto topic = option.topic();
  if (topic) outputs.push_back({*topic, option});
  return topic.value_or("");
}

}  // namespace weir::config
