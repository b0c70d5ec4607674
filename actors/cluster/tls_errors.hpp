#pragma once

// CAF never empties OpenSSL's per-thread error queue. What one failed connection leaves there, even
// a port scan, then makes SSL_get_error condemn every healthy connection of the network thread.
// weir therefore defines SSL_get_error itself, as OpenSSL's followed by emptying the queue.

namespace weir {

/// Turns that on for the calling thread. Others, such as librdkafka's, read the queue themselves.
void clear_tls_errors_on_this_thread();

}  // namespace weir
