#include "state/catalog.hpp"

#include "messages/bytes.hpp"

namespace weir {

Catalog Catalog::decode(std::string_view bytes) {
  ByteReader in(bytes);
  Catalog catalog;
  catalog.first = in.get<uint64_t>();
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const GenerationInfo info{in.get<uint32_t>(),     in.get<uint32_t>(), in.get<uint8_t>(),
                              in.get<uint8_t>() != 0, in.get<uint32_t>(), in.get<uint64_t>(),
                              in.get<Millis>(),       in.get<Millis>()};
    if (info.chunks == 0 || info.chunks > GenerationInfo::max_chunks ||
        info.pages > GenerationInfo::max_pages || info.tail >= Page::capacity ||
        (!info.sealed && left > 1)) {
      throw FormatError("it lists an impossible generation");
    }
    catalog.generations.push_back(info);
  }
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    catalog.expired.push_back({in.get<uint64_t>(), in.get<uint32_t>()});
  }
  if (!in.done()) throw FormatError("it has bytes past its end");
  return catalog;
}

std::string Catalog::encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.put(first).put(static_cast<uint32_t>(generations.size()));
  for (const GenerationInfo& info : generations) {
    out.put(info.chunks).put(info.pages).put(info.tail).put(static_cast<uint8_t>(info.sealed));
    out.put(info.keys).put(info.digest).put(info.newest).put(info.started);
  }
  out.put(static_cast<uint32_t>(expired.size()));
  for (const auto& [generation, pages] : expired) out.put(generation).put(pages);
  return bytes;
}

}  // namespace weir
