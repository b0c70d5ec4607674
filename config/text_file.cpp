#include "config/text_file.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "messages/json_reader.hpp"

namespace weir::config {
namespace {

std::string read_bytes(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  for (std::array<char, 4096> piece{}; stream;) {
    stream.read(piece.data(), piece.size());
    bytes.append(piece.data(), static_cast<size_t>(stream.gcount()));
    if (bytes.size() > max_file_bytes)
      throw UnreadableFile(fmt::format("a file is at most {} MiB", max_file_bytes >> 20));
  }
  if (!stream.eof())
    throw UnreadableFile("cannot read it: " + std::generic_category().message(errno));
  return bytes;
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) result += text[i] == '\r' ? '\n' : text[i];
  }
  return result;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  if (!is_utf8(bytes) || bytes.find('\0') != std::string::npos)
    throw UnreadableFile("this is not UTF-8 text; save it as UTF-8");
  return with_line_feeds(without_bom(bytes));
}

}  // namespace weir::config
