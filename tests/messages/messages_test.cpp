#include <cmath>

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "actors/api/varint.hpp"
#include "messages/headers.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/key.hpp"
#include "messages/number.hpp"
#include "messages/plain_text.hpp"

namespace weir {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

/// A JSON text, read for the fields a, b.c and b.d[1].
struct Parsed {
  explicit Parsed(std::string_view json) {
    FieldTable table;
    for (const FieldPath& path : {FieldPath{"a"}, {"b"s, "c"s}, {"b"s, "d"s, size_t{1}}})
      table.slot(path);
    if (const auto refusal = JsonReader(table).read(arena.copy(json), slots.data(), root, arena))
      reason = refusal->reason;
  }

  Arena arena;
  std::array<Value, 3> slots;
  Value root;
  std::string reason;
};

std::string key_of(std::initializer_list<std::string_view> parts) {
  std::string key;
  for (const std::string_view part : parts) {
    Parsed parsed(part);
    append_key_part(key, parsed.root, parsed.arena);
  }
  return key;
}

std::string hex(std::string_view bytes) {
  const std::vector<uint8_t> numbers(bytes.begin(), bytes.end());
  return fmt::format("{:02x}", fmt::join(numbers, ""));
}

// --- Keys. These vectors decide where stored state lives, so none may ever change. ---

TEST(Key, EncodingIsPinned) {
  EXPECT_EQ(hex(key_of({R"("ab")"})), "73000000026162");
  EXPECT_EQ(hex(key_of({R"("")"})), "7300000000");
  EXPECT_EQ(hex(key_of({"258", "-1"})), "69000000000000010269ffffffffffffffff");
  EXPECT_EQ(hex(key_of({"12.5"})), "2b000000000000000200000003313235");
  EXPECT_EQ(hex(key_of({"-0.05"})), "2dffffffffffffffff0000000135");
  EXPECT_EQ(hex(key_of({"true", "false", "null"})), "74666e");
  EXPECT_EQ(hex(key_of({R"({"b":[true],"a":null})"})),
            "6f0000000200000001616e0000000162610000000174");
}

TEST(Key, HashesArePinned) {
  struct Vector {
    std::string json;
    ShardId of_16;
    ShardId of_1000;
    Fingerprint with_seed_7;
  };
  const Vector vectors[] = {
      {R"("user-1")", 13, 165, {0xb7a9f3fec994c574, 0x1671161e6b669d02}},
      {"42", 14, 606, {0x70814145ab5ef366, 0xf3088bb5a059a4b3}},
      {'"' + std::string(300, 'x') + '"', 6, 358, {0xc65ab830e3960fc3, 0x5cc7e2a377432b63}}};
  for (const Vector& vector : vectors) {
    const std::string key = key_of({vector.json});
    EXPECT_EQ(shard_of_key(key, 16), vector.of_16);
    EXPECT_EQ(shard_of_key(key, 1000), vector.of_1000);
    EXPECT_EQ(fingerprint(key, 7), vector.with_seed_7);
  }
  EXPECT_EQ(home_shard({"click-topic", 0}, 16), 6);
  EXPECT_EQ(home_shard({"click-topic", 17}, 16), 7);
  EXPECT_EQ(home_shard({.topic = "click-topic", .file = "in.jsonl"}, 16), 7);
}

TEST(Key, EqualValuesAndOnlyThoseShareAnEncoding) {
  EXPECT_EQ(key_of({"100"}), key_of({"1.00e2"}));
  EXPECT_EQ(key_of({"0"}), key_of({"-0.0"}));
  EXPECT_EQ(key_of({R"({"a":0,"b":2,"a":1})"}), key_of({R"({ "b": 2.0, "\u0061": 1 })"}));
  EXPECT_NE(key_of({"1"}), key_of({R"("1")"}));
  EXPECT_NE(key_of({"[1,2]"}), key_of({"1", "2"}));
  EXPECT_NE(key_of({"18446744073709551616"}), key_of({"18446744073709551617"}));

  Arena arena;
  std::string computed;
  append_key_part(computed, Value::real(0.1), arena);
  EXPECT_EQ(computed, key_of({"0.10"}));
}

TEST(Key, ReadsBackAsJsonAndAsARecordKey) {
  EXPECT_EQ(key_json(key_of({R"("a\"b")"})), R"("a\"b")");
  EXPECT_EQ(key_json(key_of({"1.0", "-2.50", "true", R"({"b":[null,{}],"a":"x"})"})),
            R"([1,-2.5,true,{"a":"x","b":[null,{}]}])");
  Arena arena;
  EXPECT_EQ(key_bytes(key_of({R"("a\"b")"}), arena), "a\"b");
  EXPECT_EQ(key_bytes(key_of({R"("a")", "1"}), arena), R"(["a",1])");

  std::string binary;
  append_key_part(binary, Value::string("\xFF"), arena);
  EXPECT_EQ(key_json(binary), std::nullopt);
  EXPECT_EQ(key_bytes(binary, arena), "\xFF");
}

// --- Numbers ---

TEST(Number, AnIntegerIsExactOrNothing) {
  for (const char* text : {"123", "+0123", "123.000", "1.23e2", "12300E-2"})
    EXPECT_EQ(exact_integer(text), 123) << text;
  EXPECT_EQ(exact_integer("-9.223372036854775808e18"), INT64_MIN);
  const std::string digits = "9081726354192837465";
  for (size_t size = 1; size <= digits.size(); ++size) {
    const std::string text = digits.substr(0, size);
    EXPECT_EQ(exact_integer(text), std::stoll(text));
    for (const char wrong : {'/', ':', '?', ' ', 'p', '\0', '\xb5', '\xfa', '\xff'}) {
      for (size_t at = 0; at < size; ++at)
        EXPECT_EQ(exact_integer(std::string(text).replace(at, 1, 1, wrong)), std::nullopt);
    }
  }
  EXPECT_EQ(exact_integer("0e99999999999999"), 0);
  for (const char* text : {"", "-", ".", "1e", "123.9", "1 ", "0x1", "9223372036854775808", "1e19",
                           "1e99999999999999", "1e-99999999999999"})
    EXPECT_EQ(exact_integer(text), std::nullopt) << text;
  EXPECT_EQ(exact_integer(Value::real(-0x1p63)), INT64_MIN);
  EXPECT_EQ(exact_integer(Value::real(0x1p63)), std::nullopt);
}

TEST(Number, ComparesExactlyWhateverItsForm) {
  const Value rising[] = {Value::number("-1e400"),
                          Value::integer(INT64_MIN),
                          Value::real(-0.5),
                          Value::integer(0),
                          Value::number("1e-400"),
                          Value::real(0.1),
                          Value::number("0.10000000000000000001"),
                          Value::real(0x1p53),
                          Value::integer((int64_t{1} << 53) + 1),
                          Value::integer(INT64_MAX),
                          Value::number("9223372036854775808"),
                          Value::number("1e400"),
                          Value::number("2e400")};
  for (size_t a = 0; a < std::size(rising); ++a) {
    for (size_t b = 0; b < std::size(rising); ++b)
      EXPECT_TRUE(compare_numbers(rising[a], rising[b]) == (a <=> b)) << a << " and " << b;
  }
  EXPECT_EQ(to_real(rising[0]), -HUGE_VAL);
}

TEST(Number, ADecimalWritesJsonThatReadsBackTheSame) {
  EXPECT_EQ(Decimal::parse("-00.0120")->text(), "-0.012");
  EXPECT_EQ(Decimal::parse("1.2e3")->text(), "1200");
  for (int exponent = -40; exponent <= 40; ++exponent) {
    const auto decimal = Decimal::parse(fmt::format("-1.025e{}", exponent));
    EXPECT_EQ(Parsed(decimal->text()).reason, "");
    EXPECT_TRUE(Decimal::parse(decimal->text()) == decimal) << decimal->text();
  }
}

TEST(Number, AVarintOfAnySizeIsReadBackWhateverFollows) {
  for (unsigned shift = 0; shift < 64; ++shift) {
    for (const uint64_t pattern : {uint64_t{1} << 63U, 0xD6E8FEB86659FD93, UINT64_MAX}) {
      const int64_t value = from_zigzag(pattern >> shift);
      for (const std::string& rest : {std::string(), std::string(9, '\xff'), std::string(9, 1)}) {
        std::string bytes;
        put_varints(bytes, value);
        ByteReader in(bytes += rest);
        EXPECT_EQ(get_varint(in), value);
        EXPECT_EQ(in.left(), rest.size());
      }
    }
  }
}

// --- JSON ---

/// Calls `check` with plain text to put before and after something, to reach every place in and
/// across the reader's 16-byte blocks.
void at_every_place(const std::function<void(const std::string&, const std::string&)>& check) {
  for (size_t before = 0; before <= 34; ++before) {
    for (const size_t after : {0, 1, 15, 16, 17, 40})
      check(std::string(before, 'x'), std::string(after, 'y'));
  }
}

TEST(JsonReader, PicksFieldsAtAnyDepth) {
  const Parsed parsed(
      "\xEF\xBB\xBF"
      R"({"x":{"a":0},"a":1.50,"b":{"d":[[5,6],{"e": 1}]}})");
  EXPECT_EQ(parsed.slots[0].text(), "1.50");
  EXPECT_EQ(parsed.slots[1].kind(), Kind::missing);
  EXPECT_EQ(parsed.slots[2].text(), R"({"e": 1})");
}

TEST(FieldTable, FindsEachOfManyFields) {
  FieldTable table;
  table.slot({size_t{0}});
  const auto name = [](Slot slot) { return std::to_string(slot * 7 % 500); };
  for (Slot slot = 1; slot < 500; ++slot) ASSERT_EQ(table.slot({name(slot)}), slot);
  for (Slot slot = 1; slot < 500; ++slot) EXPECT_EQ(table.root().member(name(slot))->slot, slot);
  for (const auto* absent : {"", "0", "500", "9999"})
    EXPECT_EQ(table.root().member(absent), nullptr);
}

TEST(FieldTable, TellsNamesOfEveryLengthApart) {
  FieldTable table;
  for (size_t size = 40; size-- > 0;) table.slot({std::string(size, 'a')});
  for (size_t size = 0; size < 40; ++size) {
    EXPECT_EQ(table.root().member(std::string(size, 'a'))->slot, 39 - size);
    EXPECT_EQ(table.root().member(std::string(size, 'a') + 'b'), nullptr);
  }
}

TEST(JsonReader, RefusesEveryBareControlCharacterInAString) {
  at_every_place([](const std::string& before, const std::string& after) {
    for (char control = 0; control < ' '; ++control) {
      ASSERT_EQ(Parsed(fmt::format(R"({{"a":"{}{}{}"}})", before, control, after)).reason,
                "invalid-json");
    }
  });
}

TEST(JsonReader, ReadsEscapesAtEveryPlace) {
  const std::pair<const char*, std::string> escapes[] = {
      {R"(\")", "\""},      {R"(\\)", "\\"},    {R"(\/\b\f\n\r\t)", "/\b\f\n\r\t"},
      {R"(\u0000)", "\0"s}, {R"(\u20aC)", "€"}, {R"(\ud83d\ude00)", "😀"},
      {"é\x7F", "é\x7F"}};
  at_every_place([&](const std::string& before, const std::string& after) {
    for (const auto& [escape, meaning] : escapes) {
      const Parsed parsed(
          fmt::format(R"({{"a":"{0}{1}{2}{1}","b":{{"c":"{2}"}}}})", before, escape, after));
      ASSERT_EQ(parsed.slots[0].text(), fmt::format("{0}{1}{2}{1}", before, meaning, after));
      ASSERT_EQ(parsed.slots[1].text(), after);
    }
  });
}

TEST(JsonReader, RefusesWhatIsNotJson) {
  for (const std::string& text :
       {""s, "{"s, R"({"a":"x)"s, R"({"a":1,})"s, R"({"a":01})"s, R"({"a":NaN})"s, "{'a':1}"s,
        "{} {}"s, "{}\0"s, "{}\0{}"s, R"({"a":"\x"})"s, R"({"a":"\ud800"})"s, R"({"a":"\udc00"})"s,
        R"({"a":"\ud800\u0041"})"s, R"({"\udc00":1})"s, R"({"unread":"\udfff"})"s}) {
    EXPECT_EQ(Parsed(text).reason, "invalid-json") << text;
  }
  for (const char* bytes : {"\xFF", "\xC0\x80", "\xED\xA0\x80", "\xE2\x82"})
    EXPECT_EQ(Parsed(fmt::format(R"({{"a":"{}"}})", bytes)).reason, "invalid-utf8");
}

TEST(JsonReader, LimitsDepth) {
  const auto nested = [](size_t depth) { return std::string(depth, '[').append(depth, ']'); };
  EXPECT_EQ(Parsed(nested(max_json_depth)).reason, "");
  EXPECT_EQ(Parsed(nested(max_json_depth + 1)).reason, "too-deep");
  EXPECT_EQ(Parsed(nested(1'000'000)).reason, "too-deep");
}

TEST(JsonReader, TheLastOfARepeatedNameWinsWhole) {
  Parsed parsed(R"({"a":1,"b":{"c":1},"\u0061":2,"b":{"d":[0,3]}})");
  EXPECT_EQ(parsed.slots[0].text(), "2");
  EXPECT_EQ(parsed.slots[1].kind(), Kind::missing);
  EXPECT_EQ(parsed.slots[2].text(), "3");

  std::vector<std::string> members;
  for (const auto& [name, value] : json_members(parsed.root, parsed.arena))
    members.push_back(fmt::format("{}={}", name, value.text()));
  EXPECT_THAT(members, ElementsAre("a=2", R"(b={"d":[0,3]})"));
}

TEST(JsonWriter, EveryAsciiCharacterReadsBackAndWhatJsonCannotHoldIsRefused) {
  for (int code = 0; code < 128; ++code) {
    const std::string text = fmt::format("a{}é", static_cast<char>(code));
    std::string json;
    append_json_string(json, text);
    EXPECT_EQ(Parsed(json).root.text(), text);
  }
  std::string json;
  EXPECT_FALSE(append_json(json, Value::string("\xFF")));
  EXPECT_FALSE(append_json(json, Value::real(HUGE_VAL)));
}

// --- Text and headers ---

TEST(Text, SameTextSeesEveryByteOfEverySize) {
  for (size_t size = 0; size <= 70; ++size) {
    const std::string text(size, 'a');
    EXPECT_TRUE(same_text(text, std::string(size, 'a')));
    EXPECT_FALSE(same_text(text, text + 'a'));
    for (size_t at = 0; at < size; ++at)
      EXPECT_FALSE(same_text(text, std::string(text).replace(at, 1, "b"))) << at << " of " << size;
  }
}

TEST(Text, IsPlainAsciiSeesEveryByteOfEverySize) {
  for (size_t size = 0; size < 40; ++size) {
    EXPECT_TRUE(is_plain_ascii(std::string(size, ' ')));
    for (size_t at = 0; at < size; ++at) {
      for (const char special : {'\x1F', '"', '\\', '\x80'})
        EXPECT_FALSE(is_plain_ascii(std::string(size, 'a').replace(at, 1, 1, special)));
    }
  }
}

TEST(Text, CopyTextWritesItsBytesAndNoOthers) {
  for (std::string text; text.size() <= 70; text += static_cast<char>('0' + text.size())) {
    std::string buffer(text.size() + 2, '#');
    EXPECT_EQ(copy_text(&buffer[1], text), &buffer.back());
    EXPECT_EQ(buffer, '#' + text + '#');
  }
}

TEST(Headers, KeepOrderRepeatsAndNulls) {
  std::string packed;
  append_header(packed, "b", "1");
  append_header(packed, "null", {});
  append_header(packed, "", "");
  append_header(packed, "b", "2");
  std::vector<std::string> seen;
  for_each_header(packed, [&](std::string_view name, std::string_view value) {
    seen.push_back(fmt::format("{}={}", name, is_null(value) ? "NULL" : value));
  });
  EXPECT_THAT(seen, ElementsAre("b=1", "null=NULL", "=", "b=2"));
  EXPECT_EQ(find_header(packed, "b"), "2");
  EXPECT_EQ(find_header(packed, "B"), std::nullopt);
  packed.pop_back();
  EXPECT_THROW(find_header(packed, "b"), FormatError);
}

}  // namespace
}  // namespace weir
