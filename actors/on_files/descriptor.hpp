#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "messages/failure.hpp"

namespace weir {

/// An open file. Every error halts the job, naming the file.
class Descriptor {
 public:
  Descriptor(std::filesystem::path path, int flags)
      : path_(std::move(path)),
        number_(check(::open(path_.c_str(), flags | O_CLOEXEC, 0666), "open")) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  static Descriptor of_standard_input() { return {::dup(STDIN_FILENO), "standard input"}; }
  static Descriptor of_standard_output() { return {::dup(STDOUT_FILENO), "standard output"}; }
  static Descriptor in_memory() { return {::memfd_create("weir", MFD_CLOEXEC), "a buffer"}; }

  int number() const { return number_; }

  /// Passes on the result of a system call on this file, unless it failed.
  template <class Result>
  Result check(Result result, std::string_view verb) const {
    if (result >= 0) return result;
    throw Failure(Remedy::halt, "cannot {} {}: {}", verb, path_.string(),
                  std::generic_category().message(errno));
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      bytes.remove_prefix(
          static_cast<size_t>(check(::write(number_, bytes.data(), bytes.size()), "write")));
    }
  }

  void sync() const { check(::fdatasync(number_), "sync"); }

 private:
  Descriptor(int number, const char* name) : path_(name), number_(check(number, "open")) {}

  std::filesystem::path path_;
  int number_;
};

}  // namespace weir
