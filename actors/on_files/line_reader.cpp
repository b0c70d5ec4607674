#include "actors/on_files/line_reader.hpp"

#include <algorithm>
#include <utility>

#include "actors/heads.hpp"
#include "actors/log.hpp"
#include "messages/failure.hpp"
#include "messages/json_reader.hpp"

namespace weir {
namespace {

constexpr size_t fetch_size = 60 << 10;
constexpr int idle_wait_ms = 100;
constexpr size_t kept_of_long_line = 1 << 10;

}  // namespace

LineReader::LineReader(std::string job, Input input, const SourceSpec* source,
                       const std::vector<Head>& heads)
    : job_(std::move(job)), input_(std::move(input)), source_(source) {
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
    log_info(job_, "{} has changed since it was read; reading it as a new file", input_.file);
    start(furthest.incarnation + 1);
    return;
  }
  if (const Position lowest = lowest_position(heads, input_); lowest != furthest) {
    start(furthest.incarnation);
    if (lowest.incarnation == furthest.incarnation) skip_to(lowest.offset);
  }
  log_info(job_, "{} was read before; carrying on at line {}", input_.file, line_);
}

void LineReader::start(uint32_t incarnation) {
  stream_.emplace(input_.file);
  layout_.reset();
  position_ = {.incarnation = incarnation};
  line_ = 1;
  XXH3_64bits_reset(&hash_);
}

bool LineReader::learn_layout() {
  if (layout_) return true;
  layout_ = source_ == nullptr ? FileLayout{} : find_layout(*stream_, *source_, idle_wait_ms);
  return layout_.has_value();
}

bool LineReader::skip_to(int64_t offset) {
  learn_layout();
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

bool LineReader::read(Records& records, const BatchLimit& limit) {
  if (!learn_layout()) return true;
  if (position_.offset == 0 && layout_->title_size > 0)
    log_info(job_, "{}: passing over the title above its header", input_.file);
  Range& range = records.ranges.emplace_back(input_, position_.offset, position_);
  // A piece is taken whole, so it must not hold many more records than the limit.
  const size_t wanted = std::min(fetch_size, limit.records * 8);
  bool more = true;
  for (int wait_ms = idle_wait_ms; more && !limit.is_reached(records); wait_ms = 0) {
    char* piece = records.arena.allocate(open_row_.size() + wanted);
    const auto count = stream_->read(std::ranges::copy(open_row_, piece).out, wanted, wait_ms);
    if (!count) break;
    more = *count > 0;
    take_piece({piece, open_row_.size() + *count}, !more, range, records);
    if (!more) take_end(range, records);
    // A piece that a pipe left nearly empty, or a long line, takes memory all the same.
    records.weight = std::max(records.weight, records.arena.bytes());
  }
  if (!more) range.complete_until = forever;
  if (more && range.to.offset == range.from) records.ranges.pop_back();
  return more;
}

size_t LineReader::first_record(std::string_view text, bool ends_input) {
  if (layout_->json) return layout_->json->first_record(text);
  if (layout_->csv && begun_size_ == 0) return layout_->csv->first_record(text, ends_input);
  return text.find('\n') + 1;
}

/// Records point into the piece. Only one that spans pieces is copied.
void LineReader::take_piece(std::string_view piece, bool ends_input, Range& range,
                            Records& records) {
  std::string_view begun = piece;
  while (const size_t size = first_record(begun, ends_input)) {
    add_record(begun.substr(0, size), range, records);
    begun.remove_prefix(size);
  }
  if (begun.size() < piece.size()) {
    XXH3_64bits_update(&hash_, piece.data(), piece.size() - begun.size());
    mark(range);
  }
  const bool is_open_row = layout_->csv && !ends_input && begun_size_ == 0 &&
                           begun.size() <= CsvRows::longest_multiline_row;
  open_row_ = is_open_row ? begun : "";
  if (is_open_row) return;
  XXH3_64bits_update(&hash_, begun.data(), begun.size());
  begun_size_ += begun.size();
  if (layout_->json) begun_lines_ += std::ranges::count(begun, '\n');
  if (begun_.size() <= max_line_bytes) begun_ += begun;
}

/// The last line needs no line break.
void LineReader::take_end(Range& range, Records& records) {
  if (layout_->json) {
    layout_->json->end_input();
    // The closing bracket stays unread, so an array that grows is the same file up to here.
    if (layout_->json->fault().empty() && begun_.size() == begun_size_ &&
        JsonRecords::without_gaps(begun_).empty())
      return;
  }
  add_record("", range, records);
  mark(range);
}

void LineReader::add_record(std::string_view ending, const Range& range, Records& records) {
  auto& [csv, json, title_size] = *layout_;
  Record record{.range = &range, .offset = position_.offset, .line = line_, .value = ending};
  line_ += csv || json ? std::exchange(begun_lines_, 0) + std::ranges::count(ending, '\n') : 1;
  const size_t size = begun_size_ + ending.size();
  position_.offset += static_cast<int64_t>(size);
  if (std::exchange(begun_size_, 0) > 0) {
    record.oversized = size > max_line_bytes;
    begun_ += ending;
    record.value = records.arena.copy(
        std::string_view(begun_).substr(0, record.oversized ? kept_of_long_line : size));
    begun_.clear();
  }
  if (json) trim_json(record);
  // Any line may begin with the mark, where files that had one were joined.
  std::string_view& value = record.value = without_bom(record.value);
  while (value.ends_with('\n') || value.ends_with('\r')) value.remove_suffix(1);
  const bool is_blank = value.find_first_not_of(" \t") == std::string_view::npos;
  const bool is_title = std::cmp_less(record.offset, title_size);
  if (record.oversized ||
      !(is_blank || is_title || (csv && csv->holds_no_data(record, records.arena))))
    records.add(record);
}

/// What follows a fault may be part of the broken record, and must not pass for an event.
void LineReader::trim_json(Record& record) const {
  const std::string_view value = JsonRecords::without_gaps(record.value);
  record.line += std::count(record.value.data(), value.data(), '\n');
  record.value = value;
  if (layout_->json->fault().empty()) return;
  throw Failure(Remedy::halt, "{}, line {}: the JSON value that begins here is broken: {}",
                input_.file, record.line, layout_->json->fault());
}

void LineReader::mark(Range& range) {
  position_.digest = XXH3_64bits_digest(&hash_);
  range.to = position_;
}

}  // namespace weir
