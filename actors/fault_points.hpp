#pragma once

#include <string>
#include <string_view>

namespace weir {

/// Lets the fault suite strike at an exact step. Unless WEIR_FAULT_FILE is set, it does nothing.
///
/// If that file holds `POINT ACTION` for this point, it is deleted. The actions `stop` and `kill`
/// then signal this process; any other is returned, for the caller to act out.
std::string fault_point(std::string_view point);

}  // namespace weir
