#include "state/keyed/blocks.hpp"

#include <algorithm>
#include <limits>

#include "state/keyed/node.hpp"

namespace weir::keyed {

Blocks::Blocks(StateBackend backend, const StateReader& reader, Manifest& manifest, size_t memory,
               Millis withhold_for)
    : memory_(backend == StateBackend::memory ? std::numeric_limits<size_t>::max() / 4 : memory),
      // A slot spares a block the shelf, and so is worth far more than its bytes of cached page.
      max_indexed_(index_.aim_at_memory(memory_ / 4 * 3)),
      log_(reader, manifest, memory_ / 4, withhold_for),
      shelf_(backend, reader, manifest),
      may_hold_others_(manifest.shelved > 0) {
  log_.replay([&](CellId id, Location at, std::string_view block) {
    may_hold_others_ = may_hold_others_ || block.size() >= max_size || !Node::is_sound(block);
    if (const Location* old = index_.find(id)) {
      log_.release(*old);
      index_.erase(id);
    }
    if (!block.empty()) index_.insert(id, at);
  });
  fit_memory();
}

std::string_view Blocks::get(CellId id) {
  const Location* at = index_.find(id);
  return at != nullptr ? log_.read(*at) : shelf_.get(id);
}

void Blocks::prefetch_index(CellId id) const {
  index_.prefetch(id);
}

void Blocks::prefetch(CellId id) {
  index_.prefetch(id);
  const CellId earlier = std::exchange(prefetched_[prefetches_++ % prefetched_.size()], id);
  if (earlier == CellId{}) return;
  if (const Location* at = index_.find(earlier)) log_.prefetch(*at);
}

void Blocks::begin_cut(Millis now) {
  log_.begin_cut(now);
  shelf_.begin_cut();
  put_bytes_ = 0;
}

void Blocks::put(CellId id, std::string_view block, bool existed, StateChanges& out) {
  put_bytes_ += sizeof id + block.size();
  if (Location* at = existed ? index_.find(id) : nullptr) {
    log_.release(*at);
    *at = log_.append(id, block, out);
    if (block.empty()) index_.erase(id);
    return;
  }
  if (existed) shelf_.remove(id, out);
  if (block.empty()) return;
  if (index_.size() < max_indexed_) {
    index_.insert(id, log_.append(id, block, out));
  } else {
    shelf_.add(id, block, out);
  }
}

void Blocks::end_cut(StateChanges& out) {
  clean(out);
  log_.end_cut(out);
  fit_memory();
}

/// It leaves room for new blocks, as those are the likeliest to change again.
bool Blocks::is_crowded() const {
  return index_.size() > max_indexed_ - max_indexed_ / 8 || log_.memory() > memory_ / 11;
}

/// Pages go strictly oldest first, so a deletion outlasts every block that it deletes.
void Blocks::clean(StateChanges& out) {
  const size_t spare_work = std::clamp<size_t>(memory_ / 8, 64 << 10, 1 << 20);
  const size_t max_work = spare_work + 2 * put_bytes_;
  for (size_t work = 0; log_.pages() > 0 && work < max_work;) {
    const bool crowded = is_crowded();
    if (!crowded && !log_.oldest_is_dead() && !log_.is_mostly_dead()) return;
    const size_t retired = log_.retire_oldest([&](CellId id, Location old, std::string_view block) {
      Location* at = index_.find(id);
      if (at == nullptr || *at != old) return;
      log_.release(old);
      if (crowded) {
        index_.erase(id);
        shelf_.add(id, block, out);
      } else {
        *at = log_.append(id, block, out);
      }
    });
    work += crowded ? retired * shelving_cost : retired;
  }
}

void Blocks::fit_memory() {
  // The state was written with more memory than it has now.
  if (index_.capacity() > max_indexed_ && index_.size() <= max_indexed_) index_.shrink_to_fit();
  const size_t used = std::min(index_.memory() + log_.memory(), memory_ / 8 * 7);
  log_.limit_cache(memory_ - used);
}

}  // namespace weir::keyed
