#pragma once

#include <map>
#include <span>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// How far time has come for one keyed step in one shard.
///
/// An input's watermark trails its latest event by the source's `out-of-order`. The step's is the
/// lowest of those that are not idle, or if all are, the highest. An event is judged against its
/// own input's, so that being late does not depend on how inputs happen to interleave.
class StepClock {
 public:
  /// `awaits_new_input` is false for a run that ends with the input as it stands, where a
  /// partition that gives nothing is idle at once.
  StepClock(const JobPlan& plan, const Step& step, ShardId shard, const Head& head, Millis now,
            bool awaits_new_input);
  StepClock(const StepClock&) = delete;
  StepClock& operator=(const StepClock&) = delete;

  /// Against all that came before the event's batch, and before it in that batch.
  bool is_late(const Input& input, const Timing& timing);

  /// Takes in a batch's marks, once its events are handled.
  void advance(std::span<const TimeMark> marks, Millis now);
  /// For a link's writer, which sees events that no mark tells of.
  void note_event(const Input& input, Millis time, Millis now);

  Millis watermark() const { return watermark_; }
  /// Every input is read to where it ended at this time. `forever` once all have ended for good.
  Millis complete_until() const { return complete_until_; }
  bool is_idle() const { return is_idle_; }

  void store(Head& head) const;

 private:
  struct Stream {
    bool matters = false;
    bool is_read = false;  ///< By this stage, rather than only named by the events in a link.
    Millis bound = 0;
    Millis idle_after = forever;
    Millis latest = never;
    Millis last_event = never;
    Millis complete_until = never;
    bool declared_idle = false;
  };

  Stream& stream(const Input& input);

  const JobPlan& plan_;
  const Step& step_;
  ShardId shard_;
  Millis began_;
  EventTime stored_;
  std::map<Input, Stream> streams_;
  std::pair<const Input, Stream>* last_used_ = nullptr;  ///< Events come in runs by input.
  Millis watermark_;
  Millis complete_until_ = never;
  bool is_idle_ = false;
};

}  // namespace weir
