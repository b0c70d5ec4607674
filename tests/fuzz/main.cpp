// The entry points for libFuzzer. scripts/fuzz sets the two variables.

#include <cstdlib>

#include "actors/log.hpp"
#include "tests/fuzz/target.hpp"

namespace {

const weir::fuzz::Target& target() {
  static const auto* const chosen = weir::fuzz::targets.at(std::getenv("WEIR_FUZZ_TARGET"));
  return *chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  weir::start_logging(weir::LogLevel::error);
  const std::filesystem::path corpus = std::getenv("WEIR_FUZZ_CORPUS");
  for (int number = 0; const std::string& seed : target().seeds())
    std::ofstream(corpus / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  target().run({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
