#include "app/key_command.hpp"

#include "app/http/api.hpp"
#include "app/http/node_client.hpp"
#include "messages/json_reader.hpp"

namespace weir {
namespace {

JsonView ask_node(const Plan& plan, const FoundStep& found, const KeyArguments& arguments) {
  std::vector<std::string> parts;
  std::ranges::transform(arguments.parts, std::back_inserter(parts), json_text);
  return NodeClient(plan.node.http, arguments.node)
      .post(arguments.forget ? "forget" : "why",
            {{"job", json_text(found.stage.plan.name)},
             {"group-id", json_text(found.stage.plan.group_id)},
             {"step", json_text(arguments.step)},
             {"key", json_array(parts)}});
}

JsonView read_directory(const FoundStep& found, const KeyArguments& arguments,
                        const std::filesystem::path& directory) {
  const KeyRequest request{.step = arguments.step, .parts = arguments.parts};
  JsonView verdict(verdict_json(request, look_up_stored_key(found, request, directory)));
  fmt::print(stderr, "This is from {}, as it was when that node last ran the shard.\n",
             directory.string());
  return verdict;
}

JsonView find_verdict(const KeyArguments& arguments) {
  const Plan plan = load(arguments.config);
  const Jobs jobs = make_jobs(plan, 1);
  const FoundStep found = find_step(jobs, {}, arguments.step);
  if (!std::ranges::all_of(arguments.parts, is_utf8))
    throw Failure(Remedy::refuse, "a part of the key is not UTF-8 text");
  if (!arguments.state_dir.empty()) return read_directory(found, arguments, arguments.state_dir);
  try {
    return ask_node(plan, found, arguments);
  } catch (const NoNode&) {
    // Only a running shard can write to the changelog.
    if (arguments.forget || !arguments.node.empty() || !file_exists(plan.node.state_dir)) throw;
    return read_directory(found, arguments, plan.node.state_dir);
  }
}

}  // namespace

void key_command(const KeyArguments& arguments) {
  const JsonView verdict = find_verdict(arguments);
  const std::string line =
      arguments.json
          ? verdict.json()
          : fmt::format("{}, in shard {} of {}, is {}", verdict["key"].json(),
                        verdict["shard"].json(), arguments.step, verdict["explanation"].text());
  fmt::print("{}\n", printable(line));
}

}  // namespace weir
