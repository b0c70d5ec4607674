#pragma once

#include <future>
#include <map>
#include <memory>
#include <vector>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include "messages/batch.hpp"
#include "messages/cut.hpp"
#include "messages/key_question.hpp"

// Every message that weir's actors exchange within a node, and who takes which.
// remote_protocol.hpp has those between nodes.

namespace weir {

struct Chain;
class Term;

/// An actor's reminder to itself.
struct Tick {};
/// The same, about once a second, for what must be done even when idle.
struct SlowTick {};
/// A reply that says only that the request is fulfilled.
struct Done {};

// --- Steps: source, filter, splitter, slicer, dedup, mapper, sink, side output, dead letters ---

/// Something on its trip along a chain of steps, which ends at the actor that sent it off.
template <class Cargo>
struct Visit {
  std::shared_ptr<Cargo> cargo;
  std::shared_ptr<const Chain> chain;
  size_t next_stop = 0;
};

using StepActor = caf::typed_actor<
    /// Process the batch's events on this step's inputs.
    caf::reacts_to<Visit<Batch>>,
    /// Add to the cut what this step gathered since the last one, which has committed.
    caf::reacts_to<Visit<Cut>>,
    /// Fill in the answer, if this is the step that is asked.
    caf::reacts_to<Visit<KeyQuestion>>>;

// --- Shards ---

struct Probe {};
/// A Slice as it came from another node.
struct EncodedSlice {
  std::string bytes;
};
struct TakeCut {};
/// Null if the shard has nothing to commit.
struct CutTaken {
  std::shared_ptr<Cut> cut;
};
struct Committed {};

/// A shard as sources see it. A refusal is an error reply, after which the source probes again.
using ShardInbox = caf::typed_actor<
    /// The last committed head, once the slices queued before have been applied.
    caf::replies_to<Probe>::with<Head>,
    /// The reply promises that all of the slice is committed, and returns its credit.
    caf::replies_to<Slice>::with<Done>>;

using ShardActor =
    ShardInbox::extend<caf::replies_to<EncodedSlice>::with<Done>,
                       /// Answered between two batches. The shard then carries on with new work.
                       caf::replies_to<TakeCut>::with<CutTaken>,
                       /// Likewise. If it is to forget, the reply promises that this is committed.
                       caf::replies_to<KeyQuestion>::with<KeyAnswer>,
                       /// The cut last taken is durable, in the changelog and in the local store.
                       caf::reacts_to<Committed>>::extend_with<StepActor>;

// --- Committer ---

struct Recover {};
struct Recovered {
  std::map<ShardId, Head> heads;
};
struct Serve {
  std::vector<ShardActor> shards;
};
struct HasWork {};
struct CommitNow {};
struct Flush {};
/// Every shard of the job has committed the input up to here.
struct Settled {
  Positions positions;
};

using CommitterActor = caf::typed_actor<
    /// Fence earlier owners and bring this node's shards up to what is committed.
    caf::replies_to<Recover>::with<Recovered>,
    /// Commit these shards' cuts from now on.
    caf::reacts_to<Serve>, caf::reacts_to<Tick>, caf::reacts_to<SlowTick>,
    /// A shard has something to commit when the present commit interval ends.
    caf::reacts_to<HasWork>,
    /// Memory or credit runs short: do not wait for the interval.
    caf::reacts_to<CommitNow>,
    /// Goes into the next commit as the group's offsets, for lag monitoring.
    caf::reacts_to<Settled>,
    /// The reply follows a commit of everything sent before.
    caf::replies_to<Flush>::with<Done>>;

// --- Source ---

struct Locate {
  std::map<ShardId, ShardActor> local_shards;
};
struct Located {
  std::vector<ShardInbox> shards;
};
/// Start reading where the shards, whose heads these are, need it.
struct Open {
  std::vector<Head> heads;
};
struct Read {};
struct RecordsRead {
  std::shared_ptr<Records> records;
};
/// The last shard has let go of a batch.
struct BatchFreed {};
/// Stop reading, see what was read committed, and end.
struct Stop {};

using ReaderActor = caf::typed_actor<
    /// Find every shard of the job, connecting to other nodes as needed.
    caf::replies_to<Locate>::with<Located>, caf::replies_to<Open>::with<Done>,
    /// One batch's credit. After a short wait the reply may hold nothing.
    caf::replies_to<Read>::with<RecordsRead>>;

using SourceActor = caf::typed_actor<caf::reacts_to<Tick>, caf::reacts_to<BatchFreed>,
                                     caf::reacts_to<Stop>>::extend_with<StepActor>;

// --- Supervisor and membership ---

struct Assigned {
  std::shared_ptr<Term> term;
};
/// `ended` is released once the term's run is over.
struct Revoked {
  std::shared_ptr<std::promise<void>> ended;
};
/// The last actor of a run is gone.
struct RunEnded {};

using SupervisorActor =
    caf::typed_actor<caf::reacts_to<Assigned>, caf::reacts_to<Revoked>, caf::reacts_to<RunEnded>,
                     caf::reacts_to<Tick>, caf::reacts_to<SlowTick>, caf::reacts_to<Stop>>;

using MembershipActor = caf::typed_actor<caf::reacts_to<Tick>>;

}  // namespace weir

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Assigned)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::BatchFreed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::CommitNow)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Committed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::CutTaken)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::EncodedSlice)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Flush)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::HasWork)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Head)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::KeyAnswer)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::KeyQuestion)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Locate)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Located)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Open)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Probe)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Read)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::RecordsRead)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Recover)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Recovered)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Revoked)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::RunEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Serve)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Settled)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Slice)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::SlowTick)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Stop)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::TakeCut)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Tick)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Visit<weir::Batch>)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Visit<weir::Cut>)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(weir::Visit<weir::KeyQuestion>)
