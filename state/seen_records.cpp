#include "state/seen_records.hpp"

#include <cstring>

#include <fmt/core.h>

#include "messages/bytes.hpp"

namespace weir {
namespace {

std::string page_name(uint64_t generation, uint32_t number) {
  std::string bytes;
  ByteWriter(bytes).put(generation).put(number);
  return bytes;
}

std::string index_mark(const GenerationInfo& info) {
  std::string bytes;
  ByteWriter(bytes).put(info.chunks).put(info.digest);
  return bytes;
}

}  // namespace

SeenRecords::SeenRecords(StateReader reader, size_t cached_pages)
    : reader_(std::move(reader)),
      keys_(reader_.space()),
      cache_(std::max<size_t>(cached_pages, 1)),
      trimmed_below_(reader_.get(keys_.trim_mark()).value_or(keys_.generation(0))) {
  reader_.scan_keys(keys_.tails(), [&](std::string_view key) {
    tails_.set(static_cast<uint8_t>(key.back()) % Page::capacity);
  });
}

template <class Decode>
auto SeenRecords::read(const std::string& key, uint64_t generation, std::string_view what,
                       uint32_t number, Decode decode) const {
  const auto bytes = reader_.get(key);
  if (!bytes) report_damage(generation, fmt::format("{} {} is missing", what, number));
  try {
    return decode(std::string_view(*bytes));
  } catch (const FormatError& error) {
    report_damage(generation, fmt::format("{} {} is malformed: {}", what, number, error.what()));
  }
}

void SeenRecords::report_damage(uint64_t generation, const std::string& cause) const {
  reader_.report_damage(fmt::format("generation {}: {}", generation, cause));
}

Catalog SeenRecords::catalog() const {
  const auto bytes = reader_.get(keys_.catalog());
  try {
    return bytes ? Catalog::decode(*bytes) : Catalog{};
  } catch (const FormatError& error) {
    reader_.report_damage(fmt::format("the catalog is malformed: {}", error.what()));
  }
}

void SeenRecords::put_catalog(const Catalog& catalog, StateChanges& out) const {
  out.logged.push_back({keys_.catalog(), catalog.encode()});
}

const Page& SeenRecords::page(uint64_t generation, uint32_t number) {
  constexpr uint64_t stride = 40503;  // Keeps the first pages of generations apart.
  CachedPage& cached = cache_[(generation * stride + number) % cache_.size()];
  if (!cached.page || cached.generation != generation || cached.number != number) {
    auto page = read(keys_.part(generation, Part::page, number), generation, "page", number,
                     [](auto bytes) { return std::make_unique<Page>(Page::decode(bytes)); });
    if (!cached.page) ++pages_in_cache_;
    cached = {generation, number, std::move(page)};
  }
  return *cached.page;
}

void SeenRecords::put_page(uint64_t generation, uint32_t number, const Page& page,
                           StateChanges& out) const {
  std::string bytes;
  page.encode(bytes);
  out.logged.push_back({keys_.part(generation, Part::page, number), std::move(bytes)});
}

void SeenRecords::delete_page(uint64_t generation, uint32_t number, StateChanges& out) const {
  out.logged.push_back({keys_.part(generation, Part::page, number), std::nullopt});
}

Page SeenRecords::tail(uint64_t generation, uint32_t number, uint32_t first) const {
  const std::string name = page_name(generation, number);
  return read(keys_.tail(first), generation, "tail", first, [&](std::string_view bytes) {
    if (!bytes.starts_with(name)) throw FormatError("it belongs to another page");
    return Page::decode(bytes.substr(name.size()));
  });
}

void SeenRecords::put_tail(uint64_t generation, uint32_t number, uint32_t first, const Page& page,
                           StateChanges& out) {
  std::string bytes = page_name(generation, number);
  page.encode(bytes, first);
  out.logged.push_back({keys_.tail(first), std::move(bytes)});
  tails_.set(first);
}

void SeenRecords::delete_tails(StateChanges& out) {
  for (uint32_t first = 0; tails_.any(); ++first) {
    if (tails_[first]) out.logged.push_back({keys_.tail(first), std::nullopt});
    tails_.reset(first);
  }
}

bool SeenRecords::has_index(uint64_t generation, const GenerationInfo& info) const {
  return reader_.get(keys_.part(generation, Part::index_mark, 0)) == index_mark(info);
}

void SeenRecords::read_chunk(uint64_t generation, Part part, uint32_t number,
                             IndexChunk& chunk) const {
  read(keys_.part(generation, part, number), generation, "index chunk", number, [&](auto bytes) {
    if (bytes.size() != sizeof chunk) throw FormatError("it has the wrong size");
    std::memcpy(&chunk, bytes.data(), sizeof chunk);
  });
}

void SeenRecords::put_chunk(uint64_t generation, Part part, uint32_t number,
                            const IndexChunk& chunk, StateChanges& out) const {
  out.derived.push_back({keys_.part(generation, part, number),
                         std::string(reinterpret_cast<const char*>(&chunk), sizeof chunk)});
}

void SeenRecords::mark_index(uint64_t generation, const GenerationInfo& info,
                             StateChanges& out) const {
  out.derived.push_back({keys_.part(generation, Part::index_mark, 0), index_mark(info)});
}

void SeenRecords::trim_below(uint64_t generation, StateChanges& out) {
  std::string bound = keys_.generation(generation);
  if (bound == trimmed_below_) return;
  trimmed_below_ = bound;
  out.trim_below.push_back(std::move(bound));
}

}  // namespace weir
