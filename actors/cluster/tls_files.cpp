#include "actors/cluster/tls_files.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>
#include <system_error>

#include "messages/failure.hpp"

namespace weir {
namespace {

std::string first_openssl_error() {
  const char* detail = "";
  const auto code = ERR_get_error_all(nullptr, nullptr, nullptr, &detail, nullptr);
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return fmt::format("{} {}", reason != nullptr ? reason : "", detail);
}

void require(long result, std::string_view key, const std::filesystem::path& file,
             std::string_view what) {
  if (result == 1) return;
  throw Failure(Remedy::refuse, "cluster.tls.{}: {} is not {}: {}", key, file.string(), what,
                first_openssl_error());
}

}  // namespace

void check_tls_files(const TlsFiles& files) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> owned(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* context = owned.get();
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // No prompt.
  require(SSL_CTX_load_verify_file(context, files.ca.c_str()), "ca", files.ca, "a PEM certificate");
  require(SSL_CTX_use_certificate_chain_file(context, files.cert.c_str()), "cert", files.cert,
          "a PEM certificate");
  require(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
              SSL_CTX_check_private_key(context) == 1,
          "key", files.key, "the unencrypted PEM key of " + files.cert.string());
  require(SSL_CTX_build_cert_chain(context, SSL_BUILD_CHAIN_FLAG_UNTRUSTED), "cert", files.cert,
          "a current certificate from the CA in " + files.ca.string());
}

}  // namespace weir
