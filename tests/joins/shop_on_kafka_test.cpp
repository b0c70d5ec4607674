#include "tests/joins/shop.hpp"
#include "tests/support/cluster_test.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

class ShopOnKafka : public ClusterTest, public ::testing::WithParamInterface<int> {
 protected:
  ShopOnKafka() {
    define_job(shop_steps);
    broker_.create_topic(in_, 3);
    broker_.create_topic(topic("rows"), Shop::row_partitions, {{"cleanup.policy", "compact"}});
    broker_.create_topic(topic("changes"));
    for (const auto& entry : shop_.expected) broker_.create_topic(topic(entry.first));
  }

  std::string topic(const std::string& name) const { return job_ + "-" + name; }

  void send(const Shop::Round& round) {
    Records rows;
    for (const Shop::Row& row : round.rows)
      rows.push_back({.value = row.value, .key = row.key, .partition = row.partition});
    Broker::send(topic("rows"), rows);
    spread(round.envelopes);
  }

  Strings values(const std::string& name) {
    Strings all = broker_.read_values(topic(name));
    std::erase_if(all, [](const auto& value) { return value.find("end") != std::string::npos; });
    return all;
  }

  void await(const std::string& name, size_t count) {
    run_until(name + " is complete", [&] { return values(name).size() >= count; });
  }

  void close_windows() {
    const std::string link = job_ + ".to.shelves.link";
    const int64_t linked = broker_.written(link);
    run_until("the link is read",
              [&] { return broker_.consumed(job_ + ".shelves", link) >= linked; });
    Broker::send(topic("rows"), {{.value = R"({"shelf":"end"})", .key = "end"}});
    spread(Strings(3, Shop::last_envelope));
  }

  const Shop shop_{test_seed(), 3, 300};
};

TEST_P(ShopOnKafka, MatchesTheOracleAcrossAKill) {
  send(shop_.rounds[0]);
  for (int node = 1; node <= GetParam(); ++node) start(node);
  await("joined", shop_.rounds[0].sales_so_far);
  run_until("all nodes are in the group", [&] { return broker_.is_stable(job_, GetParam()); });
  send(shop_.rounds[1]);
  node(1).stop(SIGKILL);
  start(1);
  await("joined", shop_.rounds[1].sales_so_far);
  send(shop_.rounds[2]);
  await("joined", shop_.rounds[2].sales_so_far);
  close_windows();
  for (const auto& [name, expected] : shop_.expected) await(name, expected.size());
  stop_nodes();

  Outputs actual;
  for (const auto& entry : shop_.expected) actual[entry.first] = values(entry.first);
  EXPECT_EQ(difference(shop_.expected, actual), "");
  std::map<std::string, Strings> changes;
  for (const Record& record : broker_.read(topic("changes")))
    changes[record.key.value()].push_back(record.value.value_or("null"));
  changes.erase("end");
  EXPECT_EQ(changes, shop_.changes);
  EXPECT_THAT(dead_letters(), ::testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Nodes, ShopOnKafka, ::testing::Values(1, 2),
                         ::testing::PrintToStringParamName());

using TableOnKafka = KafkaJobTest;

TEST_F(TableOnKafka, ABacklogBeyondTheSourcesCreditWaitsForTheWholeTable) {
  define_job(R"(
  events: {type: source, topic: JOB-in}
  rows: {type: source, topic: JOB-rows}
  join: {type: join, kind: table, left: events, right: rows, key: id}
  write: {type: sink, input: join, topic: JOB-out})");
  set("node.memory", "64MiB");
  create_topics(3);
  broker_.create_topic(job_ + "-rows");
  constexpr int count = 100'000;
  const Strings all = events(0, count);
  Broker::send_values(in_, all);
  Broker::send_values(job_ + "-rows", {all.rbegin(), all.rend()});
  ASSERT_TRUE(exited(run_to_end(), 0));
  Strings pairs;
  for (const std::string& event : all)
    pairs.push_back(std::string(R"({"left":)").append(event).append(R"(,"right":)").append(event) +
                    "}");
  EXPECT_EQ(difference_from(pairs), "");
}

}  // namespace
}  // namespace weir::testing
