#include "state/keyed/manifest.hpp"

#include <algorithm>
#include <random>

#include "messages/bytes.hpp"
#include "state/state_keys.hpp"

namespace weir::keyed {
namespace {

template <class Self, class Visit>
void for_each_field(Self& self, Visit visit) {
  visit(self.seed);
  visit(self.next_number);
  for (auto& count : self.queued) visit(count);
  visit(self.shelved);
  visit(self.first_logged);
  visit(self.first_untrimmed);
  visit(self.first_page);
  visit(self.end_page);
  visit(self.untrimmed_bytes);
}

}  // namespace

Manifest Manifest::load(const StateReader& reader) {
  Manifest manifest;
  const auto bytes = reader.get(StateKeys(reader.space()).manifest());
  if (!bytes) {
    std::random_device entropy;
    manifest.seed = std::uniform_int_distribution<uint64_t>()(entropy);
    return manifest;
  }
  if (bytes->size() != manifest.encode().size()) reader.report_damage("the manifest is malformed");
  ByteReader in(*bytes);
  for_each_field(manifest, [&](uint64_t& field) { field = in.get<uint64_t>(); });
  const std::array pages{manifest.first_logged, manifest.first_untrimmed, manifest.first_page,
                         manifest.end_page, uint64_t{INT64_MAX}};
  if (!std::ranges::is_sorted(pages) || manifest.next_number <= queues ||
      manifest.next_number > INT64_MAX)
    reader.report_damage("the manifest holds impossible numbers");
  return manifest;
}

std::string Manifest::encode() const {
  std::string bytes;
  for_each_field(*this, [&](uint64_t field) { ByteWriter(bytes).put(field); });
  return bytes;
}

}  // namespace weir::keyed
