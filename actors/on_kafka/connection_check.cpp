#include "actors/on_kafka/connection_check.hpp"

#include <algorithm>

#include "actors/kafka/consumer.hpp"
#include "actors/kafka/producer.hpp"
#include "actors/on_kafka/topic_catalog.hpp"
#include "actors/on_kafka/write_trial.hpp"
#include "actors/steps/sink.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

constexpr size_t most_write_trials = 20;

class Check {
 public:
  Check(KafkaJob& kafka, const Finding& report)
      : kafka_(kafka), plan_(kafka.plan()), report_(report), cluster_(kafka.admin().metadata()) {}

  void run() {
    report_(Verdict::fine, fmt::format("connected to a cluster of {} broker(s)", cluster_.brokers));
    attempt([&] {
      kafka_.group().offsets({{plan_.changelog_topic, 0}});
      return fmt::format("group {} has {} member(s)", plan_.group_id,
                         kafka_.group().describe().members.size());
    });
    const bool can_transact = attempt([&] {
      kafka_.require_producer_login();
      kafka::Producer(plan_.label(), kafka_.producer_properties(SIZE_MAX), never_).initialise();
      return fmt::format("transactions are allowed for {}@*, with their timeout", plan_.group_id);
    });
    for (const std::string& topic : kafka_.input_topics(cluster_)) {
      if (!kafka_.own_topics().contains(topic)) attempt([&] { return read(topic); });
    }
    if (can_transact) check_outputs();
    for (const auto& [topic, wanted] : kafka_.own_topics()) {
      if (cluster_.partitions.contains(topic)) continue;
      attempt([&, &topic = topic, &wanted = wanted] {
        kafka_.try_creating(topic, wanted);
        return fmt::format("{} can be created", topic);
      });
    }
    if (cluster_.partitions.contains(plan_.changelog_topic)) {
      attempt([&] {
        kafka_.check_own_topics(cluster_);
        return fmt::format("{} is fit to be the changelog", plan_.changelog_topic);
      });
    }
  }

 private:
  bool attempt(const std::function<std::string()>& action) const {
    try {
      report_(Verdict::fine, action());
      return true;
    } catch (const Failure& failure) {
      report_(Verdict::fault, failure.what());
      return false;
    }
  }

  std::vector<Input> partitions_of(const std::string& topic) const {
    if (!cluster_.partitions.contains(topic)) throw kafka_.unlisted(topic);
    return cluster_.partitions_of({topic});
  }

  Target describe(const std::string& topic) const {
    const auto partitions = static_cast<int32_t>(partitions_of(topic).size());
    return describe_target(topic, partitions, kafka_.admin().topic_configs({topic})[topic]);
  }

  std::string read(const std::string& topic) {
    const std::vector<Input> partitions = partitions_of(topic);
    const Positions first = kafka_.admin().offsets_at(partitions, kafka::Admin::earliest);
    int64_t records = 0;
    for (const auto& [input, end] : kafka_.admin().offsets_at(partitions, kafka::Admin::latest))
      records += end.offset - first.at(input).offset;
    kafka::Consumer(plan_.label(), kafka_.reader_properties(), {*first.begin()})
        .next(kafka::request_timeout_ms);
    // A job does not need the settings of its inputs.
    if (!kafka_.admin().is_closed(topic))
      largest_input_ = std::max(largest_input_, describe(topic).max_bytes);
    return fmt::format("{} can be read: {} partition(s), up to {} record(s)", topic,
                       partitions.size(), records);
  }

  void check_outputs() {
    std::vector<std::string> topics = plan_.fixed_output_topics();
    for (const auto& [topic, wanted] : kafka_.own_topics()) {
      if (cluster_.partitions.contains(topic) && !is_replay({topic})) topics.push_back(topic);
    }
    for (const Step& step : plan_.steps) {
      const auto* sink = std::get_if<SinkSpec>(&step.spec);
      if (sink == nullptr || !sink->topic_from || step.elsewhere) continue;
      size_t matches = 0;
      for (const auto& [topic, partitions] : cluster_.partitions) {
        if (allows(*sink, topic) && ++matches <= most_write_trials) topics.push_back(topic);
      }
      report_(matches > 0 || sink->create ? Verdict::fine : Verdict::warning,
              fmt::format("step {} may write to {} existing topic(s)", step.name, matches));
    }
    for (const std::string& topic : topics) attempt([&] { return write(topic); });
  }

  std::string write(const std::string& topic) const {
    const Target target = describe(topic);
    if (target.max_bytes < largest_input_ && topic != plan_.changelog_topic) {
      report_(Verdict::warning,
              fmt::format("{} takes records of {} bytes, and an input has up to {}; larger ones "
                          "become dead letters",
                          topic, target.max_bytes, largest_input_));
    }
    const Permission permission = try_writing(kafka_, target);
    if (permission == Permission::denied)
      throw Failure(Remedy::halt, "cannot write to {}: the broker denies it", topic);
    if (permission == Permission::unknown)
      return fmt::format("{} exists; permission to write was not tried", topic);
    return fmt::format("{} can be written: records of up to {} bytes", topic, target.max_bytes);
  }

  KafkaJob& kafka_;
  const JobPlan& plan_;
  const Finding& report_;
  kafka::ClusterMetadata cluster_;
  Cancellation never_;
  size_t largest_input_ = 0;
};

}  // namespace

void check_connection(KafkaJob& kafka, const Finding& report) {
  Check(kafka, report).run();
}

}  // namespace weir
