#include "config/sink_step.hpp"

#include "config/format_options.hpp"
#include "config/text.hpp"
#include "config/topic_name.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

/// Requires exactly one of `topic` and `other`, and gives the latter.
Option read_destination(SinkSpec& sink, const std::string& other, StepReader& step) {
  step.options.require_any({"topic", other});
  const Option topic = step.options["topic"];
  Option alternative = step.options[other];
  if (topic && alternative) alternative.fail(R"(cannot go with "topic"; keep one of the two)");
  sink.topic = step.output_topic(topic);
  step.ports = {{"out", Fate::ends}};
  return alternative;
}

Names read_globs(const Option& option, StepReader& step) {
  const auto legal = [](char c) {
    return is_word_character(c) || std::string_view(".-*?[]!").find(c) != std::string_view::npos;
  };
  Names globs;
  for (const Option& item : option.items()) {
    const auto glob = item.text();
    if (!glob) continue;
    if (!std::ranges::all_of(*glob, legal)) {
      item.fail(excerpt(*glob) + " can match no topic; write a name, or a glob like product-*");
    }
    if (is_legal_topic_name(*glob)) step.output_topic(item);
    globs.push_back(*glob);
  }
  return globs;
}

void read_formats(SinkSpec& sink, StepReader& step) {
  const Option option = step.options["format"];
  const auto format = option.choice<Format>(
      {{"json", Format::json}, {"avro", Format::avro}, {"protobuf", Format::protobuf}});
  sink.format = format.value_or(sink.format);
  sink.schema = read_schema_options(step, "", format, Role::sink);
  if (format && !step.lineage.raw_source.empty()) step.read_payload(option);
  // A map's output is sound JSON, but an operator's is checked only as its fields are read.
  for (const size_t author : step.lineage.authors) {
    Step& writer = step.job.steps[author];
    if (format && !std::holds_alternative<MapSpec>(writer.spec)) writer.fields_read_later = true;
  }

  const auto key_format = read_key_format(step);
  sink.key_format = key_format.value_or(sink.key_format);
  sink.key_schema = read_schema_options(step, "key-", key_format, Role::sink);
  sink.carries_key = key_format && !sink.key;
  if (sink.carries_key)
    sink.key = step.compile(parse_expression("kafka.key"), step.options["key-format"]);
}

}  // namespace

StepSpec read_sink(StepReader& step) {
  SinkSpec sink;
  const Option topic_from = read_destination(sink, "topic-from", step);
  if (const auto syntax = StepReader::parse(topic_from)) {
    if (syntax->is_literal())
      topic_from.fail(R"(is a constant; remove its quotes, or use "topic")");
    sink.topic_from = step.compile(*syntax, topic_from);
  }
  if (topic_from && !step.options["topic"]) step.options.required("allow");
  for (const auto* key : {"allow", "fallback", "create"}) {
    const Option option = step.options[key];
    if (option && !topic_from && step.options["topic"])
      option.fail(R"(goes only with "topic-from")");
  }
  sink.allow = read_globs(step.options["allow"], step);
  sink.fallback = step.output_topic(step.options["fallback"]);
  sink.create = step.options["create"].boolean().value_or(false);
  sink.key = step.expression(step.options["key"]);
  read_formats(sink, step);
  for (const Option& header : step.options["headers"].dotted_entries()) {
    sink.headers.push_back({header.name(), step.expression(header).value_or(Expression{})});
  }
  const Option timestamp = step.options["timestamp"];
  sink.stamp_now = timestamp.is("now");
  if (!sink.stamp_now && !timestamp.is("keep")) sink.timestamp = step.expression(timestamp);
  return sink;
}

StepSpec read_side_output(StepReader& step) {
  SinkSpec sink{.side_output = true};
  sink.file = read_destination(sink, "file", step).text().value_or("");
  return sink;
}

}  // namespace weir::config
