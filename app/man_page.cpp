#include "app/man_page.hpp"

#include <fmt/format.h>

#include "app/exit_code.hpp"

namespace weir {
namespace {

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '-' ? R"(\-)" : letter == '\\' ? R"(\e)" : std::string(1, letter);
  return escaped;
}

std::string entry(std::string_view term, std::string_view value, std::string_view purpose) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n\\&{}.\n", roff(term),
                     value.empty() ? "" : fmt::format(R"( \fI{}\fR)", roff(value)), roff(purpose));
}

std::string options_of(const CommandHelp& command) {
  std::string text;
  for (const auto& [names, value, purpose] : command.options)
    text += entry(fmt::to_string(fmt::join(names, ", ")), value, purpose);
  return text;
}

std::string commands_of(const CommandHelp& outer, const std::string& path) {
  std::string text;
  for (const CommandHelp& command : outer.commands) {
    std::string usage = path + ' ' + command.name;
    if (!command.commands.empty()) {
      text += commands_of(command, usage);
      continue;
    }
    std::string arguments;
    for (const auto& [name, purpose, is_required, repeats] : command.arguments) {
      usage += (is_required ? ' ' + name : " [" + name + ']') + (repeats ? "..." : "");
      arguments += entry(name, "", purpose);
    }
    text += fmt::format(".SS {}\n{}.\n{}{}", roff(usage), roff(command.purpose), arguments,
                        options_of(command));
  }
  return text;
}

}  // namespace

std::string man_page(const CommandHelp& program) {
  return fmt::format(R"(.TH WEIR 1 "" "weir {}"
.SH NAME
weir \- {}
.SH SYNOPSIS
.B weir
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
A YAML or INI file describes the jobs.
Data goes to standard output, and logs go to standard error.
Readers of weir's output must set
.BR isolation.level=read_committed .
.SH OPTIONS
{}.SH COMMANDS
{}.SH EXIT STATUS
0 when done, {} for a failure at run time, and {} for bad usage or config.
.SH FILES
Under the installation's prefix, such as
.IR /usr :
.TP
.I share/doc/weir
The manual.
.TP
.I share/weir/jobs
Example jobs, with tests and sample input.
)",
                     WEIR_VERSION, roff(program.purpose), options_of(program),
                     commands_of(program, program.name), exit_failed, exit_bad_usage);
}

}  // namespace weir
