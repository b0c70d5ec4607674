#include "state/keyed/cells.hpp"

#include <algorithm>

#include "messages/prefetch.hpp"
#include "state/keyed/node.hpp"

namespace weir::keyed {
namespace {

CellId block_at(CellId cell, size_t offset) {
  return {cell.low, cell.high + offset / Blocks::max_size};
}

}  // namespace

Cells::Cells(StateBackend backend, StateReader reader, size_t memory, Millis withhold_for)
    : reader_(std::move(reader)),
      manifest_(Manifest::load(reader_)),
      blocks_(backend, reader_, manifest_, memory, withhold_for) {}

std::string_view Cells::read_stored(CellId id) {
  if (id == joined_id_) return joined_;
  std::string_view block = blocks_.get(id);
  if (block.size() < Blocks::max_size) return block;
  joined_ = block;
  while (block.size() == Blocks::max_size) {
    block = blocks_.get(block_at(id, joined_.size()));
    joined_ += block;
  }
  joined_id_ = id;
  return joined_;
}

void Cells::look_up(CellId id) {
  const uint32_t* place = places_.find(id);
  recent_ = place != nullptr ? Recent{id, &changed_[*place]} : Recent{id, nullptr, read_stored(id)};
  if (blocks_.may_hold_others() && !Node::is_sound(recent_.stored))
    reader_.report_damage("a cell is malformed");
}

Draft& Cells::begin_change(CellId id) {
  ++edits_;
  if (id != recent_.id) look_up(id);
  if (recent_.changed == nullptr) {
    places_.insert(id, static_cast<uint32_t>(changed_.size()));
    recent_.changed = &changed_.emplace_back(Changed{id, recent_.stored.size(), Draft(drafts_)});
  }
  return recent_.changed->draft;
}

size_t Cells::uncut_bytes() const {
  constexpr size_t bookkeeping = 2 * sizeof(Changed);
  const size_t bytes = drafts_.arena.bytes() + changed_.size() * bookkeeping;
  return blocks_.is_crowded() ? bytes * Blocks::shelving_cost : bytes;
}

void Cells::cut(Millis now, StateChanges& out) {
  const size_t records_before = out.logged.size();
  blocks_.begin_cut(now);
  for (size_t place = 0; place < changed_.size(); ++place) {
    const Changed& ahead = changed_[std::min(place + 8, changed_.size() - 1)];
    blocks_.prefetch_index(ahead.id);
    weir::prefetch(ahead.draft.view().data(), std::min(ahead.draft.size(), 8 * cache_line));
    const auto& [id, stored_size, draft] = changed_[place];
    const std::string_view bytes = draft.view();
    for (size_t at = 0; at < std::max(stored_size, bytes.size()); at += Blocks::max_size) {
      const auto block = bytes.substr(std::min(at, bytes.size()), Blocks::max_size);
      blocks_.put(block_at(id, at), block, at < stored_size, out);
    }
  }
  // The next cut is likely to be much like this one.
  const size_t expected = changed_.size();
  changed_ = std::vector<Changed>();
  changed_.reserve(expected);
  places_ = CellTable<uint32_t>(expected);
  recent_ = {};
  drafts_ = {};
  joined_id_ = {};
  std::string().swap(joined_);
  blocks_.end_cut(out);
  if (out.logged.size() == records_before) return;
  out.logged.push_back({StateKeys(reader_.space()).manifest(), manifest_.encode()});
}

}  // namespace weir::keyed
