#include "actors/on_files/byte_stream.hpp"

#include <poll.h>
#include <zlib.h>

#include "actors/on_files/descriptor.hpp"

namespace weir {
namespace {

/// zlib passes a file that is not gzip through as it is.
class FileStream final : public ByteStream {
 public:
  explicit FileStream(const std::string& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) {
      throw Failure(Remedy::halt, "cannot open {}: {}", path,
                    std::generic_category().message(errno));
    }
  }

  bool is_repeatable() const override { return true; }

  std::optional<size_t> read(char* into, size_t size, int /*wait_ms*/) override {
    const int count = gzread(file_.get(), into, static_cast<unsigned>(size));
    int code = Z_OK;
    const char* error = gzerror(file_.get(), &code);
    if (count <= 0 && code != Z_OK) throw Failure(Remedy::halt, "cannot read {}", error);
    return count;
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

class PipeStream final : public ByteStream {
 public:
  explicit PipeStream(const std::string& path)
      : pipe_(path == standard_input ? Descriptor::of_standard_input()
                                     : Descriptor(path, O_RDONLY | O_NONBLOCK)) {}

  bool is_repeatable() const override { return false; }

  std::optional<size_t> read(char* into, size_t size, int wait_ms) override {
    pollfd wanted{.fd = pipe_.number(), .events = POLLIN};
    if (::poll(&wanted, 1, wait_ms) <= 0) return std::nullopt;
    return pipe_.check(::read(pipe_.number(), into, size), "read");
  }

 private:
  Descriptor pipe_;
};

}  // namespace

std::unique_ptr<ByteStream> ByteStream::open(const std::string& path) {
  if (path != standard_input && std::filesystem::is_regular_file(path)) {
    return std::make_unique<FileStream>(path);
  }
  return std::make_unique<PipeStream>(path);
}

}  // namespace weir
