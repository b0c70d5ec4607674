#pragma once

#include <string>
#include <vector>

#include "messages/time.hpp"

namespace weir::kafka {

/// For SASL OAUTHBEARER. No message may show any part of it.
struct AccessToken {
  std::string value;
  Millis expires = 0;
  std::vector<std::string> extensions;  ///< Names and values in turn.
};

/// What `kafka.token-command` prints. All clients share one token for the first half of its life,
/// and for the rest too if the command then fails. Any thread may ask. Throws Failure.
AccessToken access_token(const std::string& command);

}  // namespace weir::kafka
