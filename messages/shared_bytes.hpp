#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace weir {

/// Bytes that never change, so that a commit and a cache can hold the same ones.
struct SharedBytes {
  SharedBytes(std::shared_ptr<const char> data, size_t size) : data(std::move(data)), size(size) {}
  SharedBytes(std::string bytes) : size(bytes.size()) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    data = {owner, owner->data()};
  }

  operator std::string_view() const { return {data.get(), size}; }

  std::shared_ptr<const char> data;
  size_t size;
};

}  // namespace weir
