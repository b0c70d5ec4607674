#pragma once

#include <bitset>
#include <memory>
#include <span>
#include <vector>

#include "messages/state_changes.hpp"
#include "state/catalog.hpp"
#include "state/state_keys.hpp"
#include "state/state_reader.hpp"

namespace weir {

/// Reads a dedup step's records from the local store, and writes them into a cut's changes.
/// A read throws StateDamaged if its record is missing or malformed.
class SeenRecords {
 public:
  /// Keeps up to `cached_pages` of the pages that it read, and at least one.
  SeenRecords(StateReader reader, size_t cached_pages);

  Catalog catalog() const;
  void put_catalog(const Catalog& catalog, StateChanges& out) const;

  /// Valid until the next call.
  const Page& page(uint64_t generation, uint32_t number);
  void put_page(uint64_t generation, uint32_t number, const Page& page, StateChanges& out) const;
  void delete_page(uint64_t generation, uint32_t number, StateChanges& out) const;

  /// What one cut added to the open page `number`, from its entry `first` on.
  Page tail(uint64_t generation, uint32_t number, uint32_t first) const;
  void put_tail(uint64_t generation, uint32_t number, uint32_t first, const Page& page,
                StateChanges& out);
  void delete_tails(StateChanges& out);

  bool has_index(uint64_t generation, const GenerationInfo& info) const;
  void read_chunk(uint64_t generation, Part part, uint32_t number, IndexChunk& chunk) const;
  void put_chunk(uint64_t generation, Part part, uint32_t number, const IndexChunk& chunk,
                 StateChanges& out) const;
  /// Says that all of the index has been put.
  void mark_index(uint64_t generation, const GenerationInfo& info, StateChanges& out) const;

  /// Asks for the disk of all older generations back, unless the store has already given it.
  void trim_below(uint64_t generation, StateChanges& out);

  [[noreturn]] void report_damage(uint64_t generation, const std::string& cause) const;

  size_t memory() const { return pages_in_cache_ * sizeof(Page); }

 private:
  struct CachedPage {
    uint64_t generation = 0;
    uint32_t number = 0;
    std::unique_ptr<Page> page;
  };

  template <class Decode>
  auto read(const std::string& key, uint64_t generation, std::string_view what, uint32_t number,
            Decode decode) const;

  StateReader reader_;
  StateKeys keys_;
  std::vector<CachedPage> cache_;  ///< Each page has one place in it.
  size_t pages_in_cache_ = 0;
  std::bitset<Page::capacity> tails_;  ///< Which tail keys are in use, for any page.
  std::string trimmed_below_;
};

}  // namespace weir
