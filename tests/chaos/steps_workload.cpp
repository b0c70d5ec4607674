#include "tests/chaos/steps_workload.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "tests/chaos/output_text.hpp"

namespace weir::chaos {
namespace {

/// Events take these roles in turn. They are also the indexes of the job's inputs.
enum Role : uint8_t { envelope, row, change, roles };

/// An envelope's sales have the ids 2 * index and the next, and its index as their time.
constexpr uint64_t sales_per_envelope = 2;
constexpr uint64_t window_size = 500;
constexpr uint64_t tills = 7;
constexpr uint64_t changing_keys = 97;
/// A sale's row is sent this many turns before it, but by another producer.
constexpr uint64_t row_lead = 500;
/// Keys stay in their partitions when more are added.
constexpr uint64_t first_partitions = 6;
/// Windows this near to the last event may still be open.
constexpr uint64_t open_span = 5'000;

/// A broker's fault can hold a row back until after its sale, and a new partition can make a sale
/// late. So any sale may be unpaired or late, but most must not be.
class StepsWorkload final : public Workload {
 public:
  explicit StepsWorkload(uint64_t seed) : seed_(seed) {}

  Job job() const override {
    return {.group = "steps",
            .arguments = {WEIR_SOURCE_DIR "/tests/chaos/steps.yaml"},
            .inputs = {"envelopes", "rows", "changes"},
            .outputs = {"joined", "totals", "late", "changed", "unchanged", "steps.dead-letter"}};
  }

  Event event(uint64_t index, int partitions) const override {
    const uint64_t turn = index / roles;
    const auto partition = [](uint64_t of, uint64_t count) { return static_cast<int>(of % count); };
    if (index % roles == envelope) {
      return {envelope,
              {.value = fmt::format(R"({{"sales":[{},{}]}})", sale(2 * index), sale(2 * index + 1)),
               .partition = partition(turn, partitions)}};
    }
    if (index % roles == row)
      return {row,
              {.value = item(turn + row_lead), .partition = partition(turn, first_partitions)}};
    return {change,
            {.value = changed_value(turn),
             .key = std::to_string(turn % changing_keys),
             .headers = {{"turn", std::to_string(turn)}},
             .partition = partition(turn % changing_keys, first_partitions)}};
  }

  void observe(const std::string& topic, const bench::Record& output, Findings& findings) override {
    const std::string value = output.value.value_or("null");
    const char* mistake = topic == "joined"            ? see_joined(value)
                          : topic == "totals"          ? see_totals(value)
                          : topic == "late"            ? see_late(value)
                          : topic.ends_with("changed") ? see_change(output, topic == "changed")
                                                       : "wrong output";
    if (mistake != nullptr) findings.add(mistake, describe(topic, output));
    while (answered_ % roles == row || is_answered(answered_)) ++answered_;
  }

  uint64_t answered() const override { return answered_; }

  void conclude(uint64_t sent, Findings& findings) override {
    std::map<Window, Totals> expected;
    for (uint64_t index = 0; index < sent; ++index) {
      if (index % roles != row && !is_answered(index)) findings.add("lost", std::to_string(index));
      if (index % roles != envelope) continue;
      for (const uint64_t id : {2 * index, 2 * index + 1}) add(expected[window_of(id)], id);
    }
    for (const auto& [window, totals] : expected) {
      const bool may_be_open = window.second + open_span > sent && !closed_.contains(window);
      if (!may_be_open && totals_[window] != totals)
        findings.add("wrong totals", fmt::format("till {} from {}", window.first, window.second));
    }
    const uint64_t sales = sent / roles * sales_per_envelope;
    if (2 * paired_ < sales || 2 * late_ > sales)
      findings.add("few results", fmt::format("{} paired, {} late of {}", paired_, late_, sales));
  }

 private:
  using Window = std::pair<uint64_t, uint64_t>;  ///< Till and start.
  using Totals = std::pair<uint64_t, uint64_t>;  ///< Count, and sum of ids.

  static Window window_of(uint64_t id) { return {id % tills, id / 2 / window_size * window_size}; }
  static void add(Totals& totals, uint64_t id) { totals = {totals.first + 1, totals.second + id}; }

  std::string item(uint64_t number) const {
    return fmt::format(R"({{"item":{},"name":"{}-{}"}})", number, seed_, number);
  }
  static std::string sale(uint64_t id) {
    return fmt::format(R"({{"id":{},"item":{},"till":{},"time":{}}})", id, id / 2 / roles,
                       id % tills, id / 2);
  }
  bench::Bytes changed_value(uint64_t turn) const {
    const size_t value = std::hash<std::string>()(fmt::format("{}-{}", seed_, turn)) % 4;
    return value == 0 ? bench::Bytes{} : fmt::format(R"({{"value":{}}})", value / 2);
  }

  // Each of these returns the kind of mistake, or null.

  const char* see_joined(const std::string& value) {
    const uint64_t id = number_after(R"("id":)", value);
    if (value == fmt::format(R"({{"left":{},"right":{}}})", sale(id), item(id / 2 / roles))) {
      ++paired_;
    } else if (value != sale(id)) {
      return "wrong output";
    }
    return mark(id);
  }

  const char* see_totals(const std::string& value) {
    const Window window{number_after(R"("till":)", value), number_after(R"("from":)", value)};
    totals_[window].first += number_after(R"("count":)", value);
    totals_[window].second += number_after(R"("ids":)", value);
    return closed_.insert(window).second ? nullptr : "repeated";
  }

  const char* see_late(const std::string& value) {
    const uint64_t id = number_after(R"("id":)", value);
    add(totals_[window_of(id)], id);
    ++late_;
    return value == sale(id) ? nullptr : "wrong output";
  }

  const char* see_change(const bench::Record& output, bool passed) {
    const uint64_t turn = std::stoull(output.headers.at(0).second.value());
    const bench::Bytes value = changed_value(turn);
    const bool is_new =
        !value || turn < changing_keys || value != changed_value(turn - changing_keys);
    if (output.value != value || passed != is_new) return "wrong output";
    if (passed && std::exchange(last_passed_[turn % changing_keys], turn) > turn)
      return "out of order";
    return mark(2 * (turn * roles + change));
  }

  const char* mark(uint64_t id) {
    if (id >= seen_.size()) seen_.resize(id + 1);
    if (seen_[id]) return "repeated";
    seen_[id] = true;
    return nullptr;
  }

  bool is_answered(uint64_t index) const {
    const uint64_t last = 2 * index + (index % roles == envelope ? 1 : 0);
    return last < seen_.size() && seen_[2 * index] && seen_[last];
  }

  const uint64_t seed_;
  std::vector<bool> seen_;           ///< By a sale's id, or twice a change's index.
  std::map<Window, Totals> totals_;  ///< With the late sales.
  std::set<Window> closed_;
  std::map<uint64_t, uint64_t> last_passed_;
  uint64_t paired_ = 0;
  uint64_t late_ = 0;
  uint64_t answered_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_steps_workload(uint64_t seed) {
  return std::make_unique<StepsWorkload>(seed);
}

}  // namespace weir::chaos
