#include "actors/on_files/line_reader.hpp"

#include <algorithm>

#include "actors/heads.hpp"
#include "actors/log.hpp"
#include "messages/json_reader.hpp"

namespace weir {
namespace {

constexpr size_t fetch_size = 60 << 10;
constexpr int idle_wait_ms = 100;
constexpr size_t kept_of_long_line = 1 << 10;

}  // namespace

LineReader::LineReader(const std::string& job, Input input, const std::vector<Head>& heads)
    : input_(std::move(input)) {
  Position furthest;
  for (const Head& head : heads) furthest = std::max(furthest, position_in(head.next, input_));
  start(furthest.incarnation);
  if (furthest.offset == 0) return;
  if (!stream_->is_repeatable()) {
    ++position_.incarnation;
    return;
  }
  // Shards may stand anywhere up to `furthest`, so the file must be the same that far.
  if (!skip_to(furthest.offset) || XXH3_64bits_digest(&hash_) != furthest.digest) {
    log_info(job, "{} has changed since it was read; reading it as a new file", input_.file);
    start(furthest.incarnation + 1);
    return;
  }
  if (const Position lowest = lowest_position(heads, input_); lowest != furthest) {
    start(furthest.incarnation);
    if (lowest.incarnation == furthest.incarnation) skip_to(lowest.offset);
  }
  log_info(job, "{} was read before; carrying on at line {}", input_.file, line_);
}

void LineReader::start(uint32_t incarnation) {
  stream_ = ByteStream::open(input_.file);
  position_ = {.incarnation = incarnation};
  line_ = 1;
  XXH3_64bits_reset(&hash_);
}

bool LineReader::skip_to(int64_t offset) {
  std::string piece(fetch_size, '\0');
  while (position_.offset < offset) {
    const auto wanted = std::min(piece.size(), static_cast<size_t>(offset - position_.offset));
    const std::string_view bytes(piece.data(), stream_->read(piece.data(), wanted, 0).value_or(0));
    if (bytes.empty()) return false;
    line_ += std::ranges::count(bytes, '\n');
    XXH3_64bits_update(&hash_, bytes.data(), bytes.size());
    position_.offset += std::ssize(bytes);
  }
  return true;
}

bool LineReader::read(Records& records) {
  Range& range = records.ranges.emplace_back(input_, position_.offset, position_);
  bool more = true;
  for (int wait_ms = idle_wait_ms; more && !records.full(); wait_ms = 0) {
    char* piece = records.arena.allocate(fetch_size);
    const auto count = stream_->read(piece, fetch_size, wait_ms);
    if (!count) break;
    more = *count > 0;
    if (more) {
      take_piece({piece, *count}, range, records);
    } else {
      add_line("", range, records);  // The last line needs no line break.
      mark(range);
    }
    // A piece that a pipe left nearly empty, or a long line, takes memory all the same.
    records.weight = std::max(records.weight, records.arena.bytes());
  }
  if (!more) range.complete_until = forever;
  if (more && range.to.offset == range.from) records.ranges.pop_back();
  return more;
}

/// Records point into the piece. Only a line that spans pieces is copied.
void LineReader::take_piece(std::string_view piece, Range& range, Records& records) {
  const std::string_view whole_lines = piece.substr(0, piece.rfind('\n') + 1);
  if (!whole_lines.empty()) {
    XXH3_64bits_update(&hash_, whole_lines.data(), whole_lines.size());
    for (std::string_view rest = whole_lines; !rest.empty();) {
      const size_t size = rest.find('\n') + 1;
      add_line(rest.substr(0, size), range, records);
      rest.remove_prefix(size);
    }
    mark(range);
  }
  const std::string_view begun = piece.substr(whole_lines.size());
  XXH3_64bits_update(&hash_, begun.data(), begun.size());
  begun_size_ += begun.size();
  if (begun_.size() <= max_line_bytes) begun_ += begun;
}

void LineReader::add_line(std::string_view ending, const Range& range, Records& records) {
  Record record{.range = &range, .offset = position_.offset, .line = line_++, .value = ending};
  const size_t size = begun_size_ + ending.size();
  position_.offset += static_cast<int64_t>(size);
  if (std::exchange(begun_size_, 0) > 0) {
    record.oversized = size > max_line_bytes;
    begun_ += ending;
    record.value = records.arena.copy(
        std::string_view(begun_).substr(0, record.oversized ? kept_of_long_line : size));
    begun_.clear();
  }
  // Any line may begin with the mark, where files that had one were joined.
  std::string_view& value = record.value = without_bom(record.value);
  while (value.ends_with('\n') || value.ends_with('\r')) value.remove_suffix(1);
  if (value.find_first_not_of(" \t") != std::string_view::npos || record.oversized)
    records.add(record);
}

void LineReader::mark(Range& range) {
  position_.digest = XXH3_64bits_digest(&hash_);
  range.to = position_;
}

}  // namespace weir
