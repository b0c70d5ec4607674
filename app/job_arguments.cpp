#include "app/job_arguments.hpp"

#include "actors/steps/field_types.hpp"
#include "config/units.hpp"
#include "messages/failure.hpp"

namespace weir {

Plan load_one_job(const ConfigArguments& arguments) {
  Plan plan = load(arguments);
  if (plan.jobs.size() > 1)
    throw Failure(Remedy::refuse, "the config has several jobs; name one with --job");
  return plan;
}

Millis parse_moment(std::string_view flag, const std::string& text, Millis otherwise,
                    std::string_view other_forms) {
  if (text.empty()) return otherwise;
  if (const auto age = config::parse_duration(text)) return wall_clock() - *age;
  if (const auto time = parse_iso_time(text)) return *time;
  throw Failure(Remedy::refuse,
                "{} {:?}: expected {}a time such as 2027-01-31T08:00:00Z, or an age such as 2h",
                flag, text, other_forms);
}

}  // namespace weir
