#include "state/state_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include "messages/key.hpp"
#include "state/errors.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

/// Every store of an earlier format is also one of this format.
constexpr uint32_t store_format = 2;

constexpr std::string_view format_file = "format";
constexpr std::string_view unsynced_file = "unsynced";
constexpr std::string_view closed_file = "closed";
constexpr std::string_view trash_directory = "trash";

[[noreturn]] void fail(const fs::path& path, std::string_view action, int error = errno) {
  throw StateError(path,
                   fmt::format("cannot {}: {}", action, std::generic_category().message(error)));
}

/// Runs a function of std::filesystem that reports through an error code.
template <class Call>
void attempt(const fs::path& path, std::string_view action, Call call) {
  std::error_code error;
  call(error);
  if (error) fail(path, action, error.value());
}

void sync_path(const fs::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail(path, "open");
  const int error = ::fsync(file) == 0 ? 0 : errno;
  ::close(file);
  if (error != 0) fail(path, "sync", error);
}

void sync_tree(const fs::path& path) {
  for (const fs::path& child : list_directory(path)) sync_tree(child);
  sync_path(path);
}

void remove_tree(const fs::path& path) {
  attempt(path, "remove", [&](auto& error) { fs::remove_all(path, error); });
}

void rename_path(const fs::path& from, const fs::path& to) {
  attempt(from, "rename", [&](auto& error) { fs::rename(from, to, error); });
}

std::string read_line(const fs::path& path) {
  std::ifstream file(path);
  if (!file) fail(path, "read");
  std::string line;
  std::getline(file, line);
  return line;
}

void write_line_durably(const fs::path& path, const std::string& line) {
  const fs::path draft = path.string() + ".new";
  if (!(std::ofstream(draft) << line << '\n' << std::flush)) fail(draft, "write");
  sync_path(draft);
  rename_path(draft, path);
  sync_path(path.parent_path());
}

uint64_t read_number(const fs::path& path) {
  const std::string line = read_line(path);
  uint64_t number = 0;
  std::from_chars(line.data(), line.data() + line.size(), number);
  return number;
}

std::string boot_id() {
  return read_line("/proc/sys/kernel/random/boot_id");
}

}  // namespace

fs::path store_path(const fs::path& state_dir, const std::string& label, StoreKind kind) {
  return state_dir / label / (kind == StoreKind::kafka ? "kafka" : "files");
}

StateDirectory::StateDirectory(fs::path path, bool sync) : path_(std::move(path)), sync_(sync) {
  make_directories(path_, true);
  const fs::path lock_file = path_ / "lock";
  lock_ = ::open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (lock_ < 0) fail(lock_file, "open");
  if (::flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
  const int error = errno;
  ::close(lock_);
  if (error != EWOULDBLOCK) fail(lock_file, "lock", error);
  throw StateError(path_, "in use by another process; stop it, or choose another --state-dir");
}

StateDirectory::~StateDirectory() {
  ::close(lock_);
}

fs::path StateDirectory::pages(ShardId shard) const {
  return pages() / std::to_string(shard);
}

fs::path StateDirectory::pages(ShardId shard, const StateSpace& space) const {
  // A step's name need not be a legal file name.
  return pages(shard) / fmt::format("{:016x}.{}", fingerprint(space.step, 0).low, space.epoch);
}

bool StateDirectory::holds_store() const {
  if (!file_exists(path_ / format_file)) return false;
  const auto format = static_cast<uint32_t>(read_number(path_ / format_file));
  if (format > store_format)
    throw StateError(path_, "it has " + format_refusal(format, store_format));
  if (format == 0) throw StateDamaged(path_, "its format file holds no version");
  if (file_exists(path_ / unsynced_file) && read_line(path_ / unsynced_file) != boot_id()) {
    throw StateDamaged(path_, "the host restarted before it was closed");
  }
  require_whole_head();
  return true;
}

/// LevelDB takes a missing or shortened log for the end of its writes. The store would then be
/// older than the outputs, which would be written again.
void StateDirectory::require_whole_head() const {
  if (!file_exists(head() / "CURRENT")) throw StateDamaged(path_, "its head database is missing");
  const auto is_log = [](const fs::path& file) { return file.extension() == ".log"; };
  if (std::ranges::none_of(list_directory(head()), is_log))
    throw StateDamaged(head(), "its .log file is missing");
  if (file_exists(path_ / closed_file) && bytes_in(head()) < read_number(path_ / closed_file))
    throw StateDamaged(head(), "its files are shorter than when it was closed");
}

void StateDirectory::stamp() {
  if (file_exists(path_ / format_file) && read_number(path_ / format_file) == store_format) return;
  write_line_durably(path_ / format_file, std::to_string(store_format));
}

void StateDirectory::unstamp() {
  if (!file_exists(path_ / format_file)) return;
  remove_tree(path_ / format_file);
  sync_path(path_);
}

void StateDirectory::begin_writes() {
  if (file_exists(path_ / closed_file)) {
    remove_tree(path_ / closed_file);
    sync_path(path_);
  }
  if (sync_) return sync_all();
  write_line_durably(path_ / unsynced_file, boot_id());
}

void StateDirectory::end_writes() {
  sync_all();
  write_line_durably(path_ / closed_file, std::to_string(bytes_in(head())));
}

void StateDirectory::sync_all() {
  if (!file_exists(path_ / unsynced_file)) return;
  sync_tree(path_);
  remove_tree(path_ / unsynced_file);
  sync_path(path_);
}

void StateDirectory::remove(const fs::path& directory) {
  if (!file_exists(directory)) return;
  empty_trash();
  rename_path(directory, path_ / trash_directory);
  if (sync_) sync_path(directory.parent_path());
  empty_trash();
}

void StateDirectory::empty_trash() {
  remove_tree(path_ / trash_directory);
}

bool file_exists(const fs::path& path) {
  bool found = false;
  attempt(path, "look up", [&](auto& error) { found = fs::exists(path, error); });
  return found;
}

std::vector<fs::path> list_directory(const fs::path& path) {
  std::vector<fs::path> children;
  if (std::error_code absent; !fs::is_directory(path, absent)) return children;
  attempt(path, "list", [&](auto& error) {
    for (fs::directory_iterator at(path, error), end; at != end; at.increment(error)) {
      children.push_back(at->path());
    }
  });
  return children;
}

uintmax_t bytes_in(const fs::path& directory) {
  uintmax_t bytes = 0;
  for (const fs::path& file : list_directory(directory)) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(file, gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

void make_directories(const fs::path& path, bool sync) {
  if (file_exists(path)) return;
  const fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  make_directories(parent, sync);
  attempt(path, "create", [&](auto& error) { fs::create_directory(path, error); });
  if (sync) sync_path(parent);
}

}  // namespace weir
