#pragma once

#include <filesystem>
#include <optional>

#include "config/address.hpp"

namespace weir {

struct NodeSettings {
  std::filesystem::path state_dir = "weir-state";
  std::optional<unsigned> threads;
  size_t memory = size_t{1} << 30;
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
