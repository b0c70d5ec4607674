#include "actors/huge_pages.hpp"

#ifdef WEIR_TCMALLOC
#include <sys/mman.h>

#include <algorithm>

#include <gperftools/malloc_extension.h>

namespace weir {
namespace {

/// tcmalloc calls it under a lock of its own.
class HugePages final : public SysAllocator {
 public:
  HugePages() : system_(MallocExtension::instance()->GetSystemAllocator()) {
    MallocExtension::instance()->SetSystemAllocator(this);
  }

  void* Alloc(size_t size, size_t* actual_size, size_t alignment) override {
    constexpr size_t huge_page = 2 << 20;
    constexpr size_t small_heap = 16 << 20;  // It gains nothing, and would only grow.
    grown_ += size;
    if (grown_ <= small_heap || actual_size == nullptr)
      return system_->Alloc(size, actual_size, alignment);
    void* start = system_->Alloc(size, actual_size, std::max(alignment, huge_page));
    if (start != nullptr) madvise(start, *actual_size, MADV_HUGEPAGE);
    return start;
  }

 private:
  SysAllocator* system_;
  size_t grown_ = 0;
};

}  // namespace

void use_huge_pages() {
  [[maybe_unused]] static const auto* const until_exit = new HugePages;
}

}  // namespace weir
#else
void weir::use_huge_pages() {}
#endif
