#include "app/version.hpp"

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>
#include <openssl/crypto.h>
#include <rapidjson/rapidjson.h>
#include <zlib.h>
#include <caf/config.hpp>

#include "library_versions.hpp"

namespace weir {

std::string version_text() {
  return fmt::format("weir {}\nlibrdkafka {}\nOpenSSL {}\nzlib {}\nCAF {}.{}.{}\nRapidJSON {}\n{}",
                     WEIR_VERSION, rd_kafka_version_str(), OpenSSL_version(OPENSSL_VERSION_STRING),
                     zlibVersion(), CAF_MAJOR_VERSION, CAF_MINOR_VERSION, CAF_PATCH_VERSION,
                     RAPIDJSON_VERSION_STRING, build_time_versions);
}

}  // namespace weir
