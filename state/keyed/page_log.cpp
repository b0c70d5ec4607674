#include "state/keyed/page_log.hpp"

#include <algorithm>

#include "messages/bytes.hpp"
#include "messages/prefetch.hpp"

namespace weir::keyed {
namespace {

/// Each is a byte short of a round size, which the string's terminator takes.
constexpr size_t page_bytes = (16 << 10) - 1;
/// For state that outgrows the cache, where a block may cost the reading of its whole page.
constexpr size_t small_page_bytes = (3 << 10) - 1;
constexpr size_t block_header = sizeof(CellId) + sizeof(uint16_t);
/// What a page costs besides its bytes, in the cache and as a record.
constexpr size_t page_overhead = 80;

/// Full pages all get the same room, so that a freed one serves the next.
size_t room_for(size_t size) {
  const size_t full = size > small_page_bytes ? page_bytes : small_page_bytes;
  return size > full - full / 10 ? std::max(size, full) : size;
}

size_t cache_cost(size_t size) {
  return room_for(size) + page_overhead;
}

SharedBytes in_its_room(std::string bytes) {
  if (bytes.capacity() == room_for(bytes.size())) return bytes;
  std::string fitted;
  fitted.reserve(room_for(bytes.size()));
  return std::move(fitted += bytes);
}

}  // namespace

PageLog::PageLog(const StateReader& reader, Manifest& manifest, size_t cache_bytes,
                 Millis withhold_for)
    : reader_(reader),
      keys_(reader.space()),
      manifest_(manifest),
      withheld_(withhold_for),
      first_unstored_(manifest.end_page),
      cache_limit_(cache_bytes) {}

void PageLog::replay(const Visitor& visit) {
  for (uint64_t number = manifest_.first_page; number < manifest_.end_page; ++number) {
    std::string bytes = load(number);
    Page& added = pages_.emplace_back(Page{nullptr, static_cast<uint32_t>(bytes.size())});
    bytes_ += added.size;
    parse(number, bytes, [&](CellId id, Location at, std::string_view block) {
      if (!block.empty()) {
        ++added.live_blocks;
        live_bytes_ += block_header + block.size();
      }
      visit(id, at, block);
    });
    added.cached = in_its_room(std::move(bytes)).data;
    keep_if_room(added);
  }
}

std::string_view PageLog::read(Location at) {
  return read_page(number_of(at)).substr(at.offset, at.size);
}

void PageLog::prefetch(Location at) {
  const char* bytes = page(number_of(at)).cached.get();
  if (bytes != nullptr) weir::prefetch(bytes + at.offset, std::min<size_t>(at.size, 1024));
}

std::string_view PageLog::read_page(uint64_t number) {
  Page& wanted = page(number);
  if (!wanted.cached) {
    // During a cut the cache may be over its limit, which storing withheld pages will mend.
    const size_t most = std::max(room_for_stored(), cached_bytes_);
    evict_down_to(most - std::min(most, cache_cost(wanted.size)));
    wanted.cached = in_its_room(load(number)).data;
    cached_bytes_ += cache_cost(wanted.size);
  }
  return {wanted.cached.get(), wanted.size};
}

void PageLog::begin_cut(Millis now) {
  cut_time_ = now;
  first_of_cut_ = manifest_.end_page;
  first_unstored_ = std::max(first_unstored_, manifest_.first_page);
  for (; first_unstored_ < first_of_cut_ && !withheld_.contains(first_unstored_);
       ++first_unstored_) {
    keep_if_room(page(first_unstored_));
  }
}

PageLog::Location PageLog::append(CellId id, std::string_view block, StateChanges& out) {
  const size_t full = live_bytes_ > cache_limit_ ? small_page_bytes : page_bytes;
  if (!open_page_.empty() && open_page_.size() + block_header + block.size() > full)
    close_page(out);
  if (open_page_.empty()) open_page_.reserve(full);
  const auto size = static_cast<uint16_t>(block.size());
  ByteWriter(open_page_).put(id.low, id.high, size);
  const auto offset = static_cast<uint16_t>(open_page_.size());
  open_page_ += block;
  if (size > 0) {
    ++open_blocks_;
    live_bytes_ += block_header + size;
  } else {
    open_deletes_ = true;
  }
  return {static_cast<uint32_t>(manifest_.end_page), offset, size};
}

void PageLog::release(Location at) {
  const uint64_t number = number_of(at);
  live_bytes_ -= block_header + at.size;
  Page& holder = page(number);
  holder.live_blocks = holder.live_blocks - 1U;
  if (holder.live_blocks == 0) uncache(number);
}

void PageLog::end_cut(StateChanges& out) {
  ++idle_cuts_;
  if (!open_page_.empty()) close_page(out);
  store_withheld(out);
  delete_retired(out);
}

bool PageLog::is_mostly_dead() const {
  constexpr size_t tolerated = 64 << 10;
  return bytes_ + pages_.size() * page_overhead > 2 * live_bytes_ + tolerated;
}

size_t PageLog::retire_oldest(const Visitor& rescue) {
  const uint64_t number = manifest_.first_page;
  std::string bytes;
  if (!oldest_is_dead()) bytes = read_page(number);
  parse(number, bytes, rescue);
  if (withheld_.contains(number)) stop_withholding();
  bytes_ -= page(number).size;
  manifest_.untrimmed_bytes += page(number).size + page_overhead;
  pages_.pop_front();
  ++manifest_.first_page;
  return bytes.size();
}

void PageLog::limit_cache(size_t bytes) {
  cache_limit_ = bytes;
  evict_down_to(room_for_stored());
}

uint64_t PageLog::number_of(Location at) const {
  return manifest_.first_page + static_cast<uint32_t>(at.page - manifest_.first_page);
}

std::string PageLog::load(uint64_t number) const {
  auto bytes = reader_.get(key_of(number));
  if (!bytes) reader_.report_damage("page " + std::to_string(number) + " is missing");
  return std::move(*bytes);
}

void PageLog::parse(uint64_t number, std::string_view bytes, const Visitor& visit) const {
  try {
    for (ByteReader in(bytes); !in.done();) {
      const CellId id{in.get<uint64_t>(), in.get<uint64_t>()};
      if (id == CellId{}) throw FormatError("a block has no id");
      const auto size = in.get<uint16_t>();
      const auto offset = static_cast<uint16_t>(bytes.size() - in.left());
      visit(id, {static_cast<uint32_t>(number), offset, size}, in.take(size));
    }
  } catch (const FormatError& error) {
    reader_.report_damage("page " + std::to_string(number) + " is malformed: " + error.what());
  }
}

void PageLog::close_page(StateChanges& out) {
  const uint64_t number = manifest_.end_page++;
  const size_t cost = cache_cost(open_page_.size());
  // Pages reach the local store in order, or LevelDB would have to compact them.
  const bool withholds = !withheld_.empty() || can_withhold(cost);
  if (withholds) {
    withheld_.push(number, cut_time_);
    withheld_bytes_ += cost;
  }
  SharedBytes bytes = in_its_room(std::exchange(open_page_, {}));
  pages_.push_back({open_blocks_ > 0 || withholds ? bytes.data : nullptr,
                    static_cast<uint32_t>(bytes.size), std::exchange(open_blocks_, 0),
                    std::exchange(open_deletes_, false)});
  bytes_ += bytes.size;
  out.logged.push_back({key_of(number), std::move(bytes), withholds});
  idle_cuts_ = 0;
}

/// Some of the cache is always left for reading stored pages.
bool PageLog::can_withhold(size_t bytes) const {
  return withheld_.is_allowed() &&
         withheld_bytes_ + bytes + std::max(cached_bytes_, cache_limit_ / 8) <= cache_limit_;
}

void PageLog::store_withheld(StateChanges& out) {
  // After a stall many are due at once, and LevelDB copies each.
  constexpr uint64_t spare_pages = 128;
  const uint64_t most_due = manifest_.end_page - first_of_cut_ + spare_pages;
  for (uint64_t count = 0; !withheld_.empty(); ++count) {
    if (can_withhold(0) && (count >= most_due || !withheld_.first_is_due(cut_time_))) {
      out.withheld_since = std::min(out.withheld_since, withheld_.since());
      return;
    }
    std::string key = key_of(withheld_.first());
    const Page& due = stop_withholding();
    // Later pages have replaced all blocks of one that is no longer in RAM.
    out.derived.push_back(
        {std::move(key), due.cached ? SharedBytes(due.cached, due.size) : SharedBytes("")});
  }
}

PageLog::Page& PageLog::stop_withholding() {
  Page& first = page(withheld_.first());
  if (first.cached) withheld_bytes_ -= cache_cost(first.size);
  withheld_.pop();
  return first;
}

/// Only a read evicts. Were a write to, state that is read once after a long wait would always be
/// gone just before its turn.
void PageLog::keep_if_room(Page& page) {
  if (page.live_blocks > 0 && cached_bytes_ + cache_cost(page.size) <= room_for_stored()) {
    cached_bytes_ += cache_cost(page.size);
  } else {
    page.cached.reset();
  }
}

void PageLog::evict_down_to(size_t bytes) {
  while (cached_bytes_ > bytes) {
    if (next_victim_ < manifest_.first_page || next_victim_ >= first_unstored_) {
      next_victim_ = manifest_.first_page;
    }
    uncache(next_victim_++);
  }
}

void PageLog::uncache(uint64_t number) {
  Page& victim = page(number);
  if (!victim.cached) return;
  if (withheld_.contains(number)) {
    if (victim.deletes) return;  // The local store may yet need its deletions.
    withheld_bytes_ -= cache_cost(victim.size);
  } else if (number < first_unstored_) {
    cached_bytes_ -= cache_cost(victim.size);
  }
  victim.cached.reset();
}

/// A trim makes LevelDB flush, compact and reopen, so it waits until it is worth that, or free.
void PageLog::delete_retired(StateChanges& out) {
  constexpr size_t worth_it_when_busy = 16 << 20;
  constexpr size_t worth_it_when_idle = 64 << 10;
  constexpr uint32_t cuts_until_idle = 5;
  size_t worth_it = std::max(worth_it_when_busy, bytes_);
  if (idle_cuts_ >= cuts_until_idle) worth_it = pages_.empty() ? 1 : worth_it_when_idle;
  if (manifest_.untrimmed_bytes >= worth_it) {
    manifest_.first_untrimmed = manifest_.first_page;
    manifest_.untrimmed_bytes = 0;
    out.trim_below.push_back(keys_.generation(manifest_.first_page));
  }

  constexpr uint64_t spare_deletes = 1024;
  const uint64_t added = manifest_.end_page - first_of_cut_;
  const uint64_t end =
      std::min(manifest_.first_untrimmed, manifest_.first_logged + added + spare_deletes);
  while (manifest_.first_logged < end) out.logged.push_back({key_of(manifest_.first_logged++)});
}

}  // namespace weir::keyed
