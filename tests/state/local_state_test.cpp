#include "state/local_state.hpp"

#include <atomic>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "tests/state/fixtures.hpp"

namespace weir::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

constexpr LocalState::Options unsynced{.sync = false};
constexpr LocalState::Options synced{.sync = true};

std::string page_key(uint32_t number = 0, const StateSpace& space = dedup_space) {
  return StateKeys(space).part(0, Part::page, number);
}

const std::string& page_bytes() {
  static const std::string bytes(3000, 'p');
  return bytes;
}

/// Writes one record to each of the two databases.
void fill(LocalState& state, ShardId shard, const StateSpace& space = dedup_space) {
  const StateChanges changes{
      {{page_key(0, space), page_bytes()}, {StateKeys(space).catalog(), std::string("small")}}};
  state.write(std::vector<ShardWrite>{{shard, changes, {dedup_head(), 5, 6}}});
}

int records_in(LocalState& state, ShardId shard, const StateSpace& space = dedup_space) {
  const StateReader reader = state.reader(shard, space);
  return int{reader.get(page_key(0, space)) == page_bytes()} +
         int{reader.get(StateKeys(space).catalog()) == "small"};
}

fs::path largest_file(const fs::path& directory, std::string_view extension) {
  fs::path largest;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.path().extension() != extension) continue;
    if (largest.empty() || entry.file_size() > fs::file_size(largest)) largest = entry.path();
  }
  return largest;
}

void spoil_a_byte(const fs::path& path) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(fs::file_size(path) / 2)) << '!';
}

class LocalStateTest : public ::testing::Test {
 protected:
  LocalState& open(LocalState::Options options = unsynced) {
    state.reset();
    return state.emplace(dir.path(), options);
  }

  /// The files as a kill would leave them.
  void copy_to(const TempDir& other) const {
    fs::copy(dir.path(), other.path(), fs::copy_options::recursive);
  }

  TempDir dir;
  std::optional<LocalState> state;
};

TEST_F(LocalStateTest, ANewStoreIsEmptyAndReadingCreatesNoPageDatabase) {
  LocalState fresh(dir / "not/yet/there/", synced);
  EXPECT_THAT(fresh.shards(), IsEmpty());
  EXPECT_EQ(fresh.stored(0), std::nullopt);
  EXPECT_EQ(fresh.note(), "");
  EXPECT_EQ(records_in(fresh, 0), 0);
  EXPECT_FALSE(fs::exists(dir / "not/yet/there/pages"));
}

TEST_F(LocalStateTest, WritesSurviveReopening) {
  for (const auto& options : {unsynced, synced}) {
    open(options).wipe_all();
    fill(*state, 300);
    state->write({}, "sink lengths");
    fill(*state, 2);
    open(options);
    EXPECT_THAT(state->shards(), ElementsAre(2, 300));
    EXPECT_EQ(state->stored(300), (StoredShard{dedup_head(), 5, 6}));
    EXPECT_EQ(state->note(), "sink lengths");
    EXPECT_EQ(records_in(*state, 300), 2);
    EXPECT_EQ(records_in(*state, 3), 0);
  }
}

TEST_F(LocalStateTest, AStoreOfFormat1OpensWholeAndIsStampedAnew) {
  fill(open(), 0);
  state.reset();
  dir.write("format", "1\n");
  EXPECT_EQ(records_in(open(), 0), 2);
  int format = 0;
  std::ifstream(dir.path() / "format") >> format;
  EXPECT_EQ(format, 2);
}

TEST_F(LocalStateTest, AWriteWithNoHeadKeepsTheStoredOne) {
  fill(open(), 0);
  state->write(std::vector<ShardWrite>{{0, {}, {std::nullopt, 8, 9}}, {1, {}, {}}});
  EXPECT_EQ(state->stored(0), (StoredShard{dedup_head(), 8, 9}));
  EXPECT_EQ(state->stored(1), StoredShard{});
}

TEST_F(LocalStateTest, HeadsAndClaimsArePassedOverAndForeignKeysRefused) {
  open().write(std::vector<ShardWrite>{
      {0, {{{"head", std::string("x")}, {"claim", std::string("y")}}}, {}}});
  EXPECT_THROW(state->write(std::vector<ShardWrite>{{1, {{{"stranger", std::string("z")}}}, {}}}),
               StateError);
  EXPECT_THAT(state->shards(), ElementsAre(0));
}

TEST_F(LocalStateTest, WipeTakesOneShard) {
  fill(open(), 0);
  fill(*state, 1);
  state->wipe(0);
  EXPECT_THAT(state->shards(), ElementsAre(1));
  EXPECT_EQ(records_in(*state, 0), 0);
  EXPECT_EQ(records_in(*state, 1), 2);
  fill(*state, 0);
  EXPECT_EQ(records_in(open(), 0), 2);
}

TEST_F(LocalStateTest, OpeningFinishesAnInterruptedWipe) {
  fill(open(), 0);
  const TempDir before;
  copy_to(before);
  state->wipe(0);
  state.reset();
  fs::copy(before / "pages", dir / "pages", fs::copy_options::recursive);
  fs::copy(before / "pages", dir / "trash", fs::copy_options::recursive);
  EXPECT_EQ(records_in(open(), 0), 0);
  EXPECT_FALSE(fs::exists(dir / "trash"));
}

TEST_F(LocalStateTest, KeepOnlyDropsOtherStepsAndEpochs) {
  const StateSpace other_epoch{dedup_space.step, 1};
  const StateSpace other_step{"../odd/name", 0};
  open();
  for (const auto& space : {dedup_space, other_epoch, other_step}) fill(*state, 0, space);
  fill(*state, 1, other_step);
  state->keep_only(0, dedup_head());
  EXPECT_EQ(records_in(*state, 0), 2);
  EXPECT_EQ(records_in(*state, 0, other_epoch), 0);
  EXPECT_EQ(records_in(*state, 0, other_step), 0);
  EXPECT_EQ(records_in(*state, 1, other_step), 2);
}

TEST_F(LocalStateTest, TheDirectoryIsLockedUntilClosed) {
  const StateReader reader = open().reader(0, dedup_space);
  EXPECT_THAT([&] { LocalState(dir.path(), unsynced); },
              ThrowsMessage<StateError>(AllOf(HasSubstr(dir.path()), HasSubstr("in use"))));
  EXPECT_NO_THROW(open());
  EXPECT_THROW(reader.get(page_key()), StateError);
}

TEST_F(LocalStateTest, AFileInPlaceOfTheDirectoryIsNamed) {
  const fs::path file = dir.write("file", "");
  EXPECT_THAT([&] { LocalState(file, unsynced); },
              ThrowsMessage<StateError>(AllOf(HasSubstr(file), HasSubstr("Not a directory"))));
}

TEST_F(LocalStateTest, ANewerFormatIsRefusedAndLeftAlone) {
  fill(open(), 0);
  state.reset();
  dir.write("format", "3\n");
  EXPECT_THAT([&] { open(); }, ThrowsMessage<StateError>(HasSubstr("run a newer weir")));
  dir.write("format", "1\n");
  EXPECT_EQ(records_in(open(), 0), 2);
}

TEST_F(LocalStateTest, UnsyncedWritesAreTrustedAfterAKillButNotAfterAReboot) {
  fill(open(), 0);
  const TempDir killed;
  const TempDir rebooted;
  copy_to(killed);
  copy_to(rebooted);
  ASSERT_TRUE(fs::exists(rebooted / "unsynced"));
  rebooted.write("unsynced", "an earlier boot\n");
  LocalState after_kill(killed.path(), unsynced);
  LocalState after_reboot(rebooted.path(), unsynced);
  EXPECT_EQ(records_in(after_kill, 0), 2);
  EXPECT_EQ(records_in(after_reboot, 0), 0);
  EXPECT_THAT(after_reboot.shards(), IsEmpty());
}

TEST_F(LocalStateTest, AClosedOrSyncedStoreDoesNotDependOnTheBoot) {
  fill(open(), 0);
  state.reset();
  EXPECT_FALSE(fs::exists(dir / "unsynced"));
  fill(open(synced), 0);
  EXPECT_FALSE(fs::exists(dir / "unsynced"));
}

TEST_F(LocalStateTest, DamageAtOpenIsAnErrorWithSyncAndWipesWithout) {
  const std::function<void()> damages[] = {
      [&] { spoil_a_byte(largest_file(dir / "head", ".log")); },
      [&] { fs::remove(dir / "head/CURRENT"); },
      [&] { dir.write("head/CURRENT", "nonsense"); },
      [&] { dir.write("format", "nonsense"); },
  };
  for (const auto& damage : damages) {
    fill(open(synced), 0);
    state.reset();
    damage();
    EXPECT_THROW(open(synced), StateDamaged);
    EXPECT_THAT(open(unsynced).shards(), IsEmpty());
    EXPECT_EQ(records_in(*state, 0), 0);
  }
}

TEST_F(LocalStateTest, DamagedPagesShowWhenReadAndWipingCuresThem) {
  const std::function<void(const fs::path&)> damages[] = {
      spoil_a_byte,
      [](const fs::path& table) { fs::resize_file(table, 100); },
      [](const fs::path& table) { fs::remove(table); },
  };
  for (const auto& damage : damages) {
    fill(open(), 0);
    ASSERT_EQ(records_in(open(), 0), 2);  // Reopening turns the log into a table.
    state.reset();
    damage(largest_file(dir / "pages", ".ldb"));
    EXPECT_THROW(records_in(open(), 0), StateDamaged);
    state->wipe_all();
    EXPECT_EQ(records_in(*state, 0), 0);
  }
}

TEST_F(LocalStateTest, ManyShardsHoldNoDescriptors) {
  const auto descriptors = [] {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
  };
  open();
  const auto before = descriptors();
  for (ShardId shard = 0; shard < 50; ++shard) fill(*state, shard);
  EXPECT_EQ(descriptors(), before);
}

TEST_F(LocalStateTest, ReadersSeeEveryFinishedWriteWhileOthersGoOn) {
  constexpr uint32_t pages = 500;
  const StateReader reader = open({.memory = 0}).reader(0, dedup_space);
  std::atomic<uint32_t> written = 0;
  const std::jthread writer([&] {
    for (; written < pages; ++written) {
      state->write(std::vector<ShardWrite>{{0, {{{page_key(written), page_bytes()}}}, {}}});
    }
  });
  for (uint32_t known = 0; known < pages;) {
    known = written;
    const auto last = reader.get(page_key(known - 1));
    ASSERT_EQ(last.has_value(), known > 0);
  }
}

}  // namespace
}  // namespace weir::testing
