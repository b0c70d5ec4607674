#pragma once

#include <string>
#include <string_view>

#include "app/config_arguments.hpp"

namespace weir {

/// For a command that works on one job.
Plan load_one_job(const ConfigArguments& arguments);

/// An ISO 8601 time, or a duration before now. `otherwise` if the text is empty. A refusal
/// also lists the `other_forms` that the caller takes.
Millis parse_moment(std::string_view flag, const std::string& text, Millis otherwise,
                    std::string_view other_forms = {});

}  // namespace weir
