#include "app/file_arguments.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>

#include "actors/on_files/byte_stream.hpp"
#include "messages/failure.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

/// The name under which a file's position is stored, however the command line spells it.
std::string identity_of(const std::string& file) {
  if (file == standard_input) return file;
  if (!fs::exists(file)) throw Failure(Remedy::refuse, "--input: there is no file {:?}", file);
  if (fs::is_directory(file)) throw Failure(Remedy::refuse, "--input: {:?} is a directory", file);
  return fs::is_regular_file(file) ? fs::canonical(file).string() : file;
}

}  // namespace

std::map<std::string, std::vector<Input>> inputs_by_job(const Plan& plan,
                                                        const std::vector<std::string>& arguments) {
  std::map<std::string, std::vector<Input>> inputs;
  std::vector<std::string> pipes;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    const std::string name = equals == std::string::npos ? "" : argument.substr(0, equals);
    std::vector<std::string> sources;
    bool found = false;
    for (const JobPlan& job : plan.jobs) {
      for (const Step& step : job.steps) {
        const auto* source = std::get_if<SourceSpec>(&step.spec);
        if (source == nullptr) continue;
        sources.push_back(step.name);
        if (name != step.name && name != job.name + "." + step.name) continue;
        found = true;
        const Input input{source->topics.front(), 0, identity_of(argument.substr(equals + 1)),
                          step.name};
        if (input.file == standard_input || !fs::is_regular_file(input.file))
          pipes.push_back(input.file);
        auto& known = inputs[job.name];
        if (std::ranges::count(known, input) > 0 || std::ranges::count(pipes, input.file) > 1) {
          throw Failure(Remedy::refuse, "--input: {:?} would be read twice", input.file);
        }
        known.push_back(input);
      }
    }
    if (!found) {
      throw Failure(Remedy::refuse, "--input {:?}: expected STEP=FILE, where STEP is a source: {}",
                    argument, fmt::join(sources, ", "));
    }
  }
  return inputs;
}

}  // namespace weir
