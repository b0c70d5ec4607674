#include "tests/chaos/join_workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/chaos/output_text.hpp"

namespace weir::chaos {
namespace {

/// The events of a visit, in the order of their indexes. The lone one has a session to itself.
enum Role : uint8_t { red, far_green, near_green, lone_red, roles };
constexpr uint64_t time_in_visit[roles] = {100, 90, 103, 0};

enum class Fate : uint8_t { due, result, other, unpaired };

/// A broker's fault can hold one topic's events back for longer than the wait or the TTL. So any
/// event may be unpaired, but most must not be.
class JoinWorkload final : public Workload {
 public:
  explicit JoinWorkload(uint64_t seed) : seed_(seed) {}

  Job job() const override {
    const std::string join = "--set=jobs.red-green.steps.match.";
    return {
        .group = "red-green",
        .arguments = {WEIR_SOURCE_DIR "/config/jobs/red-green.yaml", join + "wait=300ms",
                      join + "ttl=1s"},
        .inputs = {"red", "green"},
        .outputs = {"result", "not-matched-events", "unpaired-events", "red-green.dead-letter"}};
  }

  Event event(uint64_t index, int partitions) const override {
    const auto partition = static_cast<int32_t>(std::hash<std::string>()(json(index)) % partitions);
    return {.input = is_red(index) ? 0U : 1U,
            .record = {.value = text(index), .partition = partition}};
  }

  void observe(const std::string& topic, const bench::Record& output, Findings& findings) override {
    const std::string value = output.value.value_or("null");
    const auto report = [&](const char* kind) { findings.add(kind, describe(topic, output)); };
    const auto settle = [&](uint64_t index, Fate fate) {
      if (!mark(index, fate)) report("repeated");
    };
    if (topic == "unpaired-events") {
      const uint64_t index =
          value.starts_with('{') ? number_after(R"("id":)", value) : number_after("", value);
      return value == text(index) ? settle(index, Fate::unpaired) : report("wrong output");
    }
    const bool is_result = topic == "result";
    const uint64_t green =
        is_result ? number_after(R"("greenId":)", value) : number_after(R"("right":{"id":)", value);
    const uint64_t left = green - green % roles;
    const bool is_right = is_result ? !is_red(green) && value == result(left, green)
                                    : green % roles == far_green && value == pair(left, green);
    if (!is_right || output.key != session(left)) return report("wrong output");
    settle(green, is_result ? Fate::result : Fate::other);
    if (is_result) settle(left, Fate::result);
  }

  uint64_t answered() const override { return answered_; }

  void conclude(uint64_t sent, Findings& findings) override {
    fates_.resize(sent + roles);
    uint64_t whole_visits = 0;
    for (uint64_t index = 0; index < sent; ++index) {
      if (fates_[index] == Fate::due) findings.add("lost", text(index));
      if (fates_[index] != Fate::other) continue;
      ++whole_visits;
      if (fates_[index - far_green + near_green] != Fate::result)
        findings.add("a pair beaten by none", text(index));
    }
    if (whole_visits * 2 < sent / roles)
      findings.add("few pairs", fmt::format("{} of {} visits", whole_visits, sent / roles));
  }

 private:
  static bool is_red(uint64_t index) { return index % roles == red || index % roles == lone_red; }
  static uint64_t time(uint64_t index) { return index / roles + time_in_visit[index % roles]; }

  std::string session(uint64_t index) const {
    return fmt::format("{}-{}-{}", index % roles == lone_red ? "lone" : "visit", seed_,
                       index / roles);
  }
  std::string json(uint64_t index) const {
    return fmt::format(R"({{"id":{},"timestamp":{},"session":"{}"}})", index, time(index),
                       session(index));
  }
  std::string text(uint64_t index) const {
    return is_red(index) ? fmt::format("{},{},{}", index, time(index), session(index))
                         : json(index);
  }
  std::string pair(uint64_t left, uint64_t right) const {
    return fmt::format(R"({{"left":{},"right":{},"diff":{}}})", json(left), json(right),
                       time(left) - time(right));
  }
  std::string result(uint64_t left, uint64_t right) const {
    return fmt::format(R"({{"greenId":{},"redId":{},"session":"{}","timestamp":{}}})", right, left,
                       session(left), std::min(time(left), time(right)));
  }

  /// False if it had a fate before.
  bool mark(uint64_t index, Fate fate) {
    if (index >= fates_.size()) fates_.resize(index + 1);
    if (fates_[index] != Fate::due) return false;
    fates_[index] = fate;
    while (answered_ < fates_.size() && fates_[answered_] != Fate::due) ++answered_;
    return true;
  }

  const uint64_t seed_;
  std::vector<Fate> fates_;
  uint64_t answered_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_join_workload(uint64_t seed) {
  return std::make_unique<JoinWorkload>(seed);
}

}  // namespace weir::chaos
