// The right input is a table: the latest event of each key. weir makes left events wait for it.

#include "actors/joins/join.hpp"
#include "actors/joins/kinds.hpp"

namespace weir::joins {
namespace {

class Table final : public api::TwoInputOperator {
 public:
  Table(KeyedStore& store, size_t rows_counter) : row_(store, "r"), rows_counter_(rows_counter) {}

  void on_event(Side side, const Event& event, Context& context) override {
    side == Side::left ? look_up(event, context) : update(event, context);
  }

 private:
  void update(const Event& event, Context& context) {
    is_null(event.value) ? row_.clear() : row_.set(context.json(event));
    context.count(rows_counter_, 1);
  }

  void look_up(const Event& event, Context& context) {
    const auto row = row_.get();
    if (!row) return context.emit(unpaired, event);
    json_.assign(R"({"left":)").append(context.json(event)).append(R"(,"right":)").append(*row);
    context.emit(out, event, json_ += '}');
    context.count(paired, 1);
  }

  ValueState<std::string_view> row_;
  size_t rows_counter_;
  std::string json_;
};

}  // namespace

api::MakeTwoInput table(StepOptions& options) {
  options.right_is_table(held);
  return maker<Table>(options.add_counter("rows"));
}

}  // namespace weir::joins
