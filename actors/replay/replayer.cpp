#include "actors/replay/replayer.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "actors/kafka/producer.hpp"
#include "actors/on_kafka/topic_catalog.hpp"
#include "actors/on_kafka/topic_scan.hpp"
#include "actors/replay/letter.hpp"
#include "actors/replay/way_back.hpp"
#include "messages/bytes.hpp"

namespace weir {
namespace {

/// With its time, so that a letter of a re-created topic is another letter.
std::string letter_id(const Record& record) {
  std::string id;
  ByteWriter(id).put(record.range->input.partition, record.offset, record.timestamp);
  return id;
}
constexpr size_t letter_id_size = sizeof(int32_t) + 2 * sizeof(int64_t);

std::string record_id(const Origin& origin) {
  return fmt::format("{}/{}/{}", origin.topic, origin.partition, origin.offset);
}

/// The letters that one event left on several branches. They go back together, whatever the
/// request, since a dedup before them lets the event pass only once.
struct Siblings {
  FailedSteps failed;
  std::string ids;
  bool is_wanted = false;
  bool is_sent = false;
};

class Replayer {
 public:
  Replayer(const KafkaJob& kafka, const JobPlan& plan, const ReplayRequest& request)
      : kafka_(kafka), plan_(plan), request_(request), topic_(plan.replay_topic()) {}

  std::map<ReplayOutcome, size_t> run() {
    const auto configs = kafka_.admin().topic_configs({topic_, plan_.dead_letter_topic});
    if (configs.size() < 2)
      throw Failure(Remedy::halt, "job {} has never run on this cluster", plan_.name);
    const Target target = describe_target(topic_, 1, configs.at(topic_));
    oldest_known_ = target.max_age == forever ? never : kafka_.job().clock() - target.max_age;
    if (!request_.dry_run) {
      // This fences a replay that is under way, so what is read next is all that was ever sent.
      producer_.emplace(plan_.label(), kafka_.producer_properties(target.max_bytes), never_);
      producer_->initialise();
    }
    TopicScan(kafka_, {topic_}).read([this](const Records& records) { note_sent(records); });

    const TopicScan letters(kafka_, {plan_.dead_letter_topic});
    letters.read([this](const Records& records) { each_letter(records, &Replayer::gather); });
    letters.read([this](const Records& records) {
      each_letter(records, &Replayer::decide);
      commit();
    });
    return outcomes_;
  }

 private:
  using Visit = void (Replayer::*)(const Letter&, const Record&);

  void note_sent(const Records& records) {
    for (const Record& record : records.items) {
      for (ByteReader ids(replay_of(record)->letters); !ids.done();)
        sent_.emplace(ids.take(letter_id_size));
    }
  }

  void each_letter(const Records& records, Visit visit) {
    arena_ = {};
    for (const Record& record : records.items) {
      // Jobs may share a dead-letter topic.
      const auto letter = Letter::read(record.value, arena_);
      if (letter && letter->group == plan_.group_id) (this->*visit)(*letter, record);
    }
  }

  bool is_wanted(const Letter& letter, const Record& record) const {
    const auto allows = [](const std::vector<std::string>& names, std::string_view name) {
      return names.empty() || std::ranges::count(names, name) > 0;
    };
    return allows(request_.reasons, letter.reason) && allows(request_.steps, letter.step) &&
           record.timestamp >= request_.since && record.timestamp < request_.until;
  }

  std::string_view flaw(const Letter& letter, const Record& record) const {
    if (!letter.origin) return "an operator made the record";
    if (letter.truncated) return "the letter holds only part of the record";
    if (record.timestamp < oldest_known_) return "it is too old to tell whether it was sent before";
    return {};
  }

  void gather(const Letter& letter, const Record& record) {
    const std::string id = letter_id(record);
    if (sent_.contains(id) || !flaw(letter, record).empty()) return;
    Siblings& siblings = events_[record_id(*letter.origin)][letter.element];
    siblings.failed[std::string(letter.step)] |= letter.recorded;
    siblings.ids += id;
    siblings.is_wanted = siblings.is_wanted || is_wanted(letter, record);
  }

  void decide(const Letter& letter, const Record& record) {
    ReplayOutcome outcome{std::string(letter.step), std::string(letter.reason)};
    outcome.sent_before = sent_.contains(letter_id(record));
    if (!outcome.sent_before) outcome.obstacle = flaw(letter, record);
    if (outcome.sent_before || !outcome.obstacle.empty()) {
      if (is_wanted(letter, record)) ++outcomes_[outcome];
      return;
    }
    auto& elements = events_.at(record_id(*letter.origin));
    Siblings& siblings = elements.at(letter.element);
    if (!siblings.is_wanted) return;
    const WayBack& way = way_back(letter.origin->topic, siblings.failed);
    outcome.obstacle = way.obstacle;
    if (way.obstacle.empty() && way.judges_whole_record && elements.size() > 1)
      outcome.obstacle = "no element of the record got through, so send the record itself again";
    ++outcomes_[outcome];
    if (outcome.obstacle.empty() && !std::exchange(siblings.is_sent, true))
      queue(letter, way, siblings);
  }

  const WayBack& way_back(std::string_view topic, const FailedSteps& failed) {
    const auto [way, is_new] = ways_.try_emplace({std::string(topic), failed});
    if (is_new) way->second = find_way_back(plan_, topic, failed);
    return way->second;
  }

  void queue(const Letter& letter, const WayBack& way, const Siblings& siblings) {
    const Record& record = letter.record;
    const std::string headers = pack_replay({*letter.origin, record.timestamp, letter.element,
                                             way.shortcuts, siblings.ids, record.headers});
    queued_.push_back({record.key, record.value, arena_.copy(headers)});
  }

  void commit() {
    const std::vector<Output> outputs = std::exchange(queued_, {});
    if (outputs.empty() || !producer_) return;
    rd_kafka_topic_t* topic = producer_->topic(topic_);
    producer_->begin();
    try {
      for (const Output& output : outputs) producer_->send(topic, 0, output);
      producer_->flush();
    } catch (const Failure&) {
      producer_.reset();  // It borrows from records that are about to go.
      throw;
    }
    producer_->commit();
  }

  const KafkaJob& kafka_;
  const JobPlan& plan_;
  const ReplayRequest& request_;
  std::string topic_;
  Millis oldest_known_ = never;
  std::unordered_set<std::string> sent_;
  std::unordered_map<std::string, std::map<uint32_t, Siblings>> events_;  ///< By record, element.
  std::map<std::pair<std::string, FailedSteps>, WayBack> ways_;
  std::map<ReplayOutcome, size_t> outcomes_;
  Arena arena_;
  std::vector<Output> queued_;
  Cancellation never_;
  std::optional<kafka::Producer> producer_;
};

}  // namespace

std::map<ReplayOutcome, size_t> replay_letters(const KafkaJob& kafka, const JobPlan& whole_job,
                                               const ReplayRequest& request) {
  return Replayer(kafka, whole_job, request).run();
}

}  // namespace weir
