#include "state/keyed/shelf.hpp"

#include "messages/bytes.hpp"
#include "state/state_keys.hpp"

namespace weir::keyed {

Shelf::Shelf(StateBackend backend, const StateReader& reader, Manifest& manifest)
    : holds_all_(backend == StateBackend::memory),
      reader_(reader),
      manifest_(manifest),
      prefix_(StateKeys(reader.space()).shelf()) {
  if (!holds_all_) return;
  reader.scan(prefix_, [&](std::string_view key, std::string_view block) {
    ByteReader in(key.substr(prefix_.size()));
    held_.emplace_hint(held_.end(), CellId{in.get<uint64_t>(), in.get<uint64_t>()}, block);
  });
}

std::string_view Shelf::get(CellId id) {
  if (manifest_.shelved == 0) return {};
  if (const auto held = held_.find(id); held != held_.end()) return held->second;
  if (holds_all_) return {};
  Lookup& lookup = recent_[(id.low + id.high) % recent_.size()];
  if (lookup.id != id) lookup = {id, reader_.get(key_of(id)).value_or("")};
  return lookup.block;
}

void Shelf::begin_cut() {
  if (holds_all_) return;
  held_.clear();
  recent_ = {};
}

void Shelf::add(CellId id, std::string_view block, StateChanges& out) {
  ++manifest_.shelved;
  held_[id] = block;
  out.logged.push_back({key_of(id), std::string(block)});
}

void Shelf::remove(CellId id, StateChanges& out) {
  --manifest_.shelved;
  if (holds_all_) {
    held_.erase(id);
  } else {
    held_[id].clear();
  }
  out.logged.push_back({key_of(id)});
}

std::string Shelf::key_of(CellId id) const {
  std::string key = prefix_;
  ByteWriter(key).put(id.low, id.high);
  return key;
}

}  // namespace weir::keyed
