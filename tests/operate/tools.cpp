#include "tests/operate/tools.hpp"

#include <httplib.h>
#include <unistd.h>

#include "tests/support/cluster_test.hpp"
#include "tests/support/command.hpp"

namespace weir::testing {
namespace {

HttpReply reply_of(const httplib::Result& result) {
  return result ? HttpReply{result->status, result->body} : HttpReply{};
}

httplib::Client client_of(const std::string& address) {
  httplib::Client client("http://" + address);
  client.set_read_timeout(60);
  return client;
}

}  // namespace

std::string http_address(int number) {
  return ClusterTest::address(200 + number);
}

HttpReply get(const std::string& address, const std::string& path, const Headers& headers) {
  return reply_of(client_of(address).Get(path, httplib::Headers(headers.begin(), headers.end())));
}

HttpReply post(const std::string& address, const std::string& path, const std::string& body,
               const Headers& headers, const std::string& type) {
  return reply_of(
      client_of(address).Post(path, httplib::Headers(headers.begin(), headers.end()), body, type));
}

double metric(const std::string& metrics, const std::string& name, const std::string& labels) {
  double sum = 0;
  std::istringstream lines(metrics);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name + "{") && line.find(labels) != std::string::npos)
      sum += std::stod(line.substr(line.rfind(' ')));
  }
  return sum;
}

void promtool(const std::string& arguments) {
  run_command("PATH=" + shell_word(WEIR_SOURCE_DIR "/build/tools") + ":$PATH promtool " +
              arguments);
}

std::string rendered(const std::string& url) {
  const TempDir directory;
  run_command("cd " + shell_word(directory.path()) +
              " && chromium --headless --disable-gpu --disable-quic --no-first-run "
              "--disable-background-networking --disable-component-update --disable-sync "
              "--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.*' "
              "--user-data-dir=profile --virtual-time-budget=2500 --dump-dom " +
              (geteuid() == 0 ? "--no-sandbox " : "") + shell_word(url) +
              " >page 2>log || { cat log; false; }");
  return read_file(directory / "page");
}

}  // namespace weir::testing
