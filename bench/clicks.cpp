#include "bench/clicks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "bench/kafka/producer.hpp"

namespace weir::bench {
namespace {

constexpr uint64_t users = 1'000'000;
constexpr uint64_t recent_clicks = 5'000;
constexpr uint64_t first_timestamp = 1'767'225'600'000;

/// Each choice about a click has random bits of its own.
enum class Choice : uint64_t {
  repeat,
  recent,
  age,
  user,
  user_id,
  platform,
  object,
  product,
  filler,
  partition
};

/// SplitMix64's output function.
uint64_t mix(uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

uint64_t draw(const Clicks& clicks, uint64_t index, Choice choice) {
  return mix(mix(mix(clicks.seed) + index) + static_cast<uint64_t>(choice));
}

bool is_duplicate(const Clicks& clicks, uint64_t index) {
  const double chance = static_cast<double>(draw(clicks, index, Choice::repeat) >> 11) * 0x1p-53;
  return index > 0 && chance < clicks.duplicate_share;
}

uint64_t original_of(const Clicks& clicks, uint64_t index) {
  while (is_duplicate(clicks, index)) {
    const bool recent = draw(clicks, index, Choice::recent) % 10 != 0;
    const uint64_t reach = recent ? std::min(index, recent_clicks) : index;
    index -= 1 + draw(clicks, index, Choice::age) % reach;
  }
  return index;
}

std::string_view platform_of(const Clicks& clicks, uint64_t original) {
  const uint64_t percentile = draw(clicks, original, Choice::platform) % 100;
  if (percentile < 70) return "APP";
  return percentile < 95 ? "WEB" : "SMART_TV";
}

std::string user_id_of(const Clicks& clicks, uint64_t original) {
  const uint64_t high = draw(clicks, draw(clicks, original, Choice::user) % users, Choice::user_id);
  const uint64_t low = mix(high);
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xfff, low >> 52, low & 0xffff'ffff'ffff);
}

}  // namespace

std::string Clicks::text(uint64_t index) const {
  const uint64_t original = original_of(*this, index);
  const uint64_t product = draw(*this, original, Choice::product) % 1000;
  // No two originals share a timestamp, so none is taken for another's duplicate.
  std::string click = fmt::format(
      R"({{"userId":"{}","timestamp":{},"platform":"{}","object":"button-{}",)"
      R"("productName":"Product {}","productTopic":"product-{}","filler":")",
      user_id_of(*this, original), first_timestamp + original, platform_of(*this, original),
      draw(*this, original, Choice::object) % 50, product, "abcd"[product % 4]);
  constexpr std::string_view end = "\"}";
  for (uint64_t bits = draw(*this, original, Choice::filler); click.size() + end.size() < size;
       bits = mix(bits)) {
    click += static_cast<char>('a' + bits % 26);
  }
  click += end;
  return click;
}

uint64_t Clicks::expected_outputs() const {
  uint64_t outputs = 0;
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t original = original_of(*this, index);
    if (original == index || platform_of(*this, original) != "APP") ++outputs;
  }
  return outputs;
}

void Clicks::write(const std::filesystem::path& file) const {
  std::ofstream out(file, std::ios::binary);
  for (uint64_t index = 0; index < count && out; ++index) out << text(index) << '\n';
  if (!out.flush()) throw std::runtime_error("cannot write " + file.string());
}

void Clicks::send(Producer& producer, int32_t partitions, uint64_t from, uint64_t to) const {
  for (uint64_t index = from; index < to; ++index) {
    const auto partition = static_cast<int32_t>(draw(*this, index, Choice::partition) % partitions);
    producer.send(text(index), partition);
  }
  producer.flush();
}

}  // namespace weir::bench
