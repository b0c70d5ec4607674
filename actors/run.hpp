#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "actors/cancellation.hpp"
#include "actors/steps/topics.hpp"
#include "messages/batch.hpp"
#include "messages/cut.hpp"
#include "messages/failure.hpp"
#include "state/local_state.hpp"

// All that differs between a job on Kafka and on files lies behind these classes.

namespace weir {

class Reader {
 public:
  virtual ~Reader() = default;

  /// The next records. After a short wait, returns what there is, which may be nothing.
  virtual std::shared_ptr<Records> read() = 0;
};

/// One attempt at running this node's part of a job. Nothing in memory outlives it. Its methods
/// block, and throw Failure.
class Run {
 public:
  virtual ~Run() = default;

  /// Fences earlier owners of this node's shards, and brings state() up to what they committed.
  virtual std::map<ShardId, Head> recover() = 0;

  /// Makes the cuts durable, all or none, and then writes them to state().
  virtual void commit(const Cuts& cuts, const Positions& settled) = 0;

  /// Reads this node's inputs from the lowest position in `heads`, one for each shard of the job.
  virtual std::unique_ptr<Reader> open_reader(const std::vector<Head>& heads) = 0;

  /// Where to stop, if not at the end that a reader reports.
  virtual std::optional<Positions> goal(const std::vector<Head>& /*heads*/) const {
    return std::nullopt;
  }

  /// The address of each shard's owner. A stale one costs time, never correctness.
  virtual std::map<ShardId, std::string> shard_owners() const { return {}; }

  /// The source has ended, and all that it read is committed.
  virtual void all_committed() {}

  /// Whether recover() brings back pages that were withheld from state().
  virtual bool has_changelog() const { return false; }

  virtual Topics& topics() = 0;
  virtual LocalState& state() = 0;

  Cancellation cancellation;
};

/// A stretch of time in which this node owns certain shards and inputs.
class Term {
 public:
  virtual ~Term() = default;

  virtual std::unique_ptr<Run> new_run() = 0;

  /// False if input that was read cannot be read again, so that any failure must halt.
  virtual bool can_retry() const = 0;
};

/// Finds out which terms this node has.
class Membership {
 public:
  virtual ~Membership() = default;

  /// Blocks for a moment, and may call the two functions. False once there is no more to wait for.
  virtual bool poll() = 0;

  /// Gives up the present term, so that other nodes need not wait for this one's session to end.
  virtual void leave() {}

  std::function<void(std::shared_ptr<Term>)> assigned;
  /// Returns once the term's run is over.
  std::function<void()> revoked;
};

}  // namespace weir
