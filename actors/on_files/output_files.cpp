#include "actors/on_files/output_files.hpp"

#include <sys/file.h>

#include <map>
#include <mutex>
#include <vector>

#include "actors/on_files/descriptor.hpp"
#include "messages/bytes.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

using ByFile = std::map<fs::path, std::vector<const TargetOutputs*>>;

constexpr size_t bytes_per_write = 256 << 10;
/// A symbolic link to the writer's state directory: a link is made whole or not at all.
constexpr std::string_view marker_name = ".weir-writing";

ByFile by_file(const Cuts& cuts) {
  ByFile files;
  for (const auto& cut : cuts) {
    for (const TargetOutputs& outputs : cut->outputs) {
      if (!outputs.target->file.empty())
        files[fs::absolute(outputs.target->file)].push_back(&outputs);
    }
  }
  return files;
}

uint64_t length_of(const fs::path& file) {
  return fs::is_regular_file(file) ? fs::file_size(file) : 0;
}

void write_lines(const Descriptor& file, const std::vector<const TargetOutputs*>& all_outputs) {
  std::string lines;
  for (const TargetOutputs* outputs : all_outputs) {
    for (const Output& output : outputs->records) {
      lines += output.value;
      lines += '\n';
      if (lines.size() < bytes_per_write) continue;
      file.write(lines);
      lines.clear();
    }
  }
  file.write(lines);
}

/// A pipe stays open, since its reader takes a close for the end. It is open for writing only, or
/// it would swallow lines once that reader has gone.
void write_to_pipe(const fs::path& path, const std::vector<const TargetOutputs*>& all_outputs) {
  static std::mutex mutex;
  static std::map<fs::path, Descriptor> pipes;
  const std::scoped_lock lock(mutex);
  write_lines(pipes.try_emplace(path, path, O_WRONLY).first->second, all_outputs);
}

void append(const fs::path& path, const std::vector<const TargetOutputs*>& all_outputs) {
  if (fs::is_other(path)) return write_to_pipe(path, all_outputs);
  const Descriptor file(path, O_RDWR | O_CREAT | O_APPEND);
  const auto length = static_cast<off_t>(length_of(path));
  char last = '\n';
  if (length > 0) file.check(::pread(file.number(), &last, 1, length - 1), "read");
  if (last != '\n') file.write("\n");
  write_lines(file, all_outputs);
  file.sync();
  if (length == 0) Descriptor(path.parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

std::vector<ShardWrite> take_writes(const Cuts& cuts) {
  std::vector<ShardWrite> writes;
  for (const auto& cut : cuts) writes.push_back({cut->shard, std::move(cut->state), {cut->head}});
  return writes;
}

}  // namespace

void append_to_files(const Cuts& cuts) {
  for (const auto& [path, outputs] : by_file(cuts)) append(path, outputs);
}

OutputDirectory::OutputDirectory(const fs::path& directory, LocalState& state,
                                 const fs::path& state_directory)
    : state_(state), owner_(fs::canonical(state_directory)) {
  undo_interrupted_commit();
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw Failure(Remedy::halt, "cannot create {}: {}", directory.string(), error.message());
  directory_ = fs::canonical(directory);
  remove_own_marker(directory_ / marker_name);
}

void OutputDirectory::commit(const Cuts& cuts) {
  const ByFile files = by_file(cuts);
  if (files.empty()) return state_.write(take_writes(cuts));

  const Descriptor lock(directory_, O_RDONLY | O_DIRECTORY);
  lock.check(::flock(lock.number(), LOCK_EX), "lock");
  const fs::path marker = directory_ / marker_name;
  if (fs::is_symlink(marker)) {
    throw Failure(Remedy::halt,
                  "the job with its state in {} was interrupted while it wrote to {}; run it again "
                  "so that it undoes that, or, if its state is gone, delete {}",
                  fs::read_symlink(marker).string(), directory_.string(), marker.string());
  }
  lock.check(::symlink(owner_.c_str(), marker.c_str()), "write to");

  std::string lengths;
  ByteWriter note(lengths);
  note.put_text(marker.string());
  for (const auto& [path, outputs] : files) note.put_text(path.string()).put(length_of(path));
  state_.write({}, lengths);
  try {
    append_to_files(cuts);
  } catch (const Failure&) {
    undo_interrupted_commit();  // Or half a line would stand there until the next run.
    throw;
  }
  state_.write(take_writes(cuts), "");
  fs::remove(marker);
}

void OutputDirectory::undo_interrupted_commit() {
  const std::string lengths = state_.note();
  if (lengths.empty()) return;
  ByteReader note(lengths);
  const fs::path marker = note.get_text();
  while (!note.done()) {
    const fs::path path = note.get_text();
    const auto length = note.get<uint64_t>();
    if (length_of(path) <= length) continue;
    fs::resize_file(path, length);
    Descriptor(path, O_WRONLY).sync();
  }
  state_.write({}, "");
  remove_own_marker(marker);
}

void OutputDirectory::remove_own_marker(const fs::path& marker) const {
  std::error_code absent;
  if (fs::read_symlink(marker, absent) == owner_) fs::remove(marker);
}

}  // namespace weir
