#include "actors/on_files/text_stream.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "messages/failure.hpp"

namespace weir {
namespace {

constexpr size_t piece_size = 60 << 10;

/// Appends what one read gives.
std::optional<size_t> read_into(std::string& text, ByteStream& stream, int wait_ms) {
  const size_t size = text.size();
  text.resize(size + piece_size);
  const auto count = stream.read(text.data() + size, piece_size, wait_ms);
  text.resize(size + count.value_or(0));
  return count;
}

/// What PowerShell's `>` and a spreadsheet's "Unicode text" write.
class Utf16Stream final : public ByteStream {
 public:
  static bool marks(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  }

  Utf16Stream(std::string path, std::string first_bytes, std::unique_ptr<ByteStream> rest)
      : path_(std::move(path)), undecoded_(std::move(first_bytes)), rest_(std::move(rest)) {}

  bool is_repeatable() const override { return rest_->is_repeatable(); }

  std::optional<size_t> read(char* into, size_t size, int wait_ms) override {
    while (decoded_.empty() && !decode()) {
      const auto count = read_into(undecoded_, *rest_, wait_ms);
      if (count == 0 && !undecoded_.empty()) throw broken();
      if (count.value_or(0) == 0) return count;
    }
    const size_t count = decoded_.copy(into, size);
    decoded_.erase(0, count);
    return count;
  }

 private:
  /// False if no whole character is at hand.
  bool decode() {
    decoded_.resize(2 * undecoded_.size());
    char* from = undecoded_.data();
    char* to = decoded_.data();
    size_t left = undecoded_.size();
    size_t room = decoded_.size();
    if (iconv(decoder_.get(), &from, &left, &to, &room) == SIZE_MAX && errno != EINVAL)
      throw broken();
    undecoded_.erase(0, undecoded_.size() - left);
    decoded_.resize(decoded_.size() - room);
    return !decoded_.empty();
  }

  Failure broken() const {
    return {Remedy::halt, "{} begins as UTF-16 but does not go on so; save it as UTF-8", path_};
  }

  std::string path_;
  std::string undecoded_;
  std::string decoded_;
  std::unique_ptr<ByteStream> rest_;
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{iconv_open("UTF-8", "UTF-16"), iconv_close};
};

}  // namespace

bool TextStream::look_further(int wait_ms) {
  // Whoever looks reads the head from its start each time, so it grows by doubling.
  const size_t before = head_.size();
  std::optional<size_t> count;
  do {
    count = read_into(head_, *bytes_, head_.size() == before ? wait_ms : 0);
  } while (count > 0 && head_.size() < 2 * before);
  head_is_all_ = count == 0;

  if (Utf16Stream::marks(head_)) {
    bytes_ = std::make_unique<Utf16Stream>(path_, std::exchange(head_, {}), std::move(bytes_));
    return look_further(wait_ms);
  }
  if (ends_lines_at_cr_) end_lines_at_cr();
  return head_is_all_ || head_.size() > before;
}

void TextStream::end_lines_at_cr() {
  ends_lines_at_cr_ = true;
  std::ranges::replace(head_, '\r', '\n');
}

std::optional<size_t> TextStream::read(char* into, size_t size, int wait_ms) {
  if (!head_.empty()) {
    const size_t count = head_.copy(into, size, head_read_);
    head_read_ += count;
    if (head_read_ == head_.size()) std::string().swap(head_);
    return count;
  }
  if (head_is_all_) return 0;
  const auto count = bytes_->read(into, size, wait_ms);
  if (ends_lines_at_cr_) std::replace(into, into + count.value_or(0), '\r', '\n');
  return count;
}

}  // namespace weir
