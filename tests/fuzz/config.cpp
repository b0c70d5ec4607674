// A byte that chooses the kind of file, and its text.

#include <array>

#include "actors/standard_types.hpp"
#include "config/load.hpp"
#include "config/schemas/schema.hpp"
#include "messages/bytes.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::fuzz {
namespace {

const std::array<std::string, 4> extensions{".yaml", ".ini", ".avsc", ".proto"};

void load_config(const std::string& extension, std::string_view text) {
  static const testing::TempDir directory;
  static const LoadOptions options{
      .environment = [](const std::string& name) -> std::optional<std::string> {
        return name == "SET" ? std::optional("a,b") : std::nullopt;
      },
      .step_types = with_standard_types({})};
  load_plan(directory.write("job" + extension, text), options);
}

/// Defaults are read only when they are written.
void write_defaults(const Schema& schema) try {
  Arena arena;
  std::string bytes;
  schema.write(Value::object("{}"), bytes, arena);
} catch (const Misfit&) {
} catch (const FormatError&) {
}

bool run(std::string_view bytes) try {
  const std::string& extension = extensions[take_choice(bytes, extensions.size())];
  const std::string text(bytes);
  if (extension == ".avsc") {
    write_defaults(*parse_avro({&text, 1}));
  } else if (extension == ".proto") {
    write_defaults(*parse_protobuf(text, {[](const std::string&) { return std::nullopt; }}));
  } else {
    load_config(extension, text);
  }
  return true;
} catch (const ConfigError&) {
  return false;
} catch (const SchemaError&) {
  return false;
}

Inputs seeds() {
  Inputs inputs{with_choice(0, R"(
node: {threads: 2, memory: 1GiB, http: "[::1]:1"}
cluster: {listen: "127.0.0.1:1"}
kafka: {bootstrap-servers: "${SET}", producer: {linger.ms: "${UNSET:-5}"}}
jobs:
  j:
    dead-letter-limit: 5%
    steps:
      s: &source {type: source, topic-pattern: "a.*", count-by: x}
      t: {<<: *source, topic-pattern: b}
      z: {type: sink, input: [s, t], topic: out}
)")};
  for (const auto* folder : {"config/jobs", "tests/fuzz/job"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_dir / folder)) {
      const auto kind = std::ranges::find(extensions, entry.path().extension().string());
      if (kind == extensions.end() || entry.path().stem().has_extension()) continue;
      const std::string text = read_file(entry);
      if (text.find(" schema: ") == std::string::npos)
        inputs.push_back(with_choice(kind - extensions.begin(), text));
    }
  }
  return inputs;
}

}  // namespace

const Target configs{run, seeds};

}  // namespace weir::fuzz
