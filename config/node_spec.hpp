#pragma once

#include <filesystem>
#include <optional>

#include "config/address.hpp"

namespace weir {

struct HttpSettings {
  std::optional<Address> listen = Address{"127.0.0.1", 9464};  ///< None if it is off.
  bool is_default = true;
  std::string token;
};

struct NodeSettings {
  std::filesystem::path state_dir = "weir-state";
  std::optional<unsigned> threads;
  size_t memory = size_t{1} << 30;
  HttpSettings http;
};

struct TlsFiles {
  std::filesystem::path cert;
  std::filesystem::path key;
  std::filesystem::path ca;
};

struct ClusterSettings {
  Address listen;
  Address advertise;
  std::optional<TlsFiles> tls;
};

}  // namespace weir
