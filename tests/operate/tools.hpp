#pragma once

#include <map>
#include <string>

// What an operator would use on a node.

namespace weir::testing {

using Headers = std::map<std::string, std::string>;

struct HttpReply {
  int status = 0;  ///< 0 if nothing answers.
  std::string body;
};

/// An HTTP address for node `number`, which no other test has.
std::string http_address(int number);

HttpReply get(const std::string& address, const std::string& path, const Headers& headers = {});
HttpReply post(const std::string& address, const std::string& path, const std::string& body,
               const Headers& headers = {}, const std::string& type = "application/json");

/// The sum of a metric's series whose lines hold `labels`.
double metric(const std::string& metrics, const std::string& name, const std::string& labels = "");

/// Throws unless promtool, from build/tools or the PATH, is content.
void promtool(const std::string& arguments);

/// The page's HTML, once its scripts have run in headless Chromium.
std::string rendered(const std::string& url);

}  // namespace weir::testing
