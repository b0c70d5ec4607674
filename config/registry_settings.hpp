#pragma once

#include "config/section.hpp"

namespace weir::config {

/// Null if the section is absent.
std::shared_ptr<const RegistrySettings> read_registry_settings(const Option& registry);

}  // namespace weir::config
