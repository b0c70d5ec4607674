#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "actors/steps/keyed_step.hpp"
#include "state/keyed/cell_table.hpp"
#include "state/seen_keys.hpp"

namespace weir {

/// One shard of a dedup step.
///
/// A key must not stay recorded if its event ends as a dead letter on every branch, which is known
/// only once the batch has been through the sinks. So a first event passes on trial, and later
/// events of its key in that batch wait behind it for the batch's next trip.
///
/// The store holds a key's newest time. On the event clock a lagging partition may still bring
/// events from a TTL or more before that, so older times are kept too, under the key together with
/// their period: time divided by the TTL. No period can hold two events that passed.
///
/// With `compare`, an event that passed is two entries: its key, and then its key together with its
/// value. So a value is the key's last if its entry is newer than the key's. Both are written only
/// once the trial is won, since the value before could not be put back.
class Dedup final : public KeyedStep {
 public:
  Dedup(const JobPlan& plan, const Step& step, const ShardSetting& setting);

  void cut(Cut& cut) override;
  void answer(KeyQuestion& question) override;

 private:
  static constexpr uint32_t none = UINT32_MAX;

  struct Item {
    Event* event;
    Fingerprint key;
    Fingerprint compared;       ///< Of its key and value.
    Millis superseded = never;  ///< The time that `recorded` had before.
    Fingerprint recorded;
    uint64_t entry = 0;    ///< Its place in the store, if it passed on trial.
    uint32_t next = none;  ///< The next item that waits with the same key.
    uint32_t last = none;  ///< The end of that queue.
    bool survived = false;
  };

  struct Found {
    std::optional<SeenKeys::Sighting> newest;
    std::optional<SeenKeys::Sighting> match;  ///< Less than the TTL from the event.
  };

  bool compares() const { return !spec_.compare.empty(); }
  void handle(Events events, Batch& batch) override;
  void judge_new(Events events, Batch& batch);
  Fingerprint compared_value(Event& event, Arena& arena);
  void judge_waiting(Batch& batch);
  void take_keyless(Event* event, Batch& batch) const;
  Millis time_of(const Item& item, const Batch& batch) const;
  Fingerprint period_key(const Item& item, Millis time) const;
  Found find(const Item& item, const Batch& batch);
  uint64_t record_newest(const Item& item, Millis time, const Found& found);
  Item* on_trial(uint64_t entry);
  Item* ahead_of(const Item& item, const Found& found);
  bool passes_on_trial(uint32_t index, const Found& found, Batch& batch);
  std::vector<uint32_t> close_trials();

  const DedupSpec& spec_;
  SeenKeys seen_;
  uint64_t seed_;
  std::vector<Item> items_;
  std::vector<uint32_t> trials_;  ///< Indexes of `items_`, by rising entry.
  /// With `compare`, the same by key, and the time at which they passed.
  keyed::CellTable<uint32_t> changing_;
  Millis changing_at_ = 0;
  std::string compared_;
};

}  // namespace weir
