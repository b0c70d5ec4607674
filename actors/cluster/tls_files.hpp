#pragma once

#include "config/plan.hpp"

namespace weir {

/// Refuses files that would not give mutual TLS. CAF looks at them only at the first connection,
/// and then aborts the process.
void check_tls_files(const TlsFiles& files);

}  // namespace weir
