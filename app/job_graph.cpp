#include "app/job_graph.hpp"

#include <fmt/ranges.h>
#include <boost/algorithm/string/replace.hpp>

#include "actors/monitor/json.hpp"
#include "config/text.hpp"

namespace weir {
namespace {

std::string duration_text(Millis duration) {
  std::string text;
  for (const auto& [unit, size] :
       {std::pair{"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"s", 1'000}, {"ms", 1}}) {
    if (duration >= size) text += fmt::format("{}{}", duration / size, unit);
    duration %= size;
  }
  return text;
}

/// A drawing language, as patterns for fmt.
struct Language {
  std::string_view begin;
  std::string_view begin_job;      ///< Its number and name.
  std::string_view step;           ///< Its id, name and subtitle.
  std::string_view edge;           ///< From and to.
  std::string_view labelled_edge;  ///< From, to and label.
  std::string_view end_job;
  std::string_view end;
  std::string (*escape)(std::string_view);
};

std::string escape_for_mermaid(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_plain = config::is_word_character(letter) || (letter & 0x80) != 0 ||
                          std::string_view(" .,:-/").find(letter) != std::string_view::npos;
    escaped += is_plain ? std::string(1, letter) : fmt::format("#{};", int{letter});
  }
  return escaped;
}

std::string escape_for_dot(std::string_view text) {
  const std::string quoted = json_text(text);
  return boost::replace_all_copy(quoted.substr(1, quoted.size() - 2), "&", "&amp;");
}

/// The port's name, and the side of a join that it feeds.
std::string edge_label(const JobPlan& job, const Step& step, size_t side, PortId port) {
  std::vector<std::string_view> words;
  if (job.ports[port].name != "out") words.push_back(job.ports[port].name);
  if (step.keying.sides.size() == 2) words.emplace_back(side == 0 ? "left" : "right");
  return fmt::to_string(fmt::join(words, " as "));
}

std::string draw(const std::vector<JobPlan>& jobs, const Language& language) {
  std::string text(language.begin);
  const auto add = [&](std::string_view pattern, const auto&... values) {
    text += fmt::format(fmt::runtime(pattern), values...);
  };
  for (size_t number = 0; const JobPlan& job : jobs) {
    // Names such as "end" are keywords, so ids are numbers.
    const auto id = [&](size_t step) { return fmt::format("j{}s{}", number, step); };
    add(language.begin_job, number, job.name);
    for (size_t index = 0; const Step& step : job.steps) {
      const std::string detail = step_detail(step);
      add(language.step, id(index), step.name,
          language.escape(step.type + (detail.empty() ? "" : ": ") + detail));
      const auto& sides = step.keying.sides;
      for (size_t side = 0; side < std::max<size_t>(sides.size(), 1); ++side) {
        for (const PortId port : sides.empty() ? step.inputs : sides[side].inputs) {
          const std::string label = edge_label(job, step, side, port);
          add(label.empty() ? language.edge : language.labelled_edge, id(job.ports[port].step),
              id(index), label);
        }
      }
      ++index;
    }
    text += language.end_job;
    ++number;
  }
  return text.append(language.end);
}

}  // namespace

std::string step_detail(const Step& step) {
  if (const auto* source = std::get_if<SourceSpec>(&step.spec))
    return fmt::to_string(fmt::join(source->topics, ", "));
  if (const auto* sink = std::get_if<SinkSpec>(&step.spec))
    return fmt::format("{}{}{}", sink->topic, sink->file.string(), fmt::join(sink->allow, ", "));
  if (const auto* dedup = std::get_if<DedupSpec>(&step.spec))
    return dedup->ttl == forever ? "no ttl" : "ttl " + duration_text(dedup->ttl);
  return {};
}

std::string draw_mermaid(const std::vector<JobPlan>& jobs) {
  return draw(jobs, {.begin = "flowchart LR\n",
                     .begin_job = "  subgraph j{} [\"{}\"]\n",
                     .step = "    {}[\"{}<br>{}\"]\n",
                     .edge = "    {} --> {}\n",
                     .labelled_edge = "    {0} -- \"{2}\" --> {1}\n",
                     .end_job = "  end\n",
                     .escape = escape_for_mermaid});
}

std::string draw_dot(const std::vector<JobPlan>& jobs) {
  return draw(jobs, {.begin = "digraph weir {\n  rankdir=LR\n  node [shape=box, style=rounded]\n",
                     .begin_job = "  subgraph cluster_{} {{\n    label=\"{}\"\n",
                     .step = "    {} [label=\"{}\\n{}\"]\n",
                     .edge = "    {} -> {}\n",
                     .labelled_edge = "    {} -> {} [label=\"{}\"]\n",
                     .end_job = "  }\n",
                     .end = "}\n",
                     .escape = escape_for_dot});
}

}  // namespace weir
