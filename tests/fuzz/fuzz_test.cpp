#include <gtest/gtest.h>

#include "tests/fuzz/target.hpp"

namespace weir::fuzz {
namespace {

TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const auto& [name, target] : targets) {
    const Inputs seeds = target->seeds();
    EXPECT_FALSE(seeds.empty()) << name;
    for (const std::string& seed : seeds)
      EXPECT_TRUE(target->run(seed)) << name << ": " << excerpt(seed);
  }
}

TEST(FuzzTargets, SurviveWhatOnceBrokeThem) {
  for (const auto& folder :
       std::filesystem::directory_iterator(source_dir / "tests/fuzz/findings")) {
    const Target& target = *targets.at(folder.path().filename());
    for (const auto& file : std::filesystem::directory_iterator(folder))
      EXPECT_NO_THROW(target.run(read_file(file))) << file.path();
  }
}

}  // namespace
}  // namespace weir::fuzz
