#include "state/changelog.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/state/fixtures.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return text;
}

std::string unspaced(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::vector<std::string> hex(const std::vector<StateRecord>& records) {
  std::vector<std::string> lines;
  lines.reserve(records.size());
  for (const auto& [key, value, is_withheld] : records) {
    lines.push_back(hex(key) + "=" + (value ? hex(std::string(*value)) : "null"));
  }
  return lines;
}

Head full_head() {
  return {{1, 2},
          3,
          4,
          5,
          {{"d", {7, 8}}},
          -6,
          {{{"t", 9, "f", "s"}, {10, 11, 12}}},
          {{"d", {13, {{{"t", 9, "f", "s"}, 14}}}}}};
}

TEST(Changelog, AHeadSurvivesARoundTrip) {
  Head head = full_head();
  head.keyed_steps[""] = {};
  head.next[{"clicks", 3}] = {0, int64_t{1} << 40};
  EXPECT_EQ(decode_head(encode_head(head)), head);
  EXPECT_EQ(decode_head(encode_head({})), Head{});
}

TEST(Changelog, AHeadsBytesArePinned) {
  EXPECT_EQ(hex(encode_head(full_head())),
            unspaced("00000001 0000000000000001 00000002 0000000000000003 00000004"
                     "0000000000000005 fffffffffffffffa"
                     "00000001 0000000164 0000000000000007 00000008"
                     "00000001 0000000174 00000009 0000000166 0000000173"
                     "0000000a 000000000000000b 000000000000000c"
                     "00000001 0000000164 000000000000000d 00000001"
                     "0000000174 00000009 0000000166 0000000173 000000000000000e"));
}

TEST(Changelog, AHeadOfTheWrongLengthIsRefused) {
  const std::string bytes = encode_head(full_head());
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decode_head(bytes.substr(0, size)), FormatError) << size;
  }
  EXPECT_THROW(decode_head(bytes + "x"), FormatError);
}

TEST(Changelog, ANewerHeadIsRefusedWithTheRemedy) {
  std::string bytes = encode_head(full_head());
  bytes[3] = 2;
  EXPECT_THAT([&] { decode_head(bytes); },
              ThrowsMessage<FormatError>(
                  HasSubstr("format 2, but this weir reads format 1; run a newer weir")));
}

TEST(Changelog, OnlyAStepsKeyHasASpace) {
  for (const StateSpace& space : {StateSpace{"head", 3}, {"", 0}, {std::string(300, 'x'), ~0U}}) {
    EXPECT_EQ(space_of(StateKeys(space).catalog()), space);
    EXPECT_EQ(space_of(StateKeys(space).part(1, Part::page, 2)), space);
  }
  const std::string catalog = StateKeys(dedup_space).catalog();
  for (size_t size = 0; size < catalog.size(); ++size) {
    EXPECT_FALSE(space_of(catalog.substr(0, size))) << size;
  }
  EXPECT_FALSE(space_of(head_key));
  EXPECT_FALSE(space_of(claim_key));
}

TEST(Changelog, DedupRecordsArePinned) {
  const std::string space = "00000005 6465647570 00000000";
  const auto record = [&](const std::string& rest) { return unspaced(space + rest); };
  const Fingerprint key{0x0400000000000001, 0xabcd};
  DedupShard shard(1000, 0);

  shard.seen->record(key, 256);
  shard.commit(256);
  shard.seen->record(key, 255);
  shard.seen->forget(key);
  const std::string digest = "a5d841715a2a68fa";
  EXPECT_THAT(hex(shard.commit(257).logged),
              ElementsAre(record("74 01 = 0000000000000000 00000000 0000000000000100"
                                 "0100000000000004 0100000000000004"
                                 "cdab000000000000 cdab000000000000 ffffffff 00000080"),
                          record("63 = 0000000000000000 00000001"
                                 "00000001 00000000 03 00 00000001" +
                                 digest + "0000000000000100 0000000000000100 00000000")));

  const StateChanges sealed = shard.commit(506);
  EXPECT_EQ(hex(sealed.logged).at(0), record("67 0000000000000000 00 00000000 = 0000000000000100"
                                             "0100000000000004 0100000000000004 0100000000000004"
                                             "cdab000000000000 cdab000000000000 cdab000000000000"
                                             "00000000 ffffffff 00000080"));
  const std::string empty_bucket(128, '0');
  EXPECT_THAT(hex(sealed.derived),
              ElementsAre(record("67 0000000000000000 01 00000000 =" + empty_bucket + "cdab" +
                                 std::string(63 * 128 - 4, '0')),
                          record("67 0000000000000000 02 00000000 =" + std::string(64 * 128, '0')),
                          record("67 0000000000000000 03 00000000 = 00000001" + digest)));

  EXPECT_THAT(hex(shard.commit(1256).logged),
              ElementsAre(record("67 0000000000000000 00 00000000 = null"),
                          record("63 = 0000000000000001 00000000 00000000")));
}

}  // namespace
}  // namespace weir::testing
