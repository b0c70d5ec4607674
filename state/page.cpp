#include "state/page.hpp"

#include <algorithm>
#include <cstring>

#include "messages/bytes.hpp"

namespace weir {
namespace {

constexpr size_t entry_bytes = 2 * sizeof(uint64_t) + sizeof(int32_t);

}  // namespace

Page Page::decode(std::string_view bytes) {
  ByteReader in(bytes);
  Page page;
  page.base_ = in.get<Millis>();
  page.has_base_ = true;
  const size_t size = (bytes.size() - sizeof(Millis)) / entry_bytes;
  if (size == 0 || size > capacity) throw FormatError("a page has no entries, or too many");
  page.size_ = static_cast<uint32_t>(size);
  const auto read = [&](auto& column) {
    const auto taken = in.take(size * sizeof(column[0]));
    std::memcpy(column.data(), taken.data(), taken.size());
  };
  read(page.low_);
  read(page.high_);
  read(page.offset_);
  if (!in.done()) throw FormatError("a page ends within an entry");
  std::transform(page.low_.begin(), page.low_.begin() + page.size_, page.marks_.begin(), mark_of);
  const auto overflows = [&](int32_t offset) {
    Millis time = 0;
    return offset != forgotten && __builtin_add_overflow(page.base_, offset, &time);
  };
  if (std::any_of(page.offset_.begin(), page.offset_.begin() + page.size_, overflows))
    throw FormatError("a page holds an impossible time");
  return page;
}

void Page::encode(std::string& out, uint32_t first) const {
  const size_t count = size_ - first;
  out.reserve(out.size() + sizeof base_ + count * entry_bytes);
  ByteWriter(out).put(base_);
  const auto write = [&](const auto& column) {
    out.append(reinterpret_cast<const char*>(column.data() + first), count * sizeof(column[0]));
  };
  write(low_);
  write(high_);
  write(offset_);
}

}  // namespace weir
