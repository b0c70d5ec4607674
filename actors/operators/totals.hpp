#pragma once

#include <string>
#include <vector>

#include "actors/api/operator.hpp"
#include "actors/operators/exact_sum.hpp"

namespace weir {

/// The counts, sums and extremes that an aggregate's fields use, over some of a key's events.
class Totals {
 public:
  static const std::vector<std::string>& function_names();

  explicit Totals(const Formulas& formulas);

  /// What stored totals mean. The order of the fields does not change it.
  std::string meaning() const;

  void clear();
  /// Those of this event alone. Throws if one cannot take it.
  void assign(const Event& event, api::Output& output);
  void merge(std::string_view stored, Arena& arena);
  /// The view lasts until the next call.
  std::string_view to_stored();

  /// Sets the terms that are totals.
  void fill(std::span<Value> terms, Arena& arena) const;

 private:
  enum class Function : uint8_t { count, sum, avg, min, max };

  struct Total {
    bool is_extreme() const { return function >= Function::min; }
    void take(Value value);
    bool is_beaten_by(Value other) const;
    Value result(Arena& arena) const;

    Formulas::Term term;
    size_t place;  ///< Among the terms.
    Function function;
    int64_t count = 0;  ///< Of the events that bear on it.
    ExactSum sum;
    Value extreme;
  };

  std::vector<Total> totals_;
  std::string stored_;
};

}  // namespace weir
