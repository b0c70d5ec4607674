#pragma once

#include <cstdint>
#include <deque>

#include "messages/time.hpp"

namespace weir::keyed {

/// The newest pages of a log, which are in the changelog and in RAM but not in the local store.
/// Most state is rewritten or deleted within seconds, and then never costs a write to disk.
class WithheldPages {
 public:
  explicit WithheldPages(Millis longest) : longest_(longest) {}

  bool is_allowed() const { return longest_ > 0; }
  bool empty() const { return runs_.empty(); }
  bool contains(uint64_t page) const { return !empty() && page >= first_; }
  // These three need a page.
  uint64_t first() const { return first_; }
  Millis since() const { return runs_.front().time; }
  bool first_is_due(Millis now) const { return now - since() >= longest_; }

  /// It follows the last.
  void push(uint64_t page, Millis now) {
    if (empty()) first_ = page;
    if (empty() || runs_.back().time != now) runs_.push_back({now});
    runs_.back().last = page;
  }
  void pop() {
    if (first_++ == runs_.front().last) runs_.pop_front();
  }

 private:
  struct Run {
    Millis time = 0;
    uint64_t last = 0;
  };

  Millis longest_;
  uint64_t first_ = 0;
  std::deque<Run> runs_;
};

}  // namespace weir::keyed
