#include "state/seen_keys.hpp"

#include <algorithm>
#include <ranges>

#include "state/local_state.hpp"

namespace weir {
namespace {

// The memory budget's shares, as divisors.
constexpr size_t uncommitted_pages_share = 8;
constexpr size_t recent_pages_share = 14;
constexpr size_t read_pages_share = 32;
// A sealed index and its successor are in RAM together, until the first is stored.
constexpr size_t active_index_share = 3;

/// Room for the pages that cannot be dropped yet, which not even tags may take.
constexpr size_t uncommitted_pages = 400;

constexpr Millis generations_per_ttl = 4;
constexpr uint32_t usual_chunks = 40;
constexpr size_t tombstones_per_cut = 1024;

bool has_passed(Millis span, Millis since, Millis now) {
  return now >= since &&
         static_cast<uint64_t>(now) - static_cast<uint64_t>(since) >= static_cast<uint64_t>(span);
}

/// Every generation costs each lookup a probe, so a full one is followed by a larger one. One that
/// was sealed by age shows how many keys come in that time.
uint32_t chunks_after(const GenerationInfo& previous) {
  if (previous.keys == previous.chunks * IndexChunk::planned_keys) {
    return std::max(2 * previous.chunks, usual_chunks);
  }
  return (previous.keys + previous.keys / 7) / IndexChunk::planned_keys + 1;
}

}  // namespace

SeenKeys::SeenKeys(StateReader reader, Millis ttl, size_t memory)
    : ttl_(ttl),
      budget_(memory),
      records_(std::make_unique<SeenRecords>(std::move(reader),
                                             memory / read_pages_share / sizeof(Page))) {
  Catalog catalog = records_->catalog();
  first_generation_ = catalog.first;
  expired_ = std::move(catalog.expired);
  for (const GenerationInfo& info : catalog.generations) {
    generations_.emplace_back(*records_, first_generation_ + generations_.size(), info);
  }
  // The budget was lowered, and only a sealed index can be left on disk.
  if (Generation* last = active(); last != nullptr && last->info().chunks > largest_index()) {
    last->seal();
    changed_ = true;
  }
  share_out_memory();
}

void SeenKeys::prefetch(Fingerprint key) const {
  for (const Generation& generation : generations_) generation.prefetch(key);
}

std::optional<SeenKeys::Sighting> SeenKeys::find(Fingerprint key) {
  for (Generation& generation : std::views::reverse(generations_)) {
    const Generation::Probe probe = generation.probe(key);
    if (!generation.info().sealed) {
      probed_key_ = key;
      probe_ = probe;
    }
    if (!probe.found) continue;
    if (!probe.time) break;
    return Sighting{*probe.time, generation.entry_id(probe.page, probe.index)};
  }
  return std::nullopt;
}

uint64_t SeenKeys::record(Fingerprint key, Millis time) {
  return append({key, time});
}

void SeenKeys::forget(Fingerprint key) {
  if (find(key)) append({key, std::nullopt});
}

Generation* SeenKeys::active() {
  return generations_.empty() || generations_.back().info().sealed ? nullptr : &generations_.back();
}

uint64_t SeenKeys::append(const Page::Entry& entry) {
  uint64_t id = Generation::no_room;
  if (Generation* last = active()) {
    if (probed_key_ != entry.key) probe_ = last->probe(entry.key);
    id = last->append(entry, probe_);
  }
  if (id == Generation::no_room) {
    start_generation();
    id = generations_.back().append(entry, generations_.back().probe(entry.key));
  }
  probed_key_.reset();
  changed_ = true;
  if (id % Page::capacity == 0) fit_pages();
  return id;
}

void SeenKeys::start_generation() {
  if (Generation* last = active()) last->seal();
  const uint32_t chunks =
      std::min(generations_.empty() ? usual_chunks : chunks_after(generations_.back().info()),
               largest_index());
  share_out_memory(2 * sizeof(IndexChunk) * chunks);
  generations_.emplace_back(*records_, first_generation_ + generations_.size(), chunks);
}

uint32_t SeenKeys::largest_index() const {
  const size_t chunks = budget_ / active_index_share / (2 * sizeof(IndexChunk));
  return static_cast<uint32_t>(std::clamp<size_t>(chunks, 1, GenerationInfo::max_chunks));
}

void SeenKeys::cut(Millis now, StateChanges& out) {
  for (Generation& generation : generations_) generation.confirm_stored();
  if (ttl_ != forever) expire(now);

  const size_t records_before = out.logged.size();
  for (Generation& generation : generations_) generation.hand_over(out);
  // However fast pages come, they go faster.
  delete_expired_pages(tombstones_per_cut + out.logged.size() - records_before, out);
  if (active() == nullptr) records_->delete_tails(out);
  if (std::exchange(changed_, false)) put_catalog(out);
  records_->trim_below(first_generation_, out);

  share_out_memory();
}

void SeenKeys::expire(Millis now) {
  Generation* last = active();
  if (last != nullptr && has_passed(ttl_ / generations_per_ttl, last->started(now), now)) {
    last->seal();
    changed_ = true;
  }
  // Oldest first, or an entry that a later one renewed or forgot would count again.
  auto kept = generations_.begin();
  for (; kept != generations_.end() && has_passed(ttl_, kept->info().newest, now); ++kept) {
    expired_.push_back({kept->number(), kept->pages_handed_over()});
    ++first_generation_;
    changed_ = true;
  }
  generations_.erase(generations_.begin(), kept);
}

void SeenKeys::delete_expired_pages(size_t limit, StateChanges& out) {
  while (!expired_.empty() && limit > 0) {
    auto& [generation, pages] = expired_.front();
    for (; pages > 0 && limit > 0; --limit) records_->delete_page(generation, --pages, out);
    if (pages == 0) expired_.pop_front();
    changed_ = true;
  }
}

void SeenKeys::put_catalog(StateChanges& out) {
  Catalog catalog{first_generation_, {}, expired_};
  for (const Generation& generation : generations_) {
    catalog.generations.push_back(generation.info());
  }
  records_->put_catalog(catalog, out);
}

/// Tags come first, since every new key needs them, then recent pages, and then locators. New
/// generations come before old.
void SeenKeys::share_out_memory(size_t reserved) {
  size_t room = budget_;
  const auto take = [&](size_t items, size_t each = 1) {
    const size_t granted = std::min(items, room / each);
    room -= granted * each;
    return granted;
  };
  take(reserved + budget_ / read_pages_share + sizeof(Page));
  for (const Generation& generation : generations_) {
    if (!generation.index_is_stored()) take(2 * generation.table_bytes());
  }
  std::vector<std::tuple<Generation*, Part, size_t>> growing;
  const auto share_out = [&](Part table) {
    for (Generation& generation : std::views::reverse(generations_)) {
      if (!generation.index_is_stored()) continue;
      const size_t chunks = take(generation.info().chunks, sizeof(IndexChunk));
      if (chunks > generation.held(table)) {
        growing.emplace_back(&generation, table, chunks);
      } else {
        generation.hold(table, chunks);
      }
    }
  };
  const size_t all_pages = budget_ / sizeof(Page);
  const size_t least_pages = std::min(all_pages / uncommitted_pages_share, uncommitted_pages);
  const size_t most_pages = std::max(all_pages / recent_pages_share, least_pages);
  page_limit_ = take(least_pages, sizeof(Page));
  share_out(Part::tags);
  page_limit_ += take(most_pages - page_limit_, sizeof(Page));
  share_out(Part::locators);
  fit_pages();
  for (const auto& [generation, table, chunks] : growing) generation->hold(table, chunks);
}

void SeenKeys::fit_pages() {
  size_t pages = 1;  // The open page may close before the next call.
  for (const Generation& generation : generations_) pages += generation.pages_in_ram();
  for (Generation& generation : generations_) {
    if (pages > page_limit_) pages -= generation.drop_pages(pages - page_limit_);
  }
}

size_t SeenKeys::memory() const {
  size_t bytes = records_->memory();
  for (const Generation& generation : generations_) bytes += generation.memory();
  return bytes;
}

void store_missing_indexes(LocalState& state, ShardId shard) {
  constexpr size_t cached_pages = 256;
  const auto stored = state.stored(shard);
  if (!stored || !stored->head) return;
  for (const auto& [step, keyed] : stored->head->keyed_steps) {
    SeenRecords records(state.reader(shard, {step, keyed.epoch}), cached_pages);
    const Catalog catalog = records.catalog();
    for (size_t place = 0; place < catalog.generations.size(); ++place) {
      const GenerationInfo& info = catalog.generations[place];
      if (!info.sealed) continue;
      Generation generation(records, catalog.first + place, info);
      while (!generation.index_is_stored()) {
        ShardWrite write{shard, {}, *stored};
        generation.hand_over(write.changes);
        state.write({&write, 1});
        generation.confirm_stored();
      }
    }
  }
}

}  // namespace weir
