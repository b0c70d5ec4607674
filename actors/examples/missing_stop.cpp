// All of weir, with one more type of step: it raises an alert when a START gets no STOP in time.
// missing-stop.yaml is a job that uses it.

#include <fmt/format.h>

#include "actors/api/operator.hpp"
#include "app/program.hpp"

namespace {

using namespace weir;

struct Settings {
  Expression action;
  Millis within;
  api::Port ignored;
};

class MissingStop final : public api::KeyedOperator {
 public:
  MissingStop(KeyedStore& store, Settings settings)
      : settings_(std::move(settings)), open_(store, "open") {}

  void on_event(const Event& event, api::Context& context) override {
    const Value value = context.evaluate(settings_.action, event);
    const std::string_view action = value.is(Kind::string) ? value.text() : "";
    const auto open = open_.get();
    if (action == "START" && !open) {
      const Millis deadline = context.time() + settings_.within;
      open_.set({deadline, std::string(context.json(event))});
      context.set_timer(context.clock(), deadline);
    } else if (action == "STOP" && open) {
      open_.clear();
      context.cancel_timer(context.clock(), open->first);
    } else {
      context.emit(settings_.ignored, event);
    }
  }

  void on_timer(TimeDomain /*domain*/, api::Context& context) override {
    const auto [deadline, start] = open_.get().value();
    open_.clear();
    context.emit_new(api::out, fmt::format(R"({{"alert":"no STOP","start":{}}})", start), deadline);
  }

 private:
  Settings settings_;
  ValueState<std::pair<Millis, std::string>> open_;  ///< The deadline, and the START as JSON.
};

api::MakeKeyed configure(StepOptions& options) {
  constexpr Millis ten_minutes = 600'000;
  options.require("action");
  const Settings settings{options.expression("action").value_or(Expression{}),
                          options.duration("within").value_or(ten_minutes),
                          options.add_port("ignored", /*drop_if_unread=*/true)};
  options.delays_events_by(settings.within);
  return [settings](KeyedStore& store) { return std::make_unique<MissingStop>(store, settings); };
}

}  // namespace

int main(int argc, char** argv) {
  return run_program(argc, argv, {api::keyed_step("missing-stop", configure)});
}
