#include "config/encodings.hpp"

#include <fmt/format.h>

#include "config/schemas/schema.hpp"
#include "config/text_file.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

bool is_binary(Format format) {
  return format == Format::avro || format == Format::protobuf || format == Format::int64;
}

/// Calls `action` with the step's SourceSpec or SinkSpec, if it has one.
void if_endpoint(Step& step, const auto& action) {
  if (auto* source = std::get_if<SourceSpec>(&step.spec)) action(*source);
  if (auto* sink = std::get_if<SinkSpec>(&step.spec)) action(*sink);
}

/// None if there is no such file.
std::optional<std::string> read_schema_file(const fs::path& file) try {
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return std::nullopt;
  return config::read_text_file(file);
} catch (const config::UnreadableFile& error) {
  throw SchemaError(error.what());
}

std::shared_ptr<const Schema> parse_schema_file(const SchemaSpec& spec, const fs::path& directory) {
  const fs::path file = directory / spec.file;
  const auto text = read_schema_file(file);
  if (!text) throw SchemaError("cannot read it; the path is relative to the config's folder");
  if (spec.language == Format::avro) return parse_avro({&*text, 1});
  const auto import = [&](const std::string& name) {
    auto beside = read_schema_file(file.parent_path() / name);
    return beside ? beside : read_schema_file(directory / name);
  };
  return parse_protobuf(*text, {import, spec.message});
}

/// Stored events are matched to their source by topic, to read their keys again.
const Step* key_rival(const JobPlan& job, const Step& step) {
  const auto* source = std::get_if<SourceSpec>(&step.spec);
  if (source == nullptr) return nullptr;
  const auto keys = [](const SourceSpec& spec) {
    const SchemaSpec schema = spec.key_schema.value_or(SchemaSpec{});
    return std::tuple(spec.key_format, schema.file, schema.message);
  };
  const auto rival = std::ranges::find_if(job.steps, [&](const Step& other) {
    const auto* spec = std::get_if<SourceSpec>(&other.spec);
    const auto is_read = [&](const std::string& topic) { return other.reads({topic}); };
    return spec != nullptr && keys(*spec) != keys(*source) &&
           std::ranges::any_of(source->topics, is_read);
  });
  return rival == job.steps.end() ? nullptr : &*rival;
}

}  // namespace

void spell_records_as_json(Plan& plan) {
  for (JobPlan& job : plan.jobs) {
    for (Step& step : job.steps) {
      if_endpoint(step, []<class Spec>(Spec& spec) {
        if (is_binary(spec.format)) spec.format = Format::json;
        if (spec.schema && !spec.schema->from_file) spec.schema.reset();
        if (!is_binary(spec.key_format)) return;
        spec.key_schema.reset();
        if constexpr (std::is_same_v<Spec, SourceSpec>) {
          spec.key_format = Format::json;
          spec.key_may_be_text = true;
        } else {
          spec.key_format = Format::raw;
        }
      });
    }
  }
}

void config::open_schemas(Plan& plan, const Option& jobs, const fs::path& directory) {
  for (JobPlan& job : plan.jobs) {
    for (Step& step : job.steps) {
      const auto fail = [&](const std::string& key, const std::string& message) {
        Option option = jobs;
        for (const auto& name : Names{job.name, "steps", step.name}) option = Section{option}[name];
        Section{option}.fail(key, message);
      };
      const auto open = [&](SchemaSpec& spec, const std::string& prefix) {
        if (spec.file.empty()) spec.registry = plan.kafka.schema_registry;
        if (spec.file.empty() && !spec.registry) {
          fail(prefix + "format",
               fmt::format(R"(needs kafka.schema-registry, or a file as "{}schema")", prefix));
        }
        try {
          if (!spec.file.empty()) spec.from_file = parse_schema_file(spec, directory);
        } catch (const SchemaError& error) {
          fail(prefix + "schema", fmt::format("{}: {}", excerpt(spec.file), error.what()));
        }
      };
      if_endpoint(step, [&](auto& spec) {
        if (spec.schema) open(*spec.schema, "");
        if (spec.key_schema) open(*spec.key_schema, "key-");
      });
      if (const Step* rival = key_rival(job, step)) {
        fail("key-format", fmt::format("the source {} reads the same topic, but its keys "
                                       "otherwise; give both the same key-format",
                                       excerpt(rival->name)));
      }
    }
  }
}

}  // namespace weir
