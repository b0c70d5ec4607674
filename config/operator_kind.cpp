#include "config/operator_kind.hpp"

#include "config/formulas.hpp"
#include "config/keying.hpp"
#include "config/map_step.hpp"

namespace weir::config {
namespace {

class OperatorReader final : public StepOptions {
 public:
  OperatorReader(const StepType& type, StepReader& step) : type_(type), step_(step) {
    options_hash_.add("type", type.name).add("version", type.version);
    signature_.add("kind", type.name).add("version", type.version);
  }

  OperatorSpec read() {
    OperatorSpec spec{.first_counter = step_.job.counters.size()};
    first_counter_ = spec.first_counter;
    step_.ports = {{"out"}};
    spec.make = type_.configure(*this);
    spec.options_hash = options_hash_.value();
    if (type_.inputs != StepType::Inputs::unkeyed) {
      read_keying(step_, signature_, needs_);
      spec.state_in_memory = step_.options["state"]
                                 .choice<bool>({{"leveldb", false}, {"memory", true}})
                                 .value_or(false);
      spec.late_port = add_port("late", false);
      spec.waiting_counter = waiting_counter_;
      if (waiting_counter_) follow_table();
    }

    // It may pass events on, or write payloads of its own from any part of them.
    Lineage& lineage = step_.lineage;
    for (auto& [name, origins] : attached_.meta) lineage.meta[name] = std::move(origins);
    lineage.doubtful |= attached_.doubtful;
    for (const size_t author : lineage.authors) step_.job.steps[author].fields_read_later = true;
    lineage.authors.insert(step_.job.steps.size());
    lineage.raw_source.clear();
    lineage.delay += delay_;
    return spec;
  }

  std::optional<std::string> text(const std::string& key) override { return noted(key).text(); }
  std::optional<bool> boolean(const std::string& key) override { return noted(key).boolean(); }
  std::optional<int64_t> integer(const std::string& key, int64_t least, int64_t most) override {
    return noted(key).integer(least, most);
  }
  std::optional<Millis> duration(const std::string& key, bool may_be_zero) override {
    return noted(key).duration(may_be_zero);
  }
  std::optional<size_t> choice(const std::string& key, const Names& names) override {
    return noted(key).one_of(names);
  }
  std::optional<Expression> expression(const std::string& key) override {
    auto expression = step_.expression(step_.options[key]);
    if (expression) options_hash_.add(key, expression->text());
    return expression;
  }

  std::vector<MetaDefinition> meta(const std::string& key) override {
    auto all = read_meta(step_.options[key], step_, attached_);
    for (const auto& [slot, value] : all)
      options_hash_.add(key, step_.job.meta_names[slot]).add("value", value.text());
    return all;
  }
  Formulas formulas(const std::string& key, const Names& functions,
                    const Names& variables) override {
    return read_formulas(step_.options[key], step_, functions, variables);
  }

  void require(const std::string& key) override { step_.options.required(key); }
  void require_any(const Names& keys) override { step_.options.require_any(keys); }
  void fail(const std::string& key, const std::string& message) override {
    step_.options.fail(key, message);
  }

  size_t add_port(const std::string& name, bool drop_if_unread) override {
    step_.ports.push_back({name, drop_if_unread ? Fate::ends : Fate::unrouted});
    return step_.ports.size() - 1;
  }
  size_t add_counter(const std::string& name) override {
    step_.job.counters.push_back({name, step_.job.steps.size()});
    return step_.job.counters.size() - 1 - first_counter_;
  }

  void right_is_table(size_t waiting_counter) override { waiting_counter_ = waiting_counter; }
  void prefer_event_clock(bool only) override {
    needs_.prefers_event_clock = true;
    needs_.only_event_clock = only;
  }
  void require_time() override { needs_.always_needs_time = true; }
  void state_depends_on(const std::string& meaning) override { signature_.add("meaning", meaning); }
  void delays_events_by(Millis delay) override { delay_ = delay; }

 private:
  void follow_table() {
    for (const auto* key : {"time", "left-time", "right-time"}) {
      if (const Option time = step_.options[key]) time.fail("a table has no time; remove this");
    }
    if (step_.keying.event_clock) fail("clock", "a table runs on the processing clock only");
    step_.keying.sources = step_.sides.back().sources;
    for (const size_t index : step_.keying.sources) {
      Step& source = step_.job.steps[index];
      source.feeds_table = true;
      // As a dead letter, a tombstone would leave its row in the table.
      Tombstones& tombstones = std::get<SourceSpec>(source.spec).tombstones;
      if (tombstones == Tombstones::dead_letter) tombstones = Tombstones::forward;
    }
  }

  Option noted(const std::string& key) {
    Option option = step_.options[key];
    if (option.has_shape(Tree::Shape::text)) options_hash_.add(key, option.text().value_or(""));
    return option;
  }

  const StepType& type_;
  StepReader& step_;
  Digest options_hash_;
  Digest signature_;
  ClockNeeds needs_;
  Lineage attached_;  ///< The meta that the step adds.
  std::optional<size_t> waiting_counter_;
  size_t first_counter_ = 0;
  Millis delay_ = 0;
};

}  // namespace

StepKind operator_kind(const StepType& type) {
  const Role role = type.inputs == StepType::Inputs::unkeyed ? Role::stateless
                    : type.inputs == StepType::Inputs::keyed ? Role::keyed
                                                             : Role::two_inputs;
  return {type.name, role, [&type](StepReader& step) { return OperatorReader(type, step).read(); }};
}

}  // namespace weir::config
