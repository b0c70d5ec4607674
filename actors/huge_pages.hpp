#pragma once

namespace weir {

/// Asks the kernel to back the heap's further growth with huge pages. State and batches are spread
/// over hundreds of MiB, so with small pages a tenth of a job's CPU goes to finding them.
void use_huge_pages();

}  // namespace weir
