#include "config/format_options.hpp"

#include <fmt/format.h>

namespace weir::config {

std::string format_name(Format format) {
  constexpr const char* names[] = {"json", "raw", "csv", "avro", "protobuf", "long"};
  return names[static_cast<size_t>(format)];
}

std::optional<Format> read_key_format(StepReader& step) {
  return step.options["key-format"].choice<Format>({{"string", Format::raw},
                                                    {"long", Format::int64},
                                                    {"json", Format::json},
                                                    {"avro", Format::avro},
                                                    {"protobuf", Format::protobuf}});
}

std::optional<SchemaSpec> read_schema_options(StepReader& step, const std::string& prefix,
                                              std::optional<Format> format, Role role) {
  const Option file = step.options[prefix + "schema"];
  const Option message = step.options[prefix + "message"];
  const auto subject =
      role == Role::sink ? std::optional(step.options[prefix + "subject"]) : std::nullopt;
  const bool has_subject = subject && *subject;
  if (!format && step.options[prefix + "format"]) return std::nullopt;

  if (message && format != Format::protobuf) {
    message.fail(fmt::format(R"(goes only with "{}format: protobuf")", prefix));
  } else if (message && !file && role == Role::source) {
    message.fail(fmt::format(
        R"(goes only with "{}schema"; under a registry, each record names its message)", prefix));
  }
  if (format != Format::avro && format != Format::protobuf) {
    const auto why = fmt::format(R"(goes only with "{}format" avro or protobuf)", prefix);
    if (file) file.fail(why);
    if (has_subject) subject->fail(why);
    return std::nullopt;
  }
  if (file && has_subject)
    subject->fail(fmt::format(R"(cannot go with "{}schema"; keep one of the two)", prefix));
  return SchemaSpec{.language = *format,
                    .file = file.text().value_or(""),
                    .message = message.text().value_or(""),
                    .subject = has_subject ? subject->text().value_or("") : ""};
}

}  // namespace weir::config
