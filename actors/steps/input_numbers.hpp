#pragma once

#include <map>
#include <string>
#include <vector>

#include "state/states.hpp"

namespace weir {

/// Numbers the inputs that a step's stored events came from, since a topic's or a file's name can
/// be as long as an event. The list lies under the empty key, which no event has.
class InputNumbers {
 public:
  explicit InputNumbers(KeyedStore& store) : store_(store), stored_(store, "inputs") {
    store_.select("");
    stored_.for_each([this](const std::string& input) { number(input); });
    stored_count_ = inputs_.size();
  }

  size_t number(std::string_view input) {
    if (const auto found = numbers_.find(input); found != numbers_.end()) return found->second;
    inputs_.push_back(numbers_.emplace(input, inputs_.size()).first->first);
    return inputs_.size() - 1;
  }
  std::string_view at(size_t number) const { return inputs_.at(number); }

  /// Call it before each cut. It selects another key.
  void store_new() {
    store_.select("");
    while (stored_count_ < inputs_.size()) stored_.add(std::string(inputs_[stored_count_++]));
  }

 private:
  KeyedStore& store_;
  ListState<std::string> stored_;
  size_t stored_count_ = 0;
  std::map<std::string, size_t, std::less<>> numbers_;
  std::vector<std::string_view> inputs_;
};

}  // namespace weir
