#include "actors/on_files/file_reader.hpp"

#include <algorithm>
#include <deque>
#include <list>

#include "actors/on_files/line_reader.hpp"

namespace weir {
namespace {

class FileReader final : public Reader {
 public:
  FileReader(const JobPlan& plan, const std::vector<Input>& inputs, std::vector<Head> heads,
             std::atomic<bool>& reached_end)
      : plan_(plan), unannounced_(inputs), heads_(std::move(heads)), reached_end_(reached_end) {
    for (const Input& input : inputs) {
      auto source = std::ranges::find_if(
          turns_, [&](const Source& known) { return known.files.front().step == input.step; });
      (source == turns_.end() ? turns_.emplace_back() : *source).files.push_back(input);
    }
    std::ranges::stable_partition(turns_, [&](const Source& source) { return is_table(source); });
  }

  std::shared_ptr<Records> read() override {
    auto records = std::make_shared<Records>();
    // Time must not run ahead of a file that has not had its turn.
    for (Input& input : std::exchange(unannounced_, {}))
      records->ranges.push_back({std::move(input)});
    if (records->ranges.empty() && !turns_.empty()) take_turn(*records);
    reached_end_ = records->end_of_input = turns_.empty();
    return records;
  }

 private:
  struct Source {
    std::deque<Input> files;
    std::unique_ptr<LineReader> lines;
  };

  bool is_table(const Source& source) const {
    return plan_.links_in.empty() && plan_.is_table(source.files.front());
  }

  /// Null for the spool of an earlier stage.
  const SourceSpec* spec_of(const Input& input) const {
    if (!plan_.links_in.empty()) return nullptr;
    for (const Step& step : plan_.steps) {
      const auto* source = std::get_if<SourceSpec>(&step.spec);
      if (source != nullptr && step.reads(input)) return source;
    }
    return nullptr;
  }

  void take_turn(Records& records) {
    Source& source = turns_.front();
    if (!source.lines)
      source.lines = std::make_unique<LineReader>(plan_.label(), source.files.front(),
                                                  spec_of(source.files.front()), heads_);
    if (!source.lines->read(records, BatchLimit(plan_))) {
      source.lines.reset();
      source.files.pop_front();
    }
    if (source.files.empty()) {
      turns_.pop_front();
    } else if (!is_table(source)) {
      turns_.splice(turns_.end(), turns_, turns_.begin());
    }
  }

  const JobPlan& plan_;
  std::vector<Input> unannounced_;
  std::vector<Head> heads_;
  std::atomic<bool>& reached_end_;
  std::list<Source> turns_;
};

}  // namespace

std::unique_ptr<Reader> read_files(const JobPlan& plan, const std::vector<Input>& inputs,
                                   std::vector<Head> heads, std::atomic<bool>& reached_end) {
  return std::make_unique<FileReader>(plan, inputs, std::move(heads), reached_end);
}

}  // namespace weir
