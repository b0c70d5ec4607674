#include "actors/steps/base64.hpp"

#include <openssl/evp.h>

#include "messages/bytes.hpp"

namespace weir {
namespace {

int convert(int (*function)(unsigned char*, const unsigned char*, int), std::string& out,
            std::string_view in) {
  return function(reinterpret_cast<unsigned char*>(out.data()),
                  reinterpret_cast<const unsigned char*>(in.data()), static_cast<int>(in.size()));
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  convert(EVP_EncodeBlock, text, bytes);
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  if (convert(EVP_DecodeBlock, bytes, text) != std::ssize(bytes))
    throw FormatError("a text is not base64");
  if (!bytes.empty())
    bytes.resize(bytes.size() - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0));
  return bytes;
}

}  // namespace weir
