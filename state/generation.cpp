#include "state/generation.hpp"

#include <algorithm>

namespace weir {

Generation::Generation(SeenRecords& records, uint64_t number, uint32_t chunks)
    : number_(number), records_(&records) {
  start(chunks);
}

Generation::Generation(SeenRecords& records, uint64_t number, const GenerationInfo& stored)
    : number_(number), records_(&records) {
  if (stored.sealed && records.has_index(number, stored)) {
    info_ = stored;
    index_ = IndexState::stored;
  } else {
    replay(stored);
  }
  pages_handed_over_ = pages_stored_ = info_.pages;
  tail_handed_over_ = info_.tail;
  drop_pages(recent_.size());
}

void Generation::start(uint32_t chunks) {
  info_.chunks = chunks;
  tags_.resize(chunks);
  locators_.resize(chunks);
  open_ = std::make_unique<Page>();
}

/// The same entries in the same order fill the same slots and close the same pages.
void Generation::replay(const GenerationInfo& stored) {
  start(stored.chunks);
  for (uint32_t number = 0; number < stored.pages; ++number) {
    // A copy, because probes read other pages.
    replay_page(Page(records_->page(number_, number)));
    if (info_.tail > 0) close_page();
    pages_stored_ = info_.pages;
    drop_pages(recent_.size());
  }
  for (uint32_t first = 0; first < stored.tail;) {
    const Page tail = records_->tail(number_, stored.pages, first);
    replay_page(tail);
    first += tail.size();
  }
  if (stored.sealed) seal();
  info_.started = stored.started;
  if (info_ != stored) records_->report_damage(number_, "its pages do not match the catalog");
}

void Generation::replay_page(const Page& page) {
  constexpr uint32_t ahead = 12;
  for (uint32_t index = 0, fetched = 0; index < page.size(); ++index) {
    while (fetched < std::min(index + ahead, page.size())) prefetch(page[fetched++].key);
    append(page[index], probe(page[index].key));
  }
}

Generation::Probe Generation::probe(Fingerprint key) {
  const Home home(key, info_.chunks);
  return home.chunk < tags_.size() ? probe_chunk(key, home, tags_[home.chunk])
                                   : probe_stored_tags(key, home);
}

Generation::Probe Generation::probe_stored_tags(Fingerprint key, const Home& home) {
  IndexChunk tags;
  records_->read_chunk(number_, Part::tags, home.chunk, tags);
  return probe_chunk(key, home, tags);
}

Generation::Probe Generation::probe_chunk(Fingerprint key, const Home& home,
                                          const IndexChunk& tags) {
  Probe best;
  for (uint32_t step = 0; step < IndexChunk::width; ++step) {
    const uint32_t number = home.bucket_after(step);
    const Bucket& bucket = tags.buckets[number];
    if (bucket.holds(home.tag)) follow_tags(key, home, number, bucket, best);
    if (bucket.full()) continue;
    if (!best.found && !info_.sealed) best.slot = number * Bucket::width + bucket.used();
    break;
  }
  return best;
}

/// Another key with the same tag may lead to a page with an old entry of this key, so the first
/// match does not decide: the one on the newest page does.
void Generation::follow_tags(Fingerprint key, const Home& home, uint32_t bucket, const Bucket& tags,
                             Probe& best) {
  const Bucket pages = locators(home.chunk, bucket);
  for (uint32_t slots = tags.slots_with(home.tag); slots != 0; slots &= slots - 1) {
    const auto slot = static_cast<uint32_t>(std::countr_zero(slots));
    const uint32_t number = pages.slots[slot];
    if (best.found && number <= best.page) continue;
    const Page& candidate = page(number);
    if (const auto index = candidate.find(key)) {
      best = {true, bucket * Bucket::width + slot, number, *index, candidate[*index].time};
    }
  }
}

Bucket Generation::locators(uint32_t chunk, uint32_t bucket) const {
  if (chunk < locators_.size()) return locators_[chunk].buckets[bucket];
  IndexChunk stored;
  records_->read_chunk(number_, Part::locators, chunk, stored);
  return stored.buckets[bucket];
}

const Page& Generation::page(uint32_t number) {
  if (open_ && number == info_.pages) return *open_;
  const size_t place = number - (info_.pages - recent_.size());  // Wraps for an older page.
  return place < recent_.size() ? *recent_[place] : records_->page(number_, number);
}

uint64_t Generation::append(const Page::Entry& entry, const Probe& probe) {
  if (!open_->reaches(entry)) close_page();
  const bool index_full =
      probe.slot == Probe::no_slot || info_.keys == info_.chunks * IndexChunk::planned_keys;
  if ((index_full && !probe.found) || info_.pages == GenerationInfo::max_pages) return no_room;

  const Home home(entry.key, info_.chunks);
  const uint32_t bucket = probe.slot / Bucket::width;
  const uint32_t slot = probe.slot % Bucket::width;
  tags_[home.chunk].buckets[bucket].slots[slot] = home.tag;
  locators_[home.chunk].buckets[bucket].slots[slot] = static_cast<uint16_t>(info_.pages);
  if (!probe.found) ++info_.keys;
  constexpr uint64_t mixer = 0x9E3779B97F4A7C15;
  info_.digest = (info_.digest + entry.key.low + entry.key.high + info_.pages) * mixer;
  if (entry.time) info_.newest = std::max(info_.newest, *entry.time);

  const uint64_t id = entry_id(info_.pages, info_.tail++);
  open_->append(entry);
  if (open_->full()) close_page();
  return id;
}

void Generation::close_page() {
  recent_.push_back(std::exchange(open_, std::make_unique_for_overwrite<Page>()));
  ++info_.pages;
  info_.tail = 0;
  tail_handed_over_ = 0;
}

Millis Generation::started(Millis now) {
  info_.started = std::min(info_.started, now);
  return info_.started;
}

void Generation::seal() {
  if (info_.tail > 0) close_page();
  open_.reset();
  info_.sealed = true;
}

void Generation::hand_over(StateChanges& out) {
  for (; pages_handed_over_ < info_.pages; ++pages_handed_over_) {
    records_->put_page(number_, pages_handed_over_, page(pages_handed_over_), out);
  }
  if (tail_handed_over_ < info_.tail) {
    records_->put_tail(number_, info_.pages, tail_handed_over_, *open_, out);
    tail_handed_over_ = info_.tail;
  }
  if (info_.sealed && index_ == IndexState::in_ram_only) hand_over_index(out);
}

/// What is handed over is a copy, and all shards seal at about the same time. So a large index goes
/// in pieces.
void Generation::hand_over_index(StateChanges& out) {
  constexpr uint32_t least_chunks = 256;
  constexpr uint32_t most_pieces = 8;
  const uint32_t total = 2 * info_.chunks;
  const uint32_t end =
      std::min(total, chunks_handed_over_ + std::max(least_chunks, total / most_pieces + 1));
  for (; chunks_handed_over_ < end; ++chunks_handed_over_) {
    const Part part = chunks_handed_over_ < info_.chunks ? Part::tags : Part::locators;
    const uint32_t number = chunks_handed_over_ % info_.chunks;
    records_->put_chunk(number_, part, number, table(part)[number], out);
  }
  if (end < total) return;
  records_->mark_index(number_, info_, out);
  index_ = IndexState::handed_over;
}

void Generation::confirm_stored() {
  pages_stored_ = pages_handed_over_;
  if (index_ == IndexState::handed_over) index_ = IndexState::stored;
}

void Generation::hold(Part part, size_t chunks) {
  IndexTable& in_ram = table(part);
  const auto held = static_cast<uint32_t>(in_ram.size());
  in_ram.resize(chunks);
  for (uint32_t number = held; number < chunks; ++number) {
    records_->read_chunk(number_, part, number, in_ram[number]);
  }
}

size_t Generation::drop_pages(size_t count) {
  count = std::min(count, recent_.size() - (info_.pages - pages_stored_));
  recent_.erase(recent_.begin(), recent_.begin() + static_cast<ptrdiff_t>(count));
  return count;
}

size_t Generation::memory() const {
  return (tags_.size() + locators_.size()) * sizeof(IndexChunk) +
         (recent_.size() + (open_ ? 1 : 0)) * sizeof(Page);
}

}  // namespace weir
