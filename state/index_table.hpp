#pragma once

#include <algorithm>
#include <vector>

#include "state/index_chunk.hpp"

namespace weir {

/// The chunks of an index's tags, or of its locators. Tables come and go in all sizes, so they lie
/// in blocks of one size: what one frees then serves any other.
class IndexTable {
 public:
  size_t size() const { return size_; }
  IndexChunk& operator[](size_t number) { return blocks_[number / block][number % block]; }
  const IndexChunk& operator[](size_t number) const {
    return blocks_[number / block][number % block];
  }

  /// Added chunks are empty.
  void resize(size_t chunks) {
    blocks_.resize((chunks + block - 1) / block);
    for (size_t number = std::min(size_, chunks) / block; number < blocks_.size(); ++number) {
      blocks_[number].resize(std::min(block, chunks - number * block));
      blocks_[number].shrink_to_fit();
    }
    size_ = chunks;
  }

 private:
  static constexpr size_t block = 32;

  std::vector<std::vector<IndexChunk>> blocks_;
  size_t size_ = 0;
};

}  // namespace weir
