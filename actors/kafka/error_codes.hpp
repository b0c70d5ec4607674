#pragma once

#include <string_view>

#include <librdkafka/rdkafka.h>

#include "messages/failure.hpp"

namespace weir::kafka {

Remedy remedy_for(rd_kafka_resp_err_t code);

/// The end of a message, with what a broker's refusal leaves unsaid. Empty for other errors.
std::string_view missing_acl(rd_kafka_resp_err_t code);

}  // namespace weir::kafka
