#include "app/completion.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/tree.hpp"

namespace weir {

std::string completions(const CommandHelp& program, const std::string& line) {
  const auto words = config::split_outside(line, ' ');
  const CommandHelp* command = &program;
  std::vector<CommandHelp::Option> options = program.options;
  std::string awaited;  // The value of the option before.
  for (size_t index = 1; index + 1 < words.size(); ++index) {
    const std::string_view word = words[index];
    if (word.empty() || !std::exchange(awaited, {}).empty()) continue;
    for (const auto& option : options) {
      if (std::ranges::count(option.names, word) > 0) awaited = option.value;
    }
    const auto inner = std::ranges::find(command->commands, word, &CommandHelp::name);
    if (inner == command->commands.end()) continue;
    command = &*inner;
    options.insert(options.end(), command->options.begin(), command->options.end());
  }

  std::string lines;
  const auto offer = [&](std::string_view word, std::string_view purpose) {
    if (word.starts_with(words.back())) lines += fmt::format("{}\t{}\n", word, purpose);
  };
  if (awaited.find('|') != std::string::npos) {
    for (const std::string_view choice : config::split_outside(awaited, '|')) offer(choice, "");
  } else if (awaited.empty() && words.back().starts_with('-')) {
    for (const auto& option : options) offer(option.names.back(), option.purpose);
  } else if (awaited.empty()) {
    for (const CommandHelp& inner : command->commands) offer(inner.name, inner.purpose);
  }
  return lines;
}

}  // namespace weir
