#pragma once

#include <filesystem>

namespace weir::testing {

/// A small file system that only this program and its children see.
class Disk {
 public:
  explicit Disk(std::filesystem::path mount_point);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  /// Shrinks or grows it until about this much is free.
  void leave_free(size_t bytes) const;
  void make_read_only() const;
  /// Makes it roomy and writable.
  void mend() const;

 private:
  std::filesystem::path path_;
};

}  // namespace weir::testing
