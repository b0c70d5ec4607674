#include "actors/operators/totals.hpp"

#include <algorithm>

#include "actors/api/varint.hpp"
#include "messages/json_reader.hpp"
#include "messages/number.hpp"
#include "messages/value_codec.hpp"

namespace weir {

const std::vector<std::string>& Totals::function_names() {
  static const std::vector<std::string> names{"count", "sum", "avg", "min", "max"};
  return names;
}

Totals::Totals(const Formulas& formulas) {
  const auto& names = function_names();
  for (size_t place = 0; place < formulas.terms.size(); ++place) {
    const auto found = std::ranges::find(names, formulas.terms[place].name);
    if (found == names.end()) continue;
    totals_.push_back({formulas.terms[place], place, static_cast<Function>(found - names.begin())});
  }
  std::ranges::sort(totals_, {}, [](const Total& total) { return total.term.text; });
}

std::string Totals::meaning() const {
  std::string all;
  for (const Total& total : totals_) all += total.term.text + ';';
  return all;
}

void Totals::clear() {
  for (Total& total : totals_) {
    total.count = 0;
    total.sum = {};
    total.extreme = {};
  }
}

void Totals::assign(const Event& event, api::Output& output) {
  clear();
  for (Total& total : totals_) {
    const auto& argument = total.term.argument;
    total.take(argument ? output.evaluate(*argument, event) : Value::boolean(true));
  }
}

void Totals::Total::take(Value value) {
  if (value.is_null()) return;
  count = 1;
  if (function == Function::count) {
    if (value.is(Kind::boolean) && !value.as_boolean()) count = 0;
  } else if (is_extreme()) {
    if (!value.is_numeric() && !(value.is(Kind::string) && is_utf8(value.text())))
      throw api::wrong_type(term.text, "a number or UTF-8 text", value);
    extreme = value;
  } else {
    const auto exact = value.is_numeric() ? ExactSum::of(value) : std::nullopt;
    if (!exact) throw api::wrong_type(term.text, "a finite number", value);
    sum = *exact;
  }
}

/// Numbers come before strings, so that no mix of the two can fail a whole window.
bool Totals::Total::is_beaten_by(Value other) const {
  if (extreme.is_null()) return true;
  const auto order = other.is_numeric() != extreme.is_numeric()
                         ? extreme.is_numeric() <=> other.is_numeric()
                     : other.is_numeric() ? compare_numbers(other, extreme)
                                          : other.text() <=> extreme.text();
  return function == Function::min ? std::is_lt(order) : std::is_gt(order);
}

void Totals::merge(std::string_view stored, Arena& arena) {
  ByteReader in(stored);
  for (Total& total : totals_) {
    const int64_t count = get_varint(in);
    total.count += count;
    if (count == 0 || total.function == Function::count) continue;
    if (!total.is_extreme()) {
      total.sum.add(ExactSum::decode(in));
    } else if (const Value other = get_value(in); total.is_beaten_by(other)) {
      total.extreme = other.has_text() ? other.with_text(arena.copy(other.text())) : other;
    }
  }
}

std::string_view Totals::to_stored() {
  stored_.clear();
  ByteWriter out(stored_);
  for (const Total& total : totals_) {
    put_varints(stored_, total.count);
    if (total.count == 0 || total.function == Function::count) continue;
    total.is_extreme() ? put_value(out, total.extreme) : total.sum.encode(stored_);
  }
  return stored_;
}

Value Totals::Total::result(Arena& arena) const {
  if (function == Function::count) return Value::integer(count);
  if (function == Function::sum) return sum.value(arena);
  if (is_extreme() || count == 0) return extreme;
  return Value::real(to_real(sum.value(arena)) / static_cast<double>(count));
}

void Totals::fill(std::span<Value> terms, Arena& arena) const {
  for (const Total& total : totals_) terms[total.place] = total.result(arena);
}

}  // namespace weir
