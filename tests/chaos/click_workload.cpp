#include "tests/chaos/click_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>

#include "tests/support/click_oracle.hpp"

namespace weir::chaos {
namespace {

constexpr const char* duplicates_topic = "duplicates";
/// Few record keys, so that neighbouring clicks share one and a swap shows.
constexpr size_t record_keys = 64;

uint64_t hash_of(const std::string& text) {
  return std::hash<std::string>()(text);
}

/// Copies of a click share it, so they reach one partition of the duplicates topic.
std::string record_key_of(const std::string& click) {
  return std::to_string(hash_of(click) % record_keys);
}

/// One APP click, as it came out. Twenty million clicks leave 220 MB of these.
struct Copy {
  uint64_t key_hash;
  uint32_t index;
  uint16_t partition;
  bool is_duplicate;
};

/// Which partition's copy passes is a race; within a partition the earliest must come first.
void check_copies_of_one_key(std::span<const Copy> copies, Findings& findings) {
  const auto describe = [](const Copy& copy) { return fmt::format("click {}", copy.index); };
  if (copies[0].is_duplicate) findings.add("no copy of a key passed", describe(copies[0]));
  for (size_t at = 1; at < copies.size(); ++at) {
    const Copy& copy = copies[at];
    if (!copy.is_duplicate) findings.add("a duplicate passed", describe(copy));
    if (std::ranges::any_of(copies.first(at), [&](const Copy& earlier) {
          return earlier.partition == copy.partition && earlier.index > copy.index;
        })) {
      findings.add("out of order", describe(copy));
    }
  }
}

class ClickWorkload final : public Workload {
 public:
  explicit ClickWorkload(uint64_t seed) : clicks_{.seed = seed, .size = 0} {}

  Job job() const override {
    const std::string sink = "--set=jobs.click-to-product.steps.repeats.";
    return {.group = "click-to-product",
            .arguments = {WEIR_SOURCE_DIR "/config/jobs/click-to-product.yaml", sink + "type=sink",
                          sink + "input=first-seen.duplicates", sink + "topic=" + duplicates_topic},
            .inputs = {"click-topic"},
            .outputs = {"product-a", "product-b", "product-c", "product-d", "unknown-platform",
                        duplicates_topic, "click-to-product.dead-letter"}};
  }

  Event event(uint64_t index, int partitions) const override {
    const std::string number = std::to_string(index);
    const auto partition = static_cast<int32_t>(hash_of(number) % partitions);
    const std::string click = clicks_.text(index);
    return {.record = {.value = click,
                       .key = record_key_of(click),
                       .headers = {{"index", number}, {"partition", std::to_string(partition)}},
                       .partition = partition}};
  }

  void observe(const std::string& topic, const bench::Record& output, Findings& findings) override {
    const auto describe = [&] {
      return fmt::format("{}/{} has at offset {} {}", topic, output.partition, output.offset,
                         output.value.value_or("null"));
    };
    if (output.headers.size() != 2) return findings.add("wrong output", describe());
    const auto index = static_cast<uint32_t>(std::stoul(output.headers[0].second.value()));
    const auto partition = static_cast<uint16_t>(std::stoul(output.headers[1].second.value()));
    const auto report = [&](const char* kind) {
      findings.add(kind, fmt::format("click {} of partition {}: {}", index, partition, describe()));
    };
    if (!mark_seen(index)) return report("repeated");

    const std::string click = clicks_.text(index);
    const testing::ClickOutcome due = testing::click_outcome(click);
    const bool is_duplicate = due.dedup_key && topic == duplicates_topic;
    const bool is_right =
        is_duplicate ? output.value == click : topic == due.topic && output.value == due.value;
    if (!is_right || output.key != record_key_of(click)) return report("wrong output");

    if (due.dedup_key) {
      copies_.push_back({hash_of(*due.dedup_key), index, partition, is_duplicate});
      return;
    }
    uint32_t& latest =
        latest_passed_through_[fmt::format("{} {} {}", topic, *output.key, partition)];
    if (std::exchange(latest, index) > index) report("out of order");
  }

  uint64_t answered() const override { return answered_; }

  void conclude(uint64_t sent, Findings& findings) override {
    seen_.resize(sent);
    for (uint64_t index = answered_; index < sent; ++index) {
      if (!seen_[index]) findings.add("lost", fmt::format("click {}", index));
    }
    std::ranges::stable_sort(
        copies_, {}, [](const Copy& copy) { return std::tuple(copy.key_hash, copy.is_duplicate); });
    for (auto first = copies_.begin(); first != copies_.end();) {
      const auto end = std::find_if(
          first, copies_.end(), [&](const Copy& copy) { return copy.key_hash != first->key_hash; });
      check_copies_of_one_key({first, end}, findings);
      first = end;
    }
  }

 private:
  /// False if it was seen before.
  bool mark_seen(size_t index) {
    if (index >= seen_.size()) seen_.resize(index + 1);
    if (seen_[index]) return false;
    seen_[index] = true;
    while (answered_ < seen_.size() && seen_[answered_]) ++answered_;
    return true;
  }

  const bench::Clicks clicks_;
  std::vector<bool> seen_;
  uint64_t answered_ = 0;
  std::vector<Copy> copies_;
  /// By output topic, record key and input partition.
  std::unordered_map<std::string, uint32_t> latest_passed_through_;
};

}  // namespace

std::unique_ptr<Workload> make_click_workload(uint64_t seed) {
  return std::make_unique<ClickWorkload>(seed);
}

}  // namespace weir::chaos
