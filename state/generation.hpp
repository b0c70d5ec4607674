#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "state/index_table.hpp"
#include "state/seen_records.hpp"

namespace weir {

/// A run of pages and an index of fixed size over them. It grows until it is sealed, and is only
/// ever dropped whole. What the local store is known to hold need not stay in RAM.
class Generation {
 public:
  /// What a search for a key came to.
  struct Probe {
    static constexpr uint32_t no_slot = IndexChunk::width * Bucket::width;

    bool found = false;
    /// Within the key's chunk: the slot that led to it, or else a free one.
    uint32_t slot = no_slot;
    uint32_t page = 0;
    uint32_t index = 0;
    std::optional<Millis> time;  ///< Of the newest entry; none if that forgets the key.
  };

  /// A new generation.
  Generation(SeenRecords& records, uint64_t number, uint32_t chunks);
  /// A stored one. Its index is rebuilt from its pages unless the store has all of it.
  Generation(SeenRecords& records, uint64_t number, const GenerationInfo& stored);
  Generation(Generation&&) noexcept = default;
  Generation& operator=(Generation&&) noexcept = default;

  uint64_t number() const { return number_; }
  const GenerationInfo& info() const { return info_; }
  uint64_t entry_id(uint32_t page, uint32_t index) const {
    return (number_ * GenerationInfo::max_pages + page) * Page::capacity + index;
  }

  void prefetch(Fingerprint key) const {
    const Home home(key, info_.chunks);
    if (home.chunk >= tags_.size()) return;
    fetch(tags_[home.chunk].buckets[home.bucket]);
    fetch(tags_[home.chunk].buckets[home.bucket_after(1)]);
    if (!info_.sealed) fetch(locators_[home.chunk].buckets[home.bucket]);
  }

  Probe probe(Fingerprint key);
  /// Not an optional: reading one back would wait for the stores to the index, which miss the
  /// cache.
  static constexpr uint64_t no_room = UINT64_MAX;
  /// Needs the key's probe, with no append since. Returns the entry's id, or `no_room`.
  uint64_t append(const Page::Entry& entry, const Probe& probe);
  /// The time of the first cut that saw this generation, which may be this one.
  Millis started(Millis now);
  void seal();

  /// Appends what changed since the last call, and the next piece of a sealed index.
  void hand_over(StateChanges& out);
  /// Notes that all that was handed over is now in the local store.
  void confirm_stored();
  uint32_t pages_handed_over() const { return pages_handed_over_; }

  /// The size of its tags, and equally of its locators.
  size_t table_bytes() const { return info_.chunks * sizeof(IndexChunk); }
  bool index_is_stored() const { return index_ == IndexState::stored; }
  size_t held(Part part) { return table(part).size(); }
  /// Keeps this many chunks of a stored index's tags or locators in RAM.
  void hold(Part part, size_t chunks);

  size_t pages_in_ram() const { return recent_.size(); }
  /// Drops up to `count` of the oldest stored pages from RAM, and returns how many.
  size_t drop_pages(size_t count);

  size_t memory() const;

 private:
  enum class IndexState { in_ram_only, handed_over, stored };

  static void fetch(const Bucket& bucket) {
    __builtin_prefetch(&bucket);
    // g++ deletes calls to a function that does nothing but prefetch.
    asm volatile("");
  }

  IndexTable& table(Part part) { return part == Part::tags ? tags_ : locators_; }
  void hand_over_index(StateChanges& out);
  void start(uint32_t chunks);
  void replay(const GenerationInfo& stored);
  void replay_page(const Page& page);
  Probe probe_stored_tags(Fingerprint key, const Home& home);
  Probe probe_chunk(Fingerprint key, const Home& home, const IndexChunk& tags);
  void follow_tags(Fingerprint key, const Home& home, uint32_t bucket, const Bucket& tags,
                   Probe& best);
  Bucket locators(uint32_t chunk, uint32_t bucket) const;
  const Page& page(uint32_t number);
  void close_page();

  GenerationInfo info_;
  IndexTable tags_;             ///< The first chunks; the others are left on disk.
  IndexTable locators_;         ///< Likewise.
  std::unique_ptr<Page> open_;  ///< Null once sealed.
  uint64_t number_;
  SeenRecords* records_;
  std::deque<std::unique_ptr<Page>> recent_;  ///< The last closed pages.
  IndexState index_ = IndexState::in_ram_only;
  uint32_t chunks_handed_over_ = 0;
  uint32_t pages_handed_over_ = 0;
  uint32_t pages_stored_ = 0;
  uint32_t tail_handed_over_ = 0;
};

}  // namespace weir
