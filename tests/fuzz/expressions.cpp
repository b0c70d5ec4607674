// An expression, a line break, and the event that it is evaluated on.

#include <cmath>

#include "config/cel/compiler.hpp"
#include "messages/headers.hpp"
#include "messages/key.hpp"
#include "tests/fuzz/target.hpp"

namespace weir::fuzz {
namespace {

using namespace weir::config;

void evaluate(const Syntax& syntax, std::string_view json) {
  FieldTable table;
  std::vector<std::string> meta_names;
  const Expression expression = compile(syntax, table, meta_names);
  Arena arena;
  std::vector<Value> slots(table.size());
  if (Value root; JsonReader(table).read(json, slots.data(), root, arena)) return;

  const Range range{{"topic", 3}};
  std::string headers;
  append_header(headers, "h", "\xFF\xE2\x82");
  const Record record{.range = &range, .key = "k\xC3", .value = json, .headers = headers};
  const Value value = expression.evaluate({.record = &record, .fields = slots.data()}, arena);
  if (value.is(Kind::error)) return;
  require(!value.is(Kind::real) || std::isfinite(value.as_real()), "a real is finite");
  if (std::string text; append_json(text, value)) require_json(text);
  if (std::string key; !value.is_null()) append_key_part(key, value, arena);
}

bool run(std::string_view bytes) {
  const std::string_view source = bytes.substr(0, bytes.find('\n'));
  try {
    normal_form(parse_path(source));
  } catch (const ExpressionError&) {
    // Most expressions are no path.
  }
  try {
    const Syntax syntax = parse_expression(source);
    reads_of(syntax);
    evaluate(syntax, bytes.substr(source.size()));
    return true;
  } catch (const ExpressionError&) {
    return false;
  }
}

Inputs seeds() {
  Inputs inputs{
      R"x(s in ["a", 'é', r"\d"] && !u.e.endsWith("\u00e9") || n >= 1e3)x",
      R"x(has(u.e) ? -n * (1 - p) / 2 % 7 : u[s])x",
      R"x({"a": [n, p, null, true], "b": event, "c": l[2].x} == u)x",
      R"x(kafka.headers["h"].upperAscii() + kafka.key.lowerAscii().trim() + kafka.topic)x",
      R"x([kafka.offset, kafka.timestamp, kafka.partition, kafka.tombstone, meta.m])x",
      R"x(min(l[0], p, 3) + max([1, 2.5]) + size(s) + int("12") + double(n))x",
      R"x(s.substring(0, 1).replace("a", "bb").split("")[s.indexOf("l", 1)])x",
      R"x(s.matches("^h.*o$") && s.contains("l") && s.startsWith(string(p)))x",
      R"x(parseJson(toJson(l))[1] + sha256(kafka.value))x",
      R"x(formatTime(timestamp(t) + duration("1h30m"), "%Y-%m-%d %E3S %Ez", "Europe/Paris"))x",
      R"x(parseTime(t, "%Y-%m-%dT%H:%M:%E*S%Ez", "UTC") < timestamp(n))x"};
  for (std::string& input : inputs) {
    input +=
        "\n"
        R"({"n":9223372036854775807,"p":1.50,"s":"héllo","t":"2024-01-31T09:05:00.5Z",)"
        R"("l":[1,"two",{"x":3}],"u":{"e":"a\tb"}})";
  }
  return inputs;
}

}  // namespace

const Target expressions{run, seeds};

}  // namespace weir::fuzz
