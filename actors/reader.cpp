#include "actors/reader.hpp"

#include "actors/cluster/gateway.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

class ReaderBody {
 public:
  using Handle = ReaderActor;

  ReaderBody(Handle::pointer self, SourceActor source, const Job* job, std::shared_ptr<Run> run)
      : source_(std::move(source)), job_(*job), run_(std::move(run)) {
    self->link_to(source_);
  }

  Handle::behavior_type behavior() {
    return {[this](const Locate& locate) { return Located{find_shards(locate.local_shards)}; },
            [this](const Open& open) {
              reader_ = run_->open_reader(open.heads);
              return Done{};
            },
            [this](Read) { return RecordsRead{reader_->read()}; }};
  }

 private:
  std::vector<ShardInbox> find_shards(const std::map<ShardId, ShardActor>& local) {
    std::map<ShardId, std::string> owners;
    if (local.size() < job_.plan.shards) owners = run_->shard_owners();
    std::map<std::string, GatewayActor> gateways;
    std::vector<ShardInbox> shards;
    for (ShardId shard = 0; shard < job_.plan.shards; ++shard) {
      if (local.contains(shard)) {
        shards.emplace_back(local.at(shard));
        continue;
      }
      const std::string& owner = owners[shard];
      if (owner.empty() || job_.network == nullptr) {
        throw Failure(Remedy::restart_source, "shard {} has no owner yet", shard);
      }
      if (!gateways.contains(owner)) gateways[owner] = connect(shard, owner);
      shards.push_back(spawn_remote_shard(source_, job_, shard, owner, gateways[owner]));
    }
    return shards;
  }

  GatewayActor connect(ShardId shard, const std::string& owner) {
    run_->cancellation.throw_if_requested();
    try {
      return job_.network->connect(owner);
    } catch (const Failure& failure) {
      throw Failure(failure.remedy(), "shard {}: {}", shard, failure.what());
    }
  }

  SourceActor source_;
  const Job& job_;
  std::shared_ptr<Run> run_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace

ReaderActor spawn_reader(const SourceActor& source, const Job& job, std::shared_ptr<Run> run) {
  return source.home_system().spawn<Shell<ReaderBody>, caf::detached>(source, &job, std::move(run));
}

}  // namespace weir
