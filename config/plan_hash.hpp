#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/plan.hpp"

// These hashes are stored with a job's state, so a config must keep its hash in every release.
// An option therefore adds nothing to a digest while it has its default.

namespace weir::config {

/// Hashes a sequence of labelled facts.
class Digest {
 public:
  Digest& add(std::string_view label, const std::string& text = "");
  Digest& add(std::string_view label, uint64_t number);
  Digest& add_sorted(std::string_view label, const std::vector<std::string>& texts);
  uint64_t value() const;

 private:
  std::string bytes_;
};

/// Covers how a declared field's value reads, and so not whether it is required.
uint64_t type_hash(const DeclaredField& field);

uint64_t plan_hash(const JobPlan& job);

}  // namespace weir::config
