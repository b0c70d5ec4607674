#include "state/lean_env.hpp"

#include <memory>
#include <string>
#include <utility>

#include <leveldb/env.h>

namespace weir {
namespace {

using leveldb::Status;

/// Open only from an append to the next flush.
class LeanFile : public leveldb::WritableFile {
 public:
  LeanFile(std::string path, leveldb::WritableFile* file, bool durable)
      : path_(std::move(path)), file_(file), durable_(durable) {}

  Status Append(const leveldb::Slice& data) override {
    const Status status = open();
    return status.ok() ? file_->Append(data) : status;
  }

  // LevelDB flushes a table after every block, but reads it only once it is synced and closed.
  Status Flush() override { return path_.ends_with(".ldb") ? Status::OK() : Close(); }

  Status Sync() override {
    if (!durable_) return Close();
    Status status = open();
    if (status.ok()) status = file_->Sync();
    return status.ok() ? Close() : status;
  }

  Status Close() override { return file_ ? std::exchange(file_, nullptr)->Close() : Status::OK(); }

 private:
  Status open() {
    if (file_) return Status::OK();
    leveldb::WritableFile* file = nullptr;
    Status status = leveldb::Env::Default()->NewAppendableFile(path_, &file);
    file_.reset(file);
    return status;
  }

  std::string path_;
  std::unique_ptr<leveldb::WritableFile> file_;
  bool durable_;
};

class LeanEnv : public leveldb::EnvWrapper {
 public:
  explicit LeanEnv(bool durable) : EnvWrapper(Default()), durable_(durable) {}

  Status NewWritableFile(const std::string& path, leveldb::WritableFile** result) override {
    Status status = target()->NewWritableFile(path, result);
    if (!status.ok()) return status;
    *result = new LeanFile(path, *result, durable_);
    // A new log may stay empty for long.
    return (*result)->Flush();
  }

  Status LockFile(const std::string& /*path*/, leveldb::FileLock** lock) override {
    *lock = nullptr;
    return Status::OK();
  }

  Status NewLogger(const std::string& /*path*/, leveldb::Logger** logger) override {
    *logger = nullptr;
    return Status::OK();
  }

 private:
  bool durable_;
};

}  // namespace

leveldb::Env& lean_env(bool durable) {
  static LeanEnv synced(true);
  static LeanEnv unsynced(false);
  return durable ? synced : unsynced;
}

}  // namespace weir
