#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// `HOST:PORT`, with an IPv6 host in brackets.
struct Address {
  std::string host;
  uint16_t port = 0;

  static std::optional<Address> parse(std::string_view text) {
    const size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) return std::nullopt;
    std::string_view host = text.substr(0, colon);
    const bool in_brackets = host.starts_with('[') && host.ends_with(']');
    if (in_brackets) host = host.substr(1, host.size() - 2);
    Address address{std::string(host)};
    const auto [end, error] = std::from_chars(text.data() + colon + 1, text.end(), address.port);
    const bool is_valid = error == std::errc{} && end == text.end() && address.port != 0 &&
                          !host.empty() &&
                          host.find_first_of(in_brackets ? "[]/@ " : ":[]/@ ") == host.npos;
    return is_valid ? std::optional(address) : std::nullopt;
  }

  bool is_loopback() const;

  std::string text() const {
    return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
           std::to_string(port);
  }
};

}  // namespace weir
