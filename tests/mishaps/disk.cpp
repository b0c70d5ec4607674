#include "tests/mishaps/disk.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <fstream>

namespace weir::testing {
namespace {

namespace fs = std::filesystem;

constexpr size_t roomy = 1 << 30;

void check(int result, const char* action) {
  if (result != 0) throw std::system_error(errno, std::generic_category(), action);
}

/// A user namespace can only be made before any thread is.
class OwnMounts : public ::testing::Environment {
  void SetUp() override {
    if (unshare(CLONE_NEWNS) != 0) {
      const std::string user = fmt::format("0 {} 1", getuid());
      const std::string group = fmt::format("0 {} 1", getgid());
      check(unshare(CLONE_NEWUSER | CLONE_NEWNS), "these tests need root or user namespaces");
      std::ofstream("/proc/self/setgroups") << "deny";
      std::ofstream("/proc/self/uid_map") << user;
      std::ofstream("/proc/self/gid_map") << group;
    }
    check(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "keep mounts private");
  }
};

const auto* const own_mounts = ::testing::AddGlobalTestEnvironment(new OwnMounts);

void mount_with(const fs::path& path, unsigned long flags, size_t size) {
  check(mount("tmpfs", path.c_str(), "tmpfs", flags, fmt::format("size={}", size).c_str()),
        "mount");
}

}  // namespace

Disk::Disk(fs::path mount_point) : path_(std::move(mount_point)) {
  fs::create_directories(path_);
  mount_with(path_, 0, roomy);
}

Disk::~Disk() {
  umount2(path_.c_str(), MNT_DETACH);
}

void Disk::leave_free(size_t bytes) const {
  std::ofstream(path_ / ".ballast") << "A size of 0 would mean no limit.";
  const fs::space_info space = fs::space(path_);
  mount_with(path_, MS_REMOUNT, space.capacity - space.free + bytes);
}

void Disk::make_read_only() const {
  mount_with(path_, MS_REMOUNT | MS_RDONLY, roomy);
}

void Disk::mend() const {
  mount_with(path_, MS_REMOUNT, roomy);
  fs::remove(path_ / ".ballast");
}

}  // namespace weir::testing
