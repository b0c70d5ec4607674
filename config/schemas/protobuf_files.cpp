#include "config/schemas/protobuf_files.hpp"

#include <map>

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/strutil.h>

#include "messages/json_writer.hpp"

namespace weir::schemas::protobuf {
namespace {

namespace pb = google::protobuf;

constexpr size_t most_imports = 200;
constexpr int most_nesting = 30;
constexpr const char* main_name = "the schema";

/// Registries take these for granted, as they do libprotobuf's own, and list no reference to them.
std::optional<std::string> common_file(const std::string& name) {
  static const std::map<std::string, std::string> files{
      {"confluent/type/decimal.proto",
       "package confluent.type; message Decimal {bytes value=1; uint32 precision=2; int32 "
       "scale=3;}"},
      {"google/type/date.proto",
       "package google.type; message Date {int32 year=1; int32 month=2; int32 day=3;}"},
      {"google/type/latlng.proto",
       "package google.type; message LatLng {double latitude=1; double longitude=2;}"},
      {"google/type/money.proto",
       "package google.type; message Money {string currency_code=1; int64 units=2; int32 "
       "nanos=3;}"},
      {"google/type/timeofday.proto",
       "package google.type; message TimeOfDay {int32 hours=1; int32 minutes=2; int32 seconds=3; "
       "int32 nanos=4;}"}};
  const auto found = files.find(name);
  if (found == files.end()) return std::nullopt;
  return R"(syntax = "proto3"; )" + found->second;
}

struct FirstError : pb::io::ErrorCollector, pb::DescriptorPool::ErrorCollector {
  void AddError(int line, int /*column*/, const std::string& message) override {
    if (text.empty()) text = fmt::format("line {}: {}", line + 1, message);
  }
  void AddError(const std::string& /*file*/, const std::string& element,
                const pb::Message* /*descriptor*/, ErrorLocation /*location*/,
                const std::string& message) override {
    if (text.empty()) text = fmt::format("{}: {}", element, message);
  }

  [[noreturn]] void raise(const std::string& file) const {
    throw SchemaError(file == main_name ? text : fmt::format("in {}, {}", excerpt(file), text));
  }

  std::string text;
};

/// The parser recurses for as long as messages nest.
void check_nesting(const std::string& text) {
  FirstError ignored;
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&input, &ignored);
  for (int depth = 0; tokens.Next();) {
    if (tokens.current().text == "{") ++depth;
    if (tokens.current().text == "}") depth = std::max(depth - 1, 0);
    if (depth > most_nesting)
      throw SchemaError(fmt::format("braces are nested more than {} deep", most_nesting));
  }
}

pb::FileDescriptorProto parse_file(const std::string& name, const std::string& text) {
  pb::FileDescriptorProto file;
  std::string serialized;
  if (!pb::Base64Unescape(text, &serialized) || !file.ParseFromString(serialized)) {
    check_nesting(text);
    FirstError error;
    pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
    pb::io::Tokenizer tokens(&input, &error);
    pb::compiler::Parser parser;
    parser.RecordErrorsTo(&error);
    file.Clear();
    if (!parser.Parse(&tokens, &file) || !error.text.empty()) error.raise(name);
  }
  file.set_name(name);
  file.clear_source_code_info();
  return file;
}

}  // namespace

Files::Files(const std::string& text, const ProtobufOptions& options) {
  const pb::LogSilencer quiet;
  // Many imports only define options, and can be done without.
  pool_.AllowUnknownDependencies();
  main_ = build(parse_file(main_name, text), options);
}

const pb::FileDescriptor* Files::build(const pb::FileDescriptorProto& file,
                                       const ProtobufOptions& options) {
  for (const std::string& name : file.dependency()) import(name, options);
  FirstError error;
  const auto* built = pool_.BuildFileCollectingErrors(file, &error);
  if (built == nullptr) error.raise(file.name());
  // libprotobuf's own files change from one release to the next.
  if (!file.name().starts_with("google/protobuf/")) normal_form_ += file.SerializeAsString();
  return built;
}

void Files::import(const std::string& name, const ProtobufOptions& options) {
  if (!imported_.insert(name).second) return;
  if (imported_.size() > most_imports)
    throw SchemaError(fmt::format("it imports more than {} files", most_imports));
  if (const auto* own = pb::DescriptorPool::generated_pool()->FindFileByName(name)) {
    pb::FileDescriptorProto file;
    own->CopyTo(&file);
    build(file, options);
    return;
  }
  auto text = options.import ? options.import(name) : std::nullopt;
  if (!text) text = common_file(name);
  if (text) build(parse_file(name, *text), options);
}

}  // namespace weir::schemas::protobuf
