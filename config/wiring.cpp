#include "config/wiring.hpp"

#include <fmt/format.h>

#include "config/operator_kind.hpp"
#include "messages/json_writer.hpp"
#include "messages/replay.hpp"

namespace weir::config {
namespace {

struct Draft;

/// One item of a step's `input`.
struct Feed {
  Draft* from;
  std::string port;
  Option option;
  size_t side;
};

struct Draft {
  explicit Draft(const Option& option) : option(option), options(option) {}

  bool has_role(Role role) const { return type != nullptr && type->role == role; }

  bool is_keyed() const { return has_role(Role::keyed) || has_role(Role::two_inputs); }

  Option option;
  Section options;
  const StepKind* type = nullptr;
  std::vector<Feed> links;
  std::optional<size_t> index;  ///< In JobPlan::steps, once it is placed.
  Lineage lineage;
  std::vector<PortDraft> ports;  ///< None if a mistake hides them.
  std::vector<Option> discards;
  std::optional<Option> count_by;
  /// A mistake elsewhere may be why one of its ports looks unread.
  bool excused = false;
};

class Wiring {
 public:
  Wiring(const std::vector<Option>& steps, const std::vector<StepType>& added_types, JobPlan& job)
      : job_(job) {
    for (const StepType& type : added_types) kinds_.push_back(operator_kind(type));
    for (const Option& step : steps) drafts_.emplace(step.name(), step);
    for (const auto& entry : drafts_) names_.push_back(entry.first);
  }

  std::vector<Output> run() {
    for (auto& [name, draft] : drafts_) read_type_and_inputs(draft);
    place_all();
    number_ports();
    for (Draft* draft : order_) connect(*draft);
    for (Draft* draft : order_) settle_unread_ports(*draft);
    return std::move(outputs_);
  }

 private:
  void read_type_and_inputs(Draft& draft) {
    draft.option.check_name();
    Names types;
    for (const StepKind& type : kinds_) types.emplace_back(type.name);
    const auto type = draft.options.required("type").one_of(types);
    if (type) draft.type = &kinds_[*type];
    if (draft.has_role(Role::source)) return;

    const Names keys = draft.has_role(Role::two_inputs) ? Names{"left", "right"} : Names{"input"};
    for (size_t side = 0; side < keys.size(); ++side) {
      const auto items =
          (type ? draft.options.required(keys[side]) : draft.options[keys[side]]).items();
      if (items.empty()) lose_input(draft, nullptr);
      for (const Option& item : items) read_link(draft, item, side);
    }
  }

  void read_link(Draft& draft, const Option& item, size_t side) {
    const auto text = item.text();
    if (!text) return lose_input(draft, nullptr);
    const size_t dot = drafts_.contains(*text) ? std::string::npos : text->find('.');
    const std::string step = text->substr(0, dot);
    if (const auto found = drafts_.find(step); found != drafts_.end()) {
      const auto port = dot == std::string::npos ? "out" : text->substr(dot + 1);
      draft.links.push_back({&found->second, port, item, side});
      return;
    }
    Names others = names_;
    std::erase(others, draft.option.name());
    item.fail("unknown step " + excerpt(step) + suggestion(step, others));
    const auto meant = nearest(step, others);
    lose_input(draft, meant ? &drafts_.at(*meant) : nullptr);
  }

  /// With no step that was probably `meant`, any may have been.
  void lose_input(Draft& draft, Draft* meant) {
    draft.lineage.doubtful = true;
    for (auto& [name, other] : drafts_) other.excused |= meant == nullptr || meant == &other;
  }

  static bool is_ready(const Draft& draft) {
    return std::ranges::all_of(draft.links,
                               [](const Feed& link) { return link.from->index.has_value(); });
  }

  /// The first by name of the steps whose inputs are all placed.
  Draft* next_ready(bool route_only) {
    for (auto& [name, draft] : drafts_) {
      const bool in_shard = draft.is_keyed() || draft.has_role(Role::sink);
      if (!draft.index && !(route_only && in_shard) && is_ready(draft)) return &draft;
    }
    return nullptr;
  }

  void place_all() {
    while (Draft* draft = next_ready(true)) place(*draft);
    job_.route_steps = order_.size();
    while (order_.size() < drafts_.size()) {
      Draft* draft = next_ready(false);
      draft != nullptr ? place(*draft) : cut_cycle();
    }
  }

  /// Every step left waits for another, so following inputs must come round.
  void cut_cycle() {
    const auto waiting_link = [](Draft* draft) {
      return std::ranges::find_if(draft->links, [](const Feed& link) { return !link.from->index; });
    };
    std::vector<Draft*> trail;
    Draft* draft = &std::ranges::find_if(drafts_, [](const auto& entry) {
                      return !entry.second.index;
                    })->second;
    for (; std::ranges::count(trail, draft) == 0; draft = waiting_link(draft)->from) {
      trail.push_back(draft);
    }
    std::string cycle = draft->option.name();
    do {
      cycle += " -> " + trail.back()->option.name();
      trail.pop_back();
    } while (std::ranges::count(trail, draft) > 0);
    const auto link = waiting_link(draft);
    link->option.fail("steps cannot form a cycle: " + cycle);
    lose_input(*draft, nullptr);
    draft->links.erase(link);
  }

  void place(Draft& draft) {
    for (const Feed& link : draft.links) draft.lineage.merge(link.from->lineage);
    Step step{.name = draft.option.name()};
    if (draft.type != nullptr) {
      read_options(draft, step);
    } else {
      draft.options.report_missing();
      draft.lineage.doubtful = true;
    }
    draft.index = order_.size();
    order_.push_back(&draft);
    job_.steps.push_back(std::move(step));
    if (draft.type != nullptr) read_count_by(draft);
  }

  /// It reads what leaves the step, so the step must be in the plan by now.
  void read_count_by(Draft& draft) {
    const std::string name = draft.option.name();
    StepReader reader{draft.options, job_, outputs_, draft.lineage, name};
    job_.steps.back().count_by = reader.expression(*draft.count_by);
  }

  void read_options(Draft& draft, Step& step) {
    std::vector<Lineage> sides(draft.has_role(Role::two_inputs) ? 2 : 1,
                               {.doubtful = draft.lineage.doubtful});
    for (const Feed& link : draft.links) sides[link.side].merge(link.from->lineage);
    StepReader reader{draft.options, job_, outputs_, draft.lineage, step.name, sides};
    step.type = draft.type->name;
    step.spec = draft.type->read(reader);
    step.state_signature = reader.state_signature;
    step.keying = std::move(reader.keying);
    draft.ports = std::move(reader.ports);
    if (!draft.has_role(Role::sink)) {
      const Option discard = draft.options["discard"];
      draft.discards = discard.items();
      draft.excused |= discard && draft.discards.empty();
    }
    draft.count_by = draft.options["count-by"];
    if (!draft.options.finish()) draft.lineage.doubtful = draft.excused = true;
  }

  PortId add_port(const std::string& name, const Draft& draft, Fate fate) {
    const bool goes_home = fate == Fate::dead_letter && *draft.index < job_.route_steps;
    job_.ports.push_back({name, *draft.index, fate, goes_home});
    return static_cast<PortId>(job_.ports.size() - 1);
  }

  void add_ports(std::span<Draft* const> drafts) {
    for (const Draft* draft : drafts) {
      Step& step = job_.steps[*draft->index];
      for (const PortDraft& port : draft->ports) {
        step.ports.push_back(add_port(port.name, *draft, port.unread.value_or(Fate::ends)));
      }
      step.dead_letter = add_port("dead-letter", *draft, Fate::dead_letter);
    }
  }

  void number_ports() {
    add_ports(std::span(order_).first(job_.route_steps));
    for (const auto& [name, draft] : drafts_) {
      if (!draft.is_keyed()) continue;
      job_.steps[*draft.index].inlet = add_port("in", draft, Fate::inlet);
    }
    // After the inlets, whose numbers are in the plan's hash.
    add_skip_ports(std::span(order_).first(job_.route_steps));
    add_ports(std::span(order_).subspan(job_.route_steps));
    add_skip_ports(std::span(order_).subspan(job_.route_steps));
  }

  /// A replayed event skips the branches that it has completed, and branches part at a shared port.
  void add_skip_ports(std::span<Draft* const> drafts) {
    std::map<std::pair<const Draft*, std::string>, int> readers;
    for (const Draft* draft : order_) {
      for (const Feed& link : draft->links) ++readers[{link.from, link.port}];
    }
    const auto is_shared = [&](const Feed& link) { return readers[{link.from, link.port}] > 1; };
    for (const Draft* draft : drafts) {
      if (std::ranges::none_of(draft->links, is_shared)) continue;
      job_.steps[*draft->index].ports.push_back(add_port(skipped_port, *draft, Fate::ends));
    }
  }

  std::optional<PortId> find_port(Draft& draft, const std::string& name, const Option& option) {
    const Step& step = job_.steps[*draft.index];
    Names names;
    for (const PortId id : std::span(step.ports).first(draft.ports.size())) {
      if (job_.ports[id].name == name) return id;
      names.push_back(job_.ports[id].name);
    }
    if (name == "dead-letter") {
      option.fail("dead letters are on no port; read the job's dead-letter topic in another job");
    } else if (!names.empty()) {
      option.fail(fmt::format("{} has no port {}{}", excerpt(step.name), excerpt(name),
                              suggestion(name, names)));
    }
    draft.excused = true;
    return std::nullopt;
  }

  void connect(const Draft& draft) {
    Step& step = job_.steps[*draft.index];
    for (const Feed& link : draft.links) {
      if (link.from->has_role(Role::sink)) {
        link.option.fail(fmt::format("nothing leaves {}, a {}; read its input instead",
                                     excerpt(link.from->option.name()), link.from->type->name));
        continue;
      }
      const auto id = find_port(*link.from, link.port, link.option);
      if (!id) continue;
      auto& inputs = draft.is_keyed() ? step.keying.sides[link.side].inputs : step.inputs;
      if (std::ranges::count(inputs, *id) > 0) {
        link.option.fail(excerpt(*link.option.text()) + " is listed twice");
      }
      inputs.push_back(*id);
      Port& port = job_.ports[*id];
      port.fate = Fate::read;
      // The keyed step of a later stage is fed by a link, which shards write.
      const bool by_key = step.inlet && step.keying.keyed_sources.empty();
      port.goes_home |= port.step < job_.route_steps && *draft.index >= job_.route_steps && !by_key;
    }
    for (Keying::Side& side : step.keying.sides) {
      std::ranges::sort(side.inputs);
      step.inputs.insert(step.inputs.end(), side.inputs.begin(), side.inputs.end());
    }
    std::ranges::sort(step.inputs);
  }

  void settle_unread_ports(Draft& draft) {
    std::set<PortId> discarded;
    for (const Option& item : draft.discards) {
      const auto name = item.text();
      draft.excused |= !name;
      if (const auto id = name ? find_port(draft, *name, item) : std::nullopt)
        discarded.insert(*id);
    }
    const Step& step = job_.steps[*draft.index];
    for (size_t i = 0; i < draft.ports.size(); ++i) {
      Port& port = job_.ports[step.ports[i]];
      if (port.fate == Fate::read) continue;
      if (discarded.contains(step.ports[i])) {
        port.fate = Fate::ends;
      } else if (!draft.ports[i].unread && !draft.excused) {
        draft.option.fail(fmt::format(
            R"(no step reads {}; make it a step's input, or list {} in this step's "discard")",
            excerpt(port.name == "out" ? step.name : step.name + "." + port.name),
            excerpt(port.name)));
      }
    }
  }

  JobPlan& job_;
  std::vector<StepKind> kinds_ = built_in_kinds();
  std::map<std::string, Draft> drafts_;
  Names names_;
  std::vector<Draft*> order_;
  std::vector<Output> outputs_;
};

}  // namespace

std::vector<Output> read_steps(const Option& steps, const std::vector<StepType>& added_types,
                               JobPlan& job) {
  const auto entries = steps.nonempty_entries("a source step, and steps that read it");
  if (entries.size() <= max_steps) return Wiring(entries, added_types, job).run();
  steps.fail(fmt::format("a job has at most {} steps", max_steps));
  return {};
}

}  // namespace weir::config
