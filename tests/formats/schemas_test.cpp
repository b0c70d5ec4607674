#include <random>

#include <avro.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "config/schemas/protobuf_files.hpp"
#include "messages/bytes.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "tests/support/seed.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;
using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using SchemaPtr = std::shared_ptr<const Schema>;

SchemaPtr avro(const std::string& text) {
  return parse_avro({&text, 1});
}

SchemaPtr proto(const std::string& text, const ProtobufOptions& options = {}) {
  return parse_protobuf(text, options);
}

std::string json_of(Value value) {
  std::string json;
  EXPECT_TRUE(append_json(json, value));
  return value.is(Kind::missing) ? "missing" : json;
}

std::string read(const SchemaPtr& schema, const std::string& bytes) {
  Arena arena;
  return json_of(schema->read(bytes, arena));
}

std::string write(const SchemaPtr& schema, const std::string& json) {
  Arena arena;
  Value value;
  if (parse_json(json, value, arena)) ADD_FAILURE() << json;
  std::string bytes;
  schema->write(value, bytes, arena);
  return bytes;
}

std::string logical(const std::string& type, const std::string& name,
                    const std::string& more = "") {
  return fmt::format(R"({{"type":"{}","logicalType":"{}"{}}})", type, name, more);
}

TEST(Avro, ReadsAndWritesEachType) {
  const std::string money = R"(,"precision":40,"scale":2)";
  const std::vector<std::array<std::string, 3>> rows = {
      {R"("long")", "\x7F", "-64"},
      {R"("long")", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01", "-9223372036854775808"},
      {R"("boolean")", "\x01", "true"},
      {R"("float")", "\xCD\xCC\xCC\x3D", "0.1"},
      {R"("double")", "\0\0\0\0\0\0\xF0\xFF"s, R"("-Infinity")"},
      {R"("string")", "\x08\xC3\xA9\"\n", R"("é\"\n")"},
      {R"("bytes")", "\x04\xFF\0"s, R"("/wA=")"},
      {R"({"type":"map","values":"int"})", "\x02\x02k\x06\0"s, R"({"k":3})"},
      {R"(["null","float","int","long"])", "\x06\x80\x80\x80\x80\x10", "2147483648"},
      {R"(["float","double"])", "\x02\x9A\x99\x99\x99\x99\x99\xB9\x3F", "0.1"},
      {R"(["bytes","string"])", "\x02\x08word", R"("word")"},
      {logical("int", "date"), "\x01", R"("1969-12-31")"},
      {logical("long", "timestamp-millis"), "\x0A", "5"},
      {logical("long", "timestamp-micros"), "\xB7\x17", "-1.5"},
      {logical("long", "timestamp-nanos"), "\x02", "0.000001"},
      {logical("long", "unheard-of"), "\x02", "1"},
      {logical("bytes", "decimal", money), "\x04\0\x80"s, "1.28"},
      {logical("bytes", "decimal", money), "\x02\x80", "-1.28"},
      {logical("bytes", "decimal", money), "\x22\x01" + std::string(16, '\0'),
       "3402823669209384634633746074317682114.56"},
      {logical("fixed", "decimal", money + R"(,"name":"F","size":3)"), "\xFF\xFF\xFB", "-0.05"},
      {logical("fixed", "uuid", R"(,"name":"F","size":16)"), std::string(16, '\xAB'),
       R"("abababab-abab-abab-abab-abababababab")"}};
  for (const auto& [type, bytes, json] : rows) {
    EXPECT_EQ(read(avro(type), bytes), json) << type;
    EXPECT_EQ(write(avro(type), json), bytes) << type;
  }
  EXPECT_EQ(read(avro(R"({"type":"array","items":"int"})"), "\x01\x02\x02\x02\x04\0"s), "[1,2]");
  EXPECT_EQ(
      write(avro(logical("long", "timestamp-micros")), R"("1970-01-01T01:00:00.000002+01:00")"),
      "\x04");
}

const std::string avro_tree = R"({"type":"record","name":"Tree","namespace":"t","fields":[
  {"name":"id","type":"long"},
  {"name":"name","type":["null","string"],"default":null},
  {"name":"kind","type":{"type":"enum","name":"Kind","symbols":["A","B"]},"default":"B"},
  {"name":"ratio","type":"double","default":0.5},
  {"name":"list","type":{"type":"array","items":"t.Tree"},"default":[]},
  {"name":"by","type":{"type":"map","values":["boolean","Kind","bytes"]},"default":{}},
  {"name":"next","type":["null","Tree"],"default":null}]})";

const std::string avro_sample =
    R"({"id":-7,"name":"a name of over sixteen bytes, é","list":[{"id":1},{"id":2,"kind":"A"}],)"
    R"("by":{"x":true,"y":"A","z":"AAE="},"next":{"id":3,"name":"n","next":{"id":4}}})";

TEST(Avro, LibavroReadsWhatIsWrittenAndWritesTheSameBytes) {
  const std::string bytes = write(avro(avro_tree), avro_sample);
  avro_schema_t schema = nullptr;
  ASSERT_EQ(avro_schema_from_json_length(avro_tree.data(), avro_tree.size(), &schema), 0);
  avro_value_iface_t* type = avro_generic_class_from_schema(schema);
  avro_value_t value;
  avro_generic_value_new(type, &value);
  avro_reader_t reader = avro_reader_memory(bytes.data(), std::ssize(bytes));
  std::string again(bytes.size(), '?');
  avro_writer_t writer = avro_writer_memory(again.data(), std::ssize(again));
  EXPECT_EQ(avro_value_read(reader, &value), 0);
  EXPECT_EQ(avro_value_write(writer, &value), 0);
  EXPECT_EQ(again, bytes);
  avro_writer_free(writer);
  avro_reader_free(reader);
  avro_value_decref(&value);
  avro_value_iface_decref(type);
  avro_schema_decref(schema);
}

TEST(Avro, SaysWhereAValueDoesNotFit) {
  const std::vector<std::array<std::string, 3>> rows = {
      {avro_tree, "{}", R"("id": expected a whole number of 64 bits, not null)"},
      {avro_tree, R"({"id":1,"next":{"id":"2"}})", R"("next": "id": expected a whole number)"},
      {avro_tree, R"({"id":1,"nmae":"x"})", R"(no field "nmae")"},
      {avro_tree, R"({"id":1,"kind":"C"})", "enum"},
      {R"("int")", "2147483648", "32 bits"},
      {R"("float")", "1e39", "float"},
      {logical("bytes", "decimal", R"(,"precision":3,"scale":1)"), "0.25", "decimal"},
      {logical("bytes", "decimal", R"(,"precision":3,"scale":1)"), "100", "decimal"},
      {logical("int", "date"), R"("2023-02-29")", "date"}};
  for (const auto& row : rows)
    EXPECT_THAT([&] { write(avro(row[0]), row[1]); }, ThrowsMessage<Misfit>(HasSubstr(row[2])));
}

TEST(Avro, RefusesFaultyAndBoundlessBytes) {
  const std::string endless = R"({"type":"record","name":"R","fields":[{"name":"r","type":"R"}]})";
  const std::vector<std::array<std::string, 3>> rows = {
      {R"("string")", "\x01", "ends early"},
      {R"("string")", "\x02\xFF", "UTF-8"},
      {R"("int")", "\x02\x02", "bytes follow"},
      {R"(["null"])", "\x02", "index"},
      {R"({"type":"array","items":"null"})", "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F", "too much"},
      {endless, "", "nested"}};
  for (const auto& row : rows)
    EXPECT_THAT([&] { read(avro(row[0]), row[1]); }, ThrowsMessage<FormatError>(HasSubstr(row[2])));
}

TEST(Avro, FindsTypesInEarlierSchemasAndRefusesFaultyOnes) {
  const std::vector<std::string> texts = {R"({"type":"enum","name":"a.E","symbols":["X"]})",
                                          R"({"type":"array","items":"a.E"})"};
  EXPECT_EQ(read(parse_avro(texts), "\x02\0\0"s), R"(["X"])");
  for (const char* text : {"", "7", R"("E")", R"([["int"]])", R"({"type":"record","name":"R"})",
                           R"({"type":"fixed","name":"F","size":-1})"}) {
    EXPECT_THROW(avro(text), SchemaError) << text;
  }
}

const std::string proto_tree = R"(syntax = "proto3";
  import "google/protobuf/duration.proto"; import "google/protobuf/struct.proto";
  import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
  import "validate/validate.proto";
  message Tree {
    enum Kind { A = 0; B = 1; }
    int32 id = 1; optional string name = 2 [(validate.rules).string.min_len = 1]; Kind kind = 3;
    repeated Tree list = 4; map<sint32, string> by = 5; Tree next = 6;
    oneof pick { bytes raw = 7; float ratio = 8; }
    repeated sint64 steps = 9; uint64 big = 10; sfixed32 small = 11; bool on = 12;
    google.protobuf.Timestamp at = 20; google.protobuf.Duration took = 21;
    google.protobuf.Int32Value count = 22; google.protobuf.Struct any = 2000;
    message Leaf { string text = 1; }
  }
  message Other { int32 n = 1; })";

const std::string proto_sample =
    R"({"id":-1,"name":"","kind":"B","list":[{"id":2}],"by":{"-3":"é"},"next":{"next":{"id":5}},)"
    R"("ratio":0.1,"steps":[1,-1],"big":18446744073709551615,"small":-2,"on":true,"at":-0.5,)"
    R"("took":-1500,"count":0,"any":{"a":[null,1.5,"s",false,{}]}})";

/// libprotobuf's own dynamic messages.
class Reference {
 public:
  std::unique_ptr<pb::Message> make() {
    return std::unique_ptr<pb::Message>(
        factory_.GetPrototype(files_.main().message_type(0))->New());
  }

 private:
  schemas::protobuf::Files files_{proto_tree, {}};
  pb::DynamicMessageFactory factory_;
};

TEST(Protobuf, WritesTheBytesThatLibprotobufDoes) {
  Reference reference;
  const auto message = reference.make();
  ASSERT_TRUE(pb::TextFormat::ParseFromString(
      R"(id: -1 name: "" kind: B list {id: 2} by {key: -3 value: "é"} next {next {id: 5}} ratio: 0.1
         steps: [1, -1] big: 18446744073709551615 small: -2 on: true at {seconds: -1 nanos: 999500000}
         took {seconds: -1 nanos: -500000000} count {}
         any {fields {key: "a" value {list_value {values [{null_value: NULL_VALUE},
           {number_value: 1.5}, {string_value: "s"}, {bool_value: false}, {struct_value {}}]}}}})",
      message.get()));
  const auto schema = proto(proto_tree);
  EXPECT_EQ(write(schema, proto_sample), message->SerializeAsString());
  EXPECT_THAT(read(schema, message->SerializeAsString()),
              ::testing::EndsWith(proto_sample.substr(proto_sample.find(R"("ratio")"))));
}

TEST(Protobuf, ReadsDefaultsAndMergesAsTheFormatSays) {
  const auto schema = proto(proto_tree);
  EXPECT_EQ(read(schema, ""),
            R"({"id":0,"kind":"A","list":[],"by":{},"steps":[],"big":0,"small":0,"on":false})");
  const std::string merged =
      read(schema, write(schema, R"({"id":1,"next":{"id":2},"raw":"AA==","steps":[1]})") +
                       "\x48\x04" + "\xF8\x01\x01" +
                       write(schema, R"({"id":3,"kind":9,"next":{"kind":"B"},"ratio":0})"));
  EXPECT_THAT(merged, HasSubstr(R"({"id":3,"kind":9,)"));
  EXPECT_THAT(merged, HasSubstr(R"("next":{"id":2,"kind":"B",)"));
  EXPECT_THAT(merged, HasSubstr(R"(},"ratio":0.0,"steps":[1,2],)"));

  const auto old = proto("message M {optional int32 a = 1 [default = 4]; required int32 b = 2;}");
  EXPECT_EQ(read(old, ""), R"({"a":4})");
  EXPECT_THROW(write(old, "{}"), Misfit);
  EXPECT_THROW(write(schema, R"({"raw":"","ratio":1})"), Misfit);
  EXPECT_THROW(write(schema, R"({"big":-1})"), Misfit);
  EXPECT_THROW(write(schema, R"({"unknown":1})"), Misfit);
}

TEST(Protobuf, IndexesNameARecordsMessage) {
  const auto schema = proto(proto_tree, {.message = "Tree.Leaf", .indexed = true});
  EXPECT_EQ(write(schema, R"({"text":"x"})"), "\x04\0\0\x0A\x01x"s);
  EXPECT_EQ(read(schema, "\x04\0\0\x0A\x01x"s), R"({"text":"x"})");
  EXPECT_EQ(read(schema, "\x02\x02\x08\x07"), R"({"n":7})");
  EXPECT_THAT(read(schema, "\0\x08\x07"s), HasSubstr(R"("id":7)"));
  EXPECT_THROW(read(schema, "\x02\x04"), FormatError);
  EXPECT_THROW(read(schema, ""), FormatError);
}

TEST(Protobuf, TakesADescriptorInBase64AndRefusesFaultyFiles) {
  // message M { optional int32 n = 1; }
  EXPECT_EQ(read(proto("Ig4KAU0SCQoBbhgBIAEoBQ=="), "\x08\x07"), R"({"n":7})");
  std::string deep;
  for (int level = 0; level < 50'000; ++level) deep += "message M {";
  const std::vector<std::array<std::string, 2>> rows = {
      {"message M {\n int32 = 1; }", "line 2"},
      {R"(import "b.proto"; message M { optional B b = 1; })", "imported file missing"},
      {R"(syntax = "proto3";)", "no message"},
      {deep, "nested"}};
  for (const auto& row : rows)
    EXPECT_THAT([&] { proto(row[0]); }, ThrowsMessage<SchemaError>(HasSubstr(row[1])));
}

/// The slots as JSON, or nothing if the bytes are refused.
template <class Fill>
std::optional<std::string> slots_of(const FieldTable& table, Fill fill) try {
  Arena arena;
  std::vector<Value> slots(table.size());
  fill(slots.data(), arena);
  std::string all;
  for (const Value slot : slots) all += json_of(slot) + ' ';
  return all;
} catch (const FormatError&) {
  return std::nullopt;
}

/// Damages a record, and expects any choice of fields to read as they do from its whole JSON.
/// Returns the records that were accepted.
std::vector<std::string> expect_slots_agree(const SchemaPtr& schema, const std::string& sample) {
  const std::vector<FieldPath> paths = {
      {"id"},      {"name"},         {"kind"},    {"ratio"},         {"absent"},
      {"id", "x"}, {"next"},         {"by", "y"}, {"next", "name"},  {"next", "next", "id"},
      {"at"},      {"any", "a", 1U}, {"list"},    {"list", 0U, "id"}};
  std::mt19937_64 random(testing::test_seed());
  std::vector<std::string> accepted;
  const std::string sound = write(schema, sample);
  for (int round = 0; round < 4000; ++round) {
    std::string bytes = sound;
    for (auto edits = random() % 3; edits > 0; --edits) {
      bytes.replace(random() % bytes.size(), random() % 2, random() % 2,
                    static_cast<char>(random() % (random() % 2 == 0 ? 16 : 256)));
    }
    FieldTable table;
    for (const FieldPath& path : paths) {
      if (random() % 3 == 0) table.slot(path);
    }
    const auto direct = slots_of(
        table, [&](Value* slots, Arena& arena) { schema->bind(table)->fill(bytes, slots, arena); });
    const auto by_json = slots_of(table, [&](Value* slots, Arena& arena) {
      Value root;
      EXPECT_FALSE(JsonReader(table).read(schema->read(bytes, arena).text(), slots, root, arena));
    });
    EXPECT_EQ(direct, by_json) << ::testing::PrintToString(bytes);
    if (direct) accepted.push_back(bytes);
  }
  EXPECT_THAT(accepted.size(), ::testing::AllOf(::testing::Gt(1500), ::testing::Lt(3900)));
  return accepted;
}

TEST(Avro, SlotsAgreeWithTheJsonWhateverTheDamage) {
  expect_slots_agree(avro(avro_tree), avro_sample);
}

TEST(Protobuf, SlotsAgreeWithTheJsonAndWithLibprotobufWhateverTheDamage) {
  const auto schema = proto(proto_tree);
  Reference reference;
  const pb::LogSilencer quiet;
  for (const std::string& bytes : expect_slots_agree(schema, proto_sample)) {
    const auto message = reference.make();
    if (!message->ParseFromString(bytes)) continue;
    // Written anew by libprotobuf, each field stands once. Maps have no order.
    const auto plain = [&](const std::string& record) {
      FieldTable table;
      for (const char* name : {"id", "name", "kind", "raw", "ratio", "steps", "big", "small", "at"})
        table.slot({name});
      return slots_of(table, [&](Value* slots, Arena& arena) {
        schema->bind(table)->fill(record, slots, arena);
      });
    };
    message->DiscardUnknownFields();
    EXPECT_EQ(plain(bytes), plain(message->SerializeAsString())) << ::testing::PrintToString(bytes);
  }
}

}  // namespace
}  // namespace weir
