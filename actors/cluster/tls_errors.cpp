#include "actors/cluster/tls_errors.hpp"

#include <dlfcn.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace weir {
namespace {

thread_local bool clears_errors = false;

}  // namespace

void clear_tls_errors_on_this_thread() {
  clears_errors = true;
}

}  // namespace weir

extern "C" int SSL_get_error(const SSL* s, int ret_code) {
  static const auto original =
      reinterpret_cast<decltype(&SSL_get_error)>(dlsym(RTLD_NEXT, "SSL_get_error"));
  const int error = original(s, ret_code);
  if (weir::clears_errors) ERR_clear_error();
  return error;
}
