#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/ledger.hpp"

namespace weir::testing {

/// One step's totals by name: "in", each port, "dead-letter" and its counters.
using Figures = std::map<std::string, int64_t>;

inline Figures figures_of(const StepTotals& totals) {
  Figures figures{{"in", totals.in}};
  figures.insert(totals.ports.begin(), totals.ports.end());
  figures.insert(totals.counters.begin(), totals.counters.end());
  return figures;
}

template <class T>
std::vector<std::string> names_of(const std::map<std::string, T>& named) {
  std::vector<std::string> names;
  names.reserve(named.size());
  for (const auto& entry : named) names.push_back(entry.first);
  return names;
}

}  // namespace weir::testing
