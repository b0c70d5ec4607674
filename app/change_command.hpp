#pragma once

#include <string>

#include "actors/on_kafka/job_change.hpp"
#include "app/config_arguments.hpp"

namespace weir {

struct ChangeArguments {
  ConfigArguments config;
  JobChange change;
  std::string to;
  bool yes = false;
};

/// `weir upgrade` and `weir reset`: say what will change, and once that is confirmed, change it.
void change_command(const ChangeArguments& arguments);

}  // namespace weir
