#include "actors/testing/case_reader.hpp"

#include "actors/testing/json_text.hpp"
#include "actors/testing/test_values.hpp"
#include "messages/json_writer.hpp"

namespace weir::testing {
namespace {

using config::Diagnostics;
using config::Names;
using config::Option;
using config::Section;
using config::Tree;
using Shape = Tree::Shape;

/// Reports an entry whose key is none of `known`.
template <class T>
const T* look_up(const Option& entry, const std::map<std::string, T>& known,
                 std::string_view what) {
  if (const auto found = known.find(entry.name()); found != known.end()) return &found->second;
  entry.fail(fmt::format("no such {}{}", what, config::suggestion(entry.name(), names_of(known))));
  return nullptr;
}

/// The events of a source or topic. A key with nothing after it is more likely a slip than a
/// tombstone.
std::vector<Tree> events_of(const Option& entry) {
  if (entry.is("nothing") && !entry.tree().is_quoted) return {};
  if (!entry.tree().is_blank() || entry.tree().is_quoted) return items_of(entry.tree());
  entry.fail("needs a list of events; write [] for none, or [null] for a tombstone");
  return {};
}

class CaseReader {
 public:
  CaseReader(const Option& defaults, const TestSuite& suite, Diagnostics& diagnostics)
      : diagnostics_(diagnostics) {
    const JobPlan& job = suite.plan.jobs.front();
    for (const Step& step : job.steps) {
      if (const auto* source = std::get_if<SourceSpec>(&step.spec))
        add_source(step, *source, suite);
    }
    for (const StepTotals& totals : Ledger(job).totals()) ledger_[totals.step] = figures_of(totals);
    for (const Option& entry : defaults.entries()) {
      const Source* source = look_up(entry, sources_, "source");
      if (source != nullptr && !entry.entries().empty()) defaults_[source->step] = &entry.tree();
    }
  }

  void read(const Option& option, std::vector<TestCase>& cases) {
    if (option.has_shape(Shape::list)) return option.fail(R"(put the list under "steps:")");
    Section section(option);
    const Option steps = section.required("steps");
    const Option rows = section["rows"];
    section.finish();
    if (!steps) return;
    if (!rows) return cases.push_back(read_steps(option, option.name(), steps.tree()));
    for (const Option& row : rows.items()) {
      if (row.nonempty_entries("at least one name with a value").empty()) continue;
      Tree filled = steps.tree();
      fill_in(filled, row.tree(), diagnostics_);
      cases.push_back(read_steps(option, option.name() + ' ' + to_json(row.tree()), filled));
    }
  }

 private:
  struct Source {
    std::string step;
    int32_t partitions = 1;
  };

  void add_source(const Step& step, const SourceSpec& source, const TestSuite& suite) {
    const auto describe = [&](const std::string& topic) {
      const auto settings = suite.options.topics.find(topic);
      return Source{step.name,
                    settings == suite.options.topics.end() ? 1 : settings->second.partitions};
    };
    sources_[step.name] = describe(source.topics.front());
    for (const std::string& topic : source.topics) sources_.emplace(topic, describe(topic));
  }

  TestCase read_steps(const Option& test_option, std::string name, const Tree& steps) {
    TestCase test{std::move(name), test_option.tree().where.line};
    if (steps.shape != Shape::list || steps.children.empty()) {
      Option(&steps, diagnostics_).fail("takes a list; start each step with a dash");
      return test;
    }
    ended_ = false;
    for (Tree step : steps.children) {
      step.name = "step";
      test.steps.push_back(read_step(Option(&step, diagnostics_)));
    }
    return test;
  }

  TestCase::Action read_step(const Option& step) {
    if (step.has_shape(Shape::text)) {
      if (step.one_of({"crash", "end"}) != 1) return TestCase::Crash{};
      ended_ = true;
      return TestCase::End{};
    }
    if (step.tree().find("crash") != nullptr || step.tree().find("end") != nullptr) {
      step.fail("crash and end take no value; remove the colon");
      return TestCase::Crash{};
    }
    Section section(step);
    section.require_any({"send", "advance", "expect", "dead-letters", "ledger"});
    const Option send = section["send"];
    const Option advance = section["advance"];
    if (!send && !advance) return read_expect(section, step.tree().where.line);
    if (step.tree().children.size() > 1) step.fail("does one thing; start the next with a dash");
    if (send) return read_send(send);
    return TestCase::Advance{advance.duration().value_or(0)};
  }

  TestCase::Send read_send(const Option& option) {
    if (ended_) option.fail("nothing can be sent after the end of input");
    TestCase::Send send;
    for (const Option& entry : option.nonempty_entries("a source with its events")) {
      const Source* source = look_up(entry, sources_, "source");
      if (source == nullptr) continue;
      for (Tree& event : events_of(entry)) {
        if (defaults_.contains(source->step)) add_defaults(event, *defaults_[source->step]);
        send.records.emplace_back(entry.name(), read_sent(event, source->partitions, diagnostics_));
      }
    }
    return send;
  }

  TestCase::Expect read_expect(Section& section, int line) {
    TestCase::Expect expect{line};
    const Comparison how{section["in-order"].boolean().value_or(false),
                         section["partial"].boolean().value_or(false)};
    if (section["expect"] || section["dead-letters"])
      expect.output = {read_topics(section["expect"]), read_letters(section["dead-letters"]), how};
    for (const Option& step : section["ledger"].nonempty_entries("a step with its figures")) {
      const Figures* known = look_up(step, ledger_, "step");
      for (const Option& figure : step.nonempty_entries("a figure, such as in: 1")) {
        if (known != nullptr && look_up(figure, *known, "figure") != nullptr)
          expect.ledger[step.name()][figure.name()] = figure.integer(0, INT64_MAX).value_or(0);
      }
    }
    section.finish();
    return expect;
  }

  std::map<std::string, std::vector<ExpectedRecord>> read_topics(const Option& option) {
    std::map<std::string, std::vector<ExpectedRecord>> topics;
    if (!option || option.is("nothing")) return topics;
    if (!option.has_shape(Shape::section) && !option.has_shape(Shape::invalid)) {
      option.fail(R"(takes topics with their events, or "nothing")");
      return topics;
    }
    for (const Option& topic : option.entries()) {
      for (const Tree& event : events_of(topic))
        topics[topic.name()].push_back(read_expected(event, diagnostics_));
    }
    return topics;
  }

  /// Each is a reason, or those members of the letter that matter.
  static std::vector<ExpectedRecord> read_letters(const Option& option) {
    std::vector<ExpectedRecord> letters;
    for (const Tree& letter : option ? events_of(option) : std::vector<Tree>{}) {
      letters.push_back({.value = letter.shape == Shape::text
                                      ? fmt::format(R"({{"reason":{}}})", json_string(letter.text))
                                      : to_json(letter),
                         .line = letter.where.line});
    }
    return letters;
  }

  Diagnostics& diagnostics_;
  std::map<std::string, Source> sources_;  ///< By step and by topic.
  std::map<std::string, const Tree*> defaults_;
  std::map<std::string, Figures> ledger_;
  bool ended_ = false;
};

}  // namespace

std::vector<TestCase> read_cases(const Option& cases, const Option& defaults,
                                 const TestSuite& suite, Diagnostics& diagnostics) {
  CaseReader reader(defaults, suite, diagnostics);
  std::vector<TestCase> read;
  for (const Option& test : cases.nonempty_entries("at least one case")) reader.read(test, read);
  return read;
}

}  // namespace weir::testing
