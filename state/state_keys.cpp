#include "state/state_keys.hpp"

#include "messages/bytes.hpp"

namespace weir {
namespace {

constexpr char trim_mark_kind = 'b';
constexpr char catalog_kind = 'c';
constexpr char generation_kind = 'g';
constexpr char manifest_kind = 'm';
constexpr char shelf_kind = 's';
constexpr char tail_kind = 't';

}  // namespace

StateKeys::StateKeys(const StateSpace& space) {
  ByteWriter(prefix_).put_text(space.step).put(space.epoch);
}

std::string StateKeys::catalog() const {
  return prefix_ + catalog_kind;
}

std::string StateKeys::tails() const {
  return prefix_ + tail_kind;
}

std::string StateKeys::tail(uint8_t first_entry) const {
  return tails() + static_cast<char>(first_entry);
}

std::string StateKeys::generation(uint64_t number) const {
  std::string key = prefix_ + generation_kind;
  ByteWriter(key).put(number);
  return key;
}

std::string StateKeys::part(uint64_t generation, Part part, uint32_t number) const {
  std::string key = this->generation(generation);
  ByteWriter(key).put(static_cast<uint8_t>(part)).put(number);
  return key;
}

std::string StateKeys::trim_mark() const {
  return prefix_ + trim_mark_kind;
}

std::string StateKeys::manifest() const {
  return prefix_ + manifest_kind;
}

std::string StateKeys::shelf() const {
  return prefix_ + shelf_kind;
}

std::string_view space_prefix(std::string_view key) {
  constexpr size_t length_and_epoch = 2 * sizeof(uint32_t);
  if (key.size() <= length_and_epoch || key.front() != '\0') return {};
  const size_t size = length_and_epoch + ByteReader(key).get<uint32_t>();
  return size < key.size() ? key.substr(0, size) : std::string_view{};
}

bool is_paged(std::string_view key) {
  const size_t size = space_prefix(key).size();
  return size > 0 && key[size] == generation_kind;
}

}  // namespace weir
