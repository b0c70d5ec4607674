#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "messages/state_changes.hpp"
#include "state/keyed/cell_table.hpp"
#include "state/keyed/manifest.hpp"
#include "state/keyed/withheld_pages.hpp"
#include "state/state_keys.hpp"

namespace weir::keyed {

/// Blocks in the order of writing, gathered into pages that never change, and a cache of those.
/// Pages are added at one end and retired at the other, which spares LevelDB any compaction.
class PageLog {
 public:
  struct Location {
    uint32_t page = 0;  ///< The low half of its number.
    uint16_t offset = 0;
    uint16_t size = 0;

    bool operator==(const Location&) const = default;
  };
  /// An empty block says that earlier ones with its id are deleted.
  using Visitor = std::function<void(CellId, Location, std::string_view block)>;

  PageLog(const StateReader& reader, Manifest& manifest, size_t cache_bytes, Millis withhold_for);

  /// Loads every page, oldest first. Call it once, before all else.
  void replay(const Visitor& visit);
  /// Valid until the next call.
  std::string_view read(Location at);
  /// From RAM into the CPU's cache.
  void prefetch(Location at);

  /// Until now, what the last cut gave the local store was kept in RAM whatever the limit.
  void begin_cut(Millis now);
  Location append(CellId id, std::string_view block, StateChanges& out);
  /// Says that a block that is not empty will never be read again.
  void release(Location at);
  /// Closes the open page, stores withheld ones that are due, and now and then deletes retired
  /// ones.
  void end_cut(StateChanges& out);

  size_t pages() const { return pages_.size(); }
  bool oldest_is_dead() const { return pages_.front().live_blocks == 0; }
  bool is_mostly_dead() const;
  /// `rescue` is shown its blocks, if any is live, and must release all such. Returns the bytes
  /// shown.
  size_t retire_oldest(const Visitor& rescue);

  /// Apart from the cache.
  size_t memory() const { return pages_.size() * sizeof(Page); }
  void limit_cache(size_t bytes);

 private:
  struct Page {
    std::shared_ptr<const char> cached;
    uint32_t size = 0;
    uint32_t live_blocks : 31 = 0;
    bool deletes : 1 = false;  ///< Known only of a page that was withheld.
  };

  uint64_t number_of(Location at) const;
  Page& page(uint64_t number) { return pages_[number - manifest_.first_page]; }
  std::string key_of(uint64_t number) const { return keys_.part(number, Part::page, 0); }
  std::string_view read_page(uint64_t number);
  std::string load(uint64_t number) const;
  void parse(uint64_t number, std::string_view bytes, const Visitor& visit) const;
  void close_page(StateChanges& out);
  bool can_withhold(size_t bytes) const;
  void store_withheld(StateChanges& out);
  Page& stop_withholding();
  void keep_if_room(Page& page);
  size_t room_for_stored() const { return cache_limit_ - std::min(withheld_bytes_, cache_limit_); }
  void evict_down_to(size_t bytes);
  void uncache(uint64_t number);
  void delete_retired(StateChanges& out);

  const StateReader& reader_;
  StateKeys keys_;
  Manifest& manifest_;
  std::deque<Page> pages_;  ///< The closed ones that are not retired.
  std::string open_page_;
  uint32_t open_blocks_ = 0;
  bool open_deletes_ = false;
  size_t bytes_ = 0;
  size_t live_bytes_ = 0;

  Millis cut_time_ = 0;
  uint64_t first_of_cut_ = 0;
  WithheldPages withheld_;
  size_t withheld_bytes_ = 0;
  uint64_t first_unstored_;  ///< From this page on, the local store may lack them.
  size_t cache_limit_;
  size_t cached_bytes_ = 0;  ///< Of stored pages.
  uint64_t next_victim_ = 0;
  uint32_t idle_cuts_ = 0;
};

}  // namespace weir::keyed
