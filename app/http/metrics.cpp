#include "app/http/metrics.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace weir {
namespace {

std::string label(std::string_view name, std::string value) {
  boost::replace_all(value, "\\", "\\\\");
  boost::replace_all(value, "\"", "\\\"");
  boost::replace_all(value, "\n", "\\n");
  return fmt::format(R"(,{}="{}")", name, value);
}

class Metrics {
 public:
  void add_stage(Inspector& inspector, const Job& stage) {
    const JobPlan& plan = stage.plan;
    // Prometheus takes the label "job" for itself.
    stage_labels_ = label("job_name", plan.name).substr(1) +
                    (plan.stage.empty() ? "" : label("stage", plan.stage));
    const Report report = Inspector::own_report(stage);
    add_ledger(stage);
    add_shards(report, inspector.input_ends(stage));
    add("running", "1 while this node works on the job and reaches all of its shards.", "",
        int{report.state == "running"});
    add("back_pressure_ratio", "The used share of the memory for uncommitted input.", "",
        report.back_pressure);
    add("restores_total", "Restores, at the start and after a rebalance or a failure.", "",
        report.restores);
    add("restore_seconds_total", "Time spent in finished restores.", "",
        static_cast<double>(report.restore_time) / 1000);
    add("failures_total", "Failures that were retried, as in a rebalance.", "", report.failures);
    add_histogram("commit_duration_seconds", "How long commits take.", report.commit_time);
    add_histogram("end_to_end_latency_seconds",
                  "From an input record's timestamp to its commit, sampled.",
                  report.end_to_end_time);
  }

  std::string text() const {
    std::string text =
        "# HELP weir_build_info The release.\n# TYPE weir_build_info gauge\n"
        "weir_build_info{version=\"" WEIR_VERSION "\"} 1\n";
    for (const auto& [name, lines] : families_) text += lines;
    return text;
  }

 private:
  void add_ledger(const Job& stage) {
    const JobPlan& plan = stage.plan;
    for (const StepTotals& totals : stage.ledger.totals()) {
      const std::string step = label("step", totals.step);
      add("events_in_total", "Committed events that a step took.", step, totals.in);
      for (const auto& [port, count] : totals.ports) {
        add("events_out_total", "Committed events that left a step, by port.",
            step + label("port", port), count);
      }
      for (const auto& [figure, count] : totals.counters) {
        add("step_figure", "A join's or an operator's own figures in the ledger.",
            step + label("figure", figure), count);
      }
    }
    for (const auto& [id, counts] : Inspector::value_counts(stage)) {
      const Port& port = plan.ports[id];
      for (const auto& [value, count] : counts) {
        add("events_by_value_total", "Events that left a step, by the value of its count-by.",
            label("step", plan.steps[port.step].name) + label("port", port.name) +
                label("value", value),
            count);
      }
    }
  }

  void add_shards(const Report& report, const std::optional<Positions>& ends) {
    for (const auto& [id, shard] : report.shards) {
      const std::string labels = label("shard", fmt::to_string(id));
      add("shard_keys", "Dedup keys, with expired ones that await clean-up.", labels, shard.keys);
      add("shard_bytes", "Local disk that keyed steps take.", labels, shard.bytes);
    }
    if (!ends || report.shards.empty()) return;
    for (const auto& end : *ends) {
      int64_t lag = 0;
      for (const auto& [id, shard] : report.shards) lag = std::max(lag, lag_in(end, shard.next));
      add("lag_offsets", "Offsets that some shard of this node has yet to commit.",
          label("topic", end.first.topic) + label("partition", fmt::to_string(end.first.partition)),
          lag);
    }
  }

  void add_histogram(const std::string& name, std::string_view help, const Histogram& histogram) {
    std::string& lines = family(name, "histogram", help);
    int64_t count = 0;
    for (size_t bucket = 0; bucket < histogram.counts.size(); ++bucket) {
      count += histogram.counts[bucket];
      const std::string bound =
          bucket < Histogram::bounds.size()
              ? fmt::to_string(static_cast<double>(Histogram::bounds[bucket]) / 1000)
              : "+Inf";
      lines += line(name + "_bucket", label("le", bound), count);
    }
    lines += line(name + "_sum", "", histogram.seconds) + line(name + "_count", "", count);
  }

  template <class Number>
  void add(const std::string& name, std::string_view help, const std::string& labels,
           Number value) {
    family(name, name.ends_with("_total") ? "counter" : "gauge", help) += line(name, labels, value);
  }

  std::string& family(const std::string& name, std::string_view type, std::string_view help) {
    std::string& lines = families_[name];
    if (lines.empty())
      lines = fmt::format("# HELP weir_{0} {1}\n# TYPE weir_{0} {2}\n", name, help, type);
    return lines;
  }

  template <class Number>
  std::string line(const std::string& name, const std::string& labels, Number value) const {
    return fmt::format("weir_{}{{{}{}}} {}\n", name, stage_labels_, labels, value);
  }

  std::map<std::string, std::string> families_;
  std::string stage_labels_;
};

}  // namespace

std::string metrics_text(Inspector& inspector) {
  Metrics metrics;
  for (const Job& stage : inspector.jobs()) metrics.add_stage(inspector, stage);
  return metrics.text();
}

}  // namespace weir
