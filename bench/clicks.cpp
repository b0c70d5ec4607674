#include "bench/clicks.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "bench/kafka/producer.hpp"

namespace weir::bench {
namespace {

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
  partition,
  hot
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

bool happens(const Clicks& clicks, uint64_t index, Choice choice, double share) {
  return index > 0 && static_cast<double>(draw(clicks, index, choice) >> 11) * 0x1p-53 < share;
}

uint64_t original_of(const Clicks& clicks, uint64_t index) {
  while (!happens(clicks, index, Choice::hot, clicks.hot_share)) {
    if (!happens(clicks, index, Choice::repeat, clicks.duplicate_share)) return index;
    const bool recent = draw(clicks, index, Choice::recent) % 10 != 0;
    const uint64_t reach = recent ? std::min(index, recent_clicks) : index;
    index -= 1 + draw(clicks, index, Choice::age) % reach;
  }
  return 0;
}

std::string_view platform_of(const Clicks& clicks, uint64_t original) {
  const uint64_t percentile = draw(clicks, original, Choice::platform) % 100;
  if (percentile < 70 || (original == 0 && clicks.hot_share > 0)) return "APP";
  return percentile < 95 ? "WEB" : "SMART_TV";
}

std::string user_id_of(const Clicks& clicks, uint64_t original) {
  const uint64_t high =
      draw(clicks, draw(clicks, original, Choice::user) % clicks.users, Choice::user_id);
  const uint64_t low = mix(high);
  return fmt::format(FMT_COMPILE("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}"), high >> 32,
                     (high >> 16) & 0xffff, high & 0xfff, low >> 52, low & 0xffff'ffff'ffff);
}

}  // namespace

std::string Clicks::text(uint64_t index) const {
  const uint64_t original = original_of(*this, index);
  const uint64_t product = draw(*this, original, Choice::product) % 1000;
  const uint64_t topic = product % topics;
  const std::string suffix = topic < 4 ? std::string(1, "abcd"[topic]) : std::to_string(topic);
  // No two originals share a timestamp, so none is taken for another's duplicate.
  std::string click = fmt::format(FMT_COMPILE(R"({{"userId":"{}","timestamp":{},"platform":"{}",)"),
                                  user_id_of(*this, original), first_timestamp + original,
                                  platform_of(*this, original));
  if (shape == Shape::bare) return click + R"("productTopic":"product-)" + suffix + "\"}";

  const uint64_t object = draw(*this, original, Choice::object);
  click += fmt::format(
      FMT_COMPILE(R"("object":"button-{}","productName":"{} {}","productTopic":"product-{}",)"),
      object % 50, shape == Shape::unicode ? R"(Größe \"特大\" caf\u00e9 🙂)" : "Product", product,
      suffix);
  if (shape == Shape::nested) {
    click += fmt::format(
        R"("context":{{"device":{{"os":"android","screen":{{"width":{},"height":2400}}}},)"
        R"("location":[{}.25,-{}.5],"consent":true,"campaign":null}},)"
        R"("basket":[{{"sku":"s-{}","count":2,"tags":["new","sale"]}},{{"sku":"s-7","count":1}}],)",
        object % 2000, object % 90, object % 180, product);
  }
  click += R"("filler":")";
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

void Clicks::write(const std::filesystem::path& file, uint64_t from) const {
  std::ofstream out(file, std::ios::binary);
  for (uint64_t index = from; index < count && out; ++index) out << text(index) << '\n';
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
