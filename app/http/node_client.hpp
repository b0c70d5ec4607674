#pragma once

#include <string>

#include "actors/monitor/json.hpp"
#include "config/plan.hpp"
#include "messages/failure.hpp"

namespace weir {

/// No node listens at the address, or the one that does runs other jobs.
struct NoNode : Failure {
  explicit NoNode(const std::string& why) : Failure(Remedy::halt, "{}", why) {}
};

/// Calls a running node's API. Its methods throw Failure.
class NodeClient {
 public:
  /// `address`, from --node, and the variable WEIR_TOKEN come before what `settings` say.
  NodeClient(const HttpSettings& settings, const std::string& address);

  JsonView status(int patience_seconds = 30) const { return call("status", {}, patience_seconds); }
  JsonView post(const std::string& name, const JsonFields& fields) const {
    return call(name, json_object(fields), 60);
  }

 private:
  JsonView call(const std::string& name, const std::string& body, int patience_seconds) const;

  std::optional<Address> address_;
  std::string token_;
};

/// Text from events, with nothing that a terminal would act on.
std::string printable(std::string_view text);

}  // namespace weir
