#include "messages/headers.hpp"

namespace weir {

void append_header(std::string& packed, std::string_view name, std::string_view value) {
  ByteWriter(packed).put_text(name).put_text(value);
}

std::optional<std::string_view> find_header(std::string_view packed, std::string_view name) {
  std::optional<std::string_view> last;
  for_each_header(packed, [&](std::string_view candidate, std::string_view value) {
    if (candidate == name) last = value;
  });
  return last;
}

}  // namespace weir
