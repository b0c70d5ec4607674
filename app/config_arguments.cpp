#include "app/config_arguments.hpp"

#include "actors/kafka/client.hpp"
#include "actors/standard_types.hpp"
#include "config/load.hpp"

namespace weir {

Plan load(const ConfigArguments& arguments) {
  return load_plan(arguments.file, {.overrides = arguments.overrides,
                                    .jobs = arguments.jobs,
                                    .check_kafka_property = kafka::check_property,
                                    .step_types = with_standard_types(arguments.step_types)});
}

}  // namespace weir
