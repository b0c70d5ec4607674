#include <random>

#include <gmock/gmock.h>

#include "config/cel/compiler.hpp"
#include "config/condition.hpp"
#include "messages/headers.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "tests/support/seed.hpp"

namespace weir::config {
namespace {

using ::testing::HasSubstr;
using Table = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view payload = R"({"n": 7, "price": 1.50, "big": 9007199254740993,
  "huge": 18446744073709551616, "s": "héllo", "nil": null, "yes": true, "a-b": 1, "meta": 2,
  "list": [1, "two", {"x": 3}], "user": {"id": 5, "a.b": 6}, "which": "id"})";

std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

class Expressions : public ::testing::Test {
 protected:
  /// The value as JSON, or "error: " and its message.
  std::string evaluate(std::string_view source, std::string_view json = payload) {
    FieldTable table;
    std::vector<std::string> meta_names;
    const Expression expression = compile(parse_expression(source), table, meta_names);
    Arena arena;
    std::vector<Value> slots(table.size());
    Value root;
    EXPECT_FALSE(JsonReader(table).read(json, slots.data(), root, arena));
    const Value value =
        expression.evaluate({.record = &record_, .fields = slots.data(), .meta = meta_}, arena);
    if (value.is(Kind::error)) return "error: " + std::string(value.text());
    std::string result;
    EXPECT_TRUE(append_json(result, value)) << source;
    return result;
  }

  void expect_values(const Table& table) {
    for (const auto& [source, value] : table) EXPECT_EQ(evaluate(source), value) << source;
  }

  void expect_all(const std::string& value, const std::vector<std::string>& sources) {
    for (const std::string& source : sources) EXPECT_EQ(evaluate(source), value) << source;
  }

  std::string refusal(std::string_view source) {
    try {
      return "accepted as " + evaluate(source);
    } catch (const ExpressionError& error) {
      return error.what();
    }
  }

  Range range_{.input = {.topic = "clicks", .partition = 3}};
  Record record_{.range = &range_, .offset = 42};
  const Value* meta_ = nullptr;
};

TEST_F(Expressions, PathsReachIntoThePayload) {
  expect_values({{"price", "1.50"},
                 {"user.id", "5"},
                 {"user['a.b']", "6"},
                 {"list[2].x", "3"},
                 {"event['a-b']", "1"},
                 {"event.meta", "2"},
                 {"user[which]", "5"},
                 {"event['us' + 'er'].id", "5"},
                 {"list[n - 6]", R"("two")"}});
  expect_all("null", {"gone", "gone.a[0]", "n.a", "list[3]", "list[-1]", "list[n]", "user[nil]"});
}

TEST_F(Expressions, HasTellsMissingFromNull) {
  expect_all("true",
             {"has(nil)", "has(user.id)", "has(user[which])", "gone == null", "nil == gone"});
  expect_all("false", {"has(gone)", "has(user.gone)", "has(list[n])", "has(meta.m)"});
}

TEST_F(Expressions, EqualityIsByTypeAndExactValue) {
  expect_all("true",
             {"n == 7.0", "price == 1.5", "big == 9007199254740993", "big != 9007199254740992",
              "huge > 18446744073709551615", "n != '7'", "'héllo' == s", "yes != 1",
              "user == {'a.b': 6.0, 'id': 5}", "[1, 2] != [2, 1]", "[] != {}", "nil != false"});
}

TEST_F(Expressions, OrderingWithNullIsFalseAndAcrossTypesAnError) {
  expect_all("true", {"n < 8", "n <= 7", "n >= 7", "n > 6.5", "'a' < 'b'", "false < true"});
  expect_all("false", {"n < 7", "n > 7", "n >= 8", "n <= 6", "gone < 1", "1 >= nil", "nil <= nil"});
  EXPECT_EQ(evaluate("s < 1"), "error: < cannot take string and number");
}

TEST_F(Expressions, InSearchesListsAndNames) {
  expect_all("true", {"s in ['a', 'héllo']", "n in ['a', 7.0]", "gone in [null]", "'two' in list",
                      "'id' in user", "7 in [n]", "'i' in ['a','b','c','d','e','f','g','h','i']"});
  expect_all("false", {"n in ['7']", "gone in ['a']", "n in []", "5 in user", "n in gone",
                       "s in ['a','b','c','d','e','f','g','h','i']"});
  EXPECT_EQ(evaluate("'l' in s"), "error: in cannot take string and string");
}

TEST_F(Expressions, LogicTakesNullAsFalseAndAbsorbsErrors) {
  expect_all("true", {"!gone", "1 / 0 > 0 || yes", "yes || s", "yes || false && false"});
  expect_all("false", {"gone || nil", "yes && gone", "1 / 0 > 0 && false", "false && s"});
  expect_all("error: division by zero", {"1 / 0 > 0 && yes", "!(1 / 0)", "1 / 0 != 1", "[1 / 0]"});
  expect_all("error: a condition must be a bool, not string", {"!s", "s && yes", "s ? 1 : 2"});
  expect_values({{"gone ? 1 / 0 : 2", "2"}, {"n < 0 ? 1 : n < 9 ? 2 : 3", "2"}});
  EXPECT_EQ(truth(Value{}), false);
  EXPECT_EQ(truth(Value::integer(1)), std::nullopt);
}

TEST_F(Expressions, ArithmeticKeepsIntegersExact) {
  expect_values({{"1 + n * 2 - 3", "12"},
                 {"n-1", "6"},
                 {"n-size(s)", "2"},
                 {"-n / 2", "-3"},
                 {"-n % 4", "-3"},
                 {"n / 2.0", "3.5"},
                 {"price * 2", "3.0"},
                 {"1e2 + .5", "100.5"},
                 {"big + 2", "9007199254740995"},
                 {"-9223372036854775808 % -1", "0"},
                 {"s + '\"'", R"("héllo\"")"},
                 {"s + 1", "error: + cannot take string and number"},
                 {"-s", "error: - cannot take string"},
                 {"1e308 * 10", "error: the number is not finite"}});
  expect_all("null", {"gone + 1", "s + nil", "-gone"});
  expect_all("error: division by zero", {"n / 0", "n % 0", "price / 0"});
  expect_all("error: integer overflow: the number does not fit in 64 bits",
             {"9223372036854775807 + 1", "big * big", "-9223372036854775808 / -1",
              "-(-9223372036854775808)", "huge + 0"});
}

TEST_F(Expressions, StringFunctionsCountCodePoints) {
  expect_values({{"size(s)", "5"},
                 {"s.substring(1, 3)", R"("él")"},
                 {"s.substring(5)", R"("")"},
                 {"s.indexOf('l')", "2"},
                 {"s.indexOf('l', 3)", "3"},
                 {"s.indexOf('z')", "-1"},
                 {"s.upperAscii()", R"("HéLLO")"},
                 {"' A\\t'.trim().lowerAscii()", R"("a")"},
                 {"s.replace('l', '\"')", R"("hé\"\"o")"},
                 {"'éa'.replace('', '-')", R"("-é-a-")"},
                 {"'a,,b,'.split(',')", R"(["a","","b",""])"},
                 {"s.split('')[1]", R"("é")"},
                 {"'\\u00e9\\U0001F600'", R"("é😀")"},
                 {"n.trim()", "error: trim cannot take number"}});
  expect_all("true", {"s.startsWith('hé')", "s.endsWith('lo')", "s.contains('ll')",
                      "s.matches('^h.l')", R"('a1'.matches(r'\d'))", "!s.matches('^l')"});
  expect_all("null", {"gone.trim()", "s.contains(nil)", "nil.matches('a')", "size(gone)"});
  expect_all("error: substring: an index is out of range for a string of size 5",
             {"s.substring(6)", "s.substring(-1)", "s.substring(3, 2)", "s.substring(0, 6)"});
}

TEST_F(Expressions, ConversionsAndExtremes) {
  expect_values({{"int('12')", "12"},
                 {"int(-price)", "-1"},
                 {"int(0.9)", "0"},
                 {"int(9007199254740993.5)", "9007199254740993"},
                 {"int('1.5')", R"(error: cannot convert "1.5" to a 64-bit integer)"},
                 {"int(1e19)", R"(error: cannot convert "1e19" to a 64-bit integer)"},
                 {"double('+2.5')", "2.5"},
                 {"double('nan')", R"(error: cannot convert "nan" to a number)"},
                 {"string(price) + string(yes)", R"("1.50true")"},
                 {"list.size() + size(user)", "5"},
                 {"min(n, price, 3)", "1.50"},
                 {"max([1, n, 3])", "7"},
                 {"max(n, gone)", "null"},
                 {"min(n, s)", "error: min cannot take number and string"}});
}

TEST_F(Expressions, HashesAndJsonText) {
  expect_values(
      {{"sha256('abc')", R"("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")"},
       {"sha256(nil)", "null"},
       {"sha256(n)", "error: sha256 cannot take number"},
       {"toJson([s, price])", R"("[\"héllo\",1.50]")"},
       {"toJson('a')", R"("\"a\"")"},
       {R"(parseJson(' {"a": [1.10, "\\u0041"]} ').a)", R"([1.10,"\u0041"])"},
       {"parseJson(toJson(user)) == user", "true"}});
  EXPECT_THAT(evaluate("parseJson('[NaN]')"), HasSubstr(R"(Invalid value. Found "NaN]")"));
  EXPECT_THAT(evaluate("parseJson('{')"), HasSubstr("error: not JSON at byte 1"));
}

TEST_F(Expressions, TimesAreEpochMilliseconds) {
  expect_values({{"timestamp('2024-01-01T01:00:00.5+01:00')", "1704067200500"},
                 {"timestamp('12') + timestamp(1.9) + duration('1h30m')", "5400013"},
                 {"formatTime(-1)", R"("1969-12-31T23:59:59.999Z")"},
                 {"formatTime('2024-07-01', '%d/%m %H:%M', 'Europe/Paris')", R"("01/07 02:00")"},
                 {"parseTime('01/01/2024 01', '%d/%m/%Y %H', 'Europe/Paris')", "1704067200000"}});
  for (const auto* source :
       {"timestamp(1704067200000000)", "timestamp(yes)", "duration('1')",
        "parseTime('31/02', '%d/%m')", "parseTime('9000000000000000000', '%s')"})
    EXPECT_THAT(evaluate(source), HasSubstr("error: cannot convert")) << source;
  for (const auto* zone : {"s", "'Europe/Parus'", "'../zoneinfo/UTC'", "'localtime'"})
    EXPECT_THROW(evaluate(std::string("formatTime(0, '%H', ") + zone + ")"), ExpressionError);
}

TEST_F(Expressions, ReadTheRecordAndMeta) {
  expect_all("null",
             {"kafka.key", "kafka.value", "kafka.timestamp", "kafka.headers['h']", "meta.m"});
  EXPECT_EQ(evaluate("kafka.tombstone"), "true");

  std::string headers;
  append_header(headers, "h", "first");
  append_header(headers, "h", "last");
  append_header(headers, "none", {});
  record_ = {&range_, 42, 0, 1000, "", "v\xFF", headers};
  const Value attached = Value::object(R"({"a": 1})");
  meta_ = &attached;
  expect_values(
      {{"[kafka.key, kafka.topic, kafka.partition, kafka.offset, kafka.timestamp, kafka.tombstone]",
        R"(["","clicks",3,42,1000,false])"},
       {"kafka.headers['h']", R"("last")"},
       {"[kafka.headers.none, has(kafka.headers.none), has(kafka.headers.x)]", "[null,true,false]"},
       {"[kafka.value]", "error: a list or object cannot hold a string that is not UTF-8"},
       {"meta.m.a", "1"}});
}

TEST_F(Expressions, ComputedValuesAreBounded) {
  const auto nested = [](size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  EXPECT_EQ(evaluate("[event]", nested(max_json_depth - 1)), nested(max_json_depth));
  EXPECT_THAT(evaluate("[event]", nested(max_json_depth)), HasSubstr("nested more than 128"));
  const std::string text = '"' + repeated("a", 5000) + '"';
  EXPECT_EQ(evaluate("event.replace('a', event)", text), "error: the result is larger than 16 MiB");
}

TEST_F(Expressions, LongOperandsAreSearchedInOnePass) {
  const std::string text = R"({"a":")" + std::string(4'000'000, 'x') + R"(yz","b":")" +
                           std::string(2'000'000, 'x') + R"(y"})";
  EXPECT_EQ(evaluate("[a.contains(b), b.contains(a), a.indexOf(b, 1), a.split(b)[1]]", text),
            R"([true,false,2000000,"z"])");
  const std::string lists = R"({"a":[)" + repeated("1,", 50'000) + R"(2],"b":[)" +
                            repeated("[],", 50'000) + "[" + repeated("1.0,", 50'000) + "2]]}";
  EXPECT_EQ(evaluate("[a in b, b in a]", lists), "[true,false]");
}

TEST_F(Expressions, MistakesAreNamed) {
  const Table table = {{"a = 1", "compare with =="},
                       {"a AND b", "write &&"},
                       {"user-id", R"(event["user-id"])"},
                       {"@type", R"(event["name"])"},
                       {"a ==", "expected a value at the end"},
                       {"(a", "expected \")\""},
                       {"'a", "no closing quote"},
                       {"'\\d'", "raw string"},
                       {"'\\ud800'", "code point"},
                       {"007", "a number like"},
                       {"1e999", "smaller number"},
                       {"0e999", "smaller number"},
                       {"s.startWith('a')", R"(did you mean "startsWith"?)"},
                       {"kafka.ofset", R"(did you mean "offset"?)"},
                       {"kafka.headers", "name a header"},
                       {"meta", "event.meta"},
                       {"size()", "takes 1 argument"},
                       {"has(1)", "has takes a field"},
                       {"s.matches(s)", "pattern in quotes"},
                       {"s.matches('(')", "missing )"},
                       {"{a: 1}", "needs quotes"},
                       {"{'a': 1, 'a': 2}", "repeats the name"},
                       {repeated(" ", 70'000), "longer than 64 KiB"}};
  for (const auto& [source, hint] : table) EXPECT_THAT(refusal(source), HasSubstr(hint));
}

TEST_F(Expressions, DepthIsBoundedButChainsOfConditionsAreNot) {
  for (const auto* piece : {"(", "[", "!", "-", "1+", "a.", "a[", "f(", "a?b:", "a.f()."}) {
    EXPECT_THAT(refusal(repeated(piece, 9000) + "a"), HasSubstr("more than 64 levels")) << piece;
  }
  EXPECT_EQ(evaluate(repeated("n == 1 || ", 1000) + "yes"), "true");
}

TEST_F(Expressions, SpellingDoesNotChangeTheNormalForm) {
  const Table table = {{" event [ 'a' ] . b[0]=='x'", R"(a.b[0] == "x")"},
                       {"((a))+b*- 1", "a + (b * -1)"},
                       {"event.meta['a-b']", R"(event.meta["a-b"])"},
                       {"a?{'k':[1,]}:!b", R"(a ? {"k": [1]} : (!b))"},
                       {"kafka.headers.h.size()", R"(size(kafka.headers["h"]))"}};
  for (const auto& [source, normal] : table)
    EXPECT_EQ(normal_form(parse_expression(source)), normal);
}

std::string random_expression(std::mt19937_64& random, int depth) {
  static const std::vector<std::string> leaves = {
      "n", "price", "huge", "s",   "nil", "gone",  "yes",  "list",      "user",
      "0", "-1",    "2",    "0.5", "''",  "'\"l'", "1e20", "kafka.key", "-9223372036854775808"};
  static const std::vector<std::string> forms = {"(_)",
                                                 "!_",
                                                 "-_",
                                                 "_ + _",
                                                 "_ - _",
                                                 "_ * _",
                                                 "_ / _",
                                                 "_ % _",
                                                 "_ == _",
                                                 "_ < _",
                                                 "_ in _",
                                                 "_ && _",
                                                 "_ || _",
                                                 "(_ ? _ : _)",
                                                 "[_, _]",
                                                 "{'k': _}",
                                                 "(_)[_]",
                                                 "size(_)",
                                                 "min(_, _)",
                                                 "max(_)",
                                                 "int(_)",
                                                 "double(_)",
                                                 "string(_)",
                                                 "split(_, _)",
                                                 "replace(_, _, _)",
                                                 "trim(_)",
                                                 "upperAscii(_)",
                                                 "indexOf(_, _, _)",
                                                 "substring(_, _)"};
  if (depth == 0 || random() % 4 == 0) return leaves[random() % leaves.size()];
  std::string text;
  for (const char c : forms[random() % forms.size()]) {
    text += c == '_' ? random_expression(random, depth - 1) : std::string(1, c);
  }
  return text;
}

TEST_F(Expressions, TheNormalFormMeansWhatItsSourceDoes) {
  std::mt19937_64 random(testing::test_seed());
  for (int i = 0; i < 5000; ++i) {
    const std::string source = random_expression(random, 3);
    const std::string normal = normal_form(parse_expression(source));
    ASSERT_EQ(normal_form(parse_expression(normal)), normal) << source;
    ASSERT_EQ(evaluate(normal), evaluate(source)) << source;
  }
}

}  // namespace
}  // namespace weir::config
