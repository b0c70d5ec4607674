#include "config/base64.hpp"

#include <google/protobuf/stubs/strutil.h>

#include "messages/bytes.hpp"

namespace weir {

std::string to_base64(std::string_view bytes) {
  std::string text;
  google::protobuf::Base64Escape({bytes.data(), bytes.size()}, &text);
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  if (!google::protobuf::Base64Unescape({text.data(), text.size()}, &bytes))
    throw FormatError("a text is not base64");
  return bytes;
}

}  // namespace weir
