// A byte that chooses a record of a small changelog, and the value that it is restored with.

#include "state/keyed/manifest.hpp"
#include "state/keyed_store.hpp"
#include "state/local_state.hpp"
#include "state/seen_keys.hpp"
#include "state/state_keys.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::fuzz {
namespace {

constexpr size_t memory = 256 << 10;
constexpr Millis ttl = 1'000;
constexpr int dedup_keys = 140;  ///< A page and a tail.
const StateSpace dedup_space{"dedup", 0};
const StateSpace join_space{"join", 0};
const NamedState held("held", {ttl});

Fingerprint key_number(int number) {
  return fingerprint(std::to_string(number), 0);
}

class Shard {
 public:
  Shard() {
    // With a manifest, the store draws no random seed, so a finding means the same in every run.
    const std::string manifest_key = StateKeys(join_space).manifest();
    write({manifest_key, keyed::Manifest{}.encode()});
    StateChanges changes;
    SeenKeys seen(local_.reader(0, dedup_space), ttl, memory);
    for (int number = 0; number < dedup_keys; ++number) seen.record(key_number(number), number);
    seen.cut(dedup_keys, changes);
    const auto store = open_store();
    // The second key's tree has branches.
    for (const int entries : {2, 30}) {
      store->select(std::to_string(entries));
      store->set_timer(TimeDomain::event, entries);
      for (int entry = 0; entry < entries; ++entry)
        store->put(held, std::to_string(entry), std::string(50, 'v'));
    }
    store->cut(changes);
    changelog = changes.logged;
    for (const StateRecord& record : changelog) write(record);
  }

  void write(const StateRecord& record) {
    local_.write(std::vector<ShardWrite>{{0, {.logged = {record}}}});
  }

  /// No cut is stored, so that each input meets the same state.
  void use_dedup() {
    SeenKeys seen(local_.reader(0, dedup_space), ttl, memory);
    for (int number = 0; number < 2 * dedup_keys; number += 7) {
      if (!seen.find(key_number(number))) seen.record(key_number(number), ttl);
    }
    seen.forget(key_number(0));
    StateChanges changes;
    seen.cut(ttl + 1, changes);
  }

  void use_keyed_store() {
    const auto store = open_store();
    for (const auto* key : {"2", "30"}) {
      store->select(key);
      store->scan(held, {}, [](auto, std::string_view value) { return is_utf8(value); });
      store->last_entry(held);
      store->erase(held, "1");
      store->put(held, "15", std::string(1'500, 'w'));
      store->cancel_timer(TimeDomain::event, 2);
    }
    while (store->pop_timer(TimeDomain::event, forever)) store->clear(held);
    store->set_now(2 * ttl);
    StateChanges changes;
    store->cut(changes);
  }

  std::vector<StateRecord> changelog;

 private:
  std::unique_ptr<KeyedStore> open_store() {
    return open_keyed_store(StateBackend::leveldb, local_.reader(0, join_space), memory);
  }

  testing::TempDir directory_;
  LocalState local_{directory_.path(), {false, 2 << 20, 2}};
};

Shard& shard() {
  static Shard only;
  return only;
}

bool opens(const StateRecord& record) try {
  shard().write(record);
  space_of(record.key) == dedup_space ? shard().use_dedup() : shard().use_keyed_store();
  return true;
} catch (const StateDamaged&) {
  return false;
} catch (const FormatError&) {
  return false;
}

bool opens_as_head(std::string_view bytes) {
  space_of(bytes);
  Head head;
  try {
    head = decode_head(bytes);
  } catch (const FormatError&) {
    return false;
  }
  require(decode_head(encode_head(head)) == head, "a head survives a round trip");
  return true;
}

bool run(std::string_view bytes) {
  const auto& changelog = shard().changelog;
  const size_t choice = take_choice(bytes, changelog.size() + 1);
  if (choice == changelog.size()) return opens_as_head(bytes);
  const bool accepted = opens({changelog[choice].key, std::string(bytes)});
  shard().write(changelog[choice]);
  return accepted;
}

Inputs seeds() {
  Inputs inputs;
  for (const StateRecord& record : shard().changelog)
    inputs.push_back(with_choice(inputs.size(), record.value.value()));
  const Input input{"t", 9, "f", "s"};
  const Head head{.keyed_steps = {{"d", {7, 8}}},
                  .next = {{input, {10, 11, 12}}},
                  .event_times = {{"d", {13, {{input, 14}}}}}};
  inputs.push_back(with_choice(inputs.size(), encode_head(head)));
  return inputs;
}

}  // namespace

const Target state{run, seeds};

}  // namespace weir::fuzz
