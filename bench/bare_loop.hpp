#pragma once

#include <string>

namespace weir::bench {

/// The ceiling for any exactly-once job on librdkafka: copies `input`, as it stands, to `output`,
/// committing records and offsets in a transaction every 100 ms. It looks into no record.
void run_bare_loop(const std::string& brokers, const std::string& input, const std::string& output);

}  // namespace weir::bench
