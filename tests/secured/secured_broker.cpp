#include "tests/secured/secured_broker.hpp"

#include <fmt/format.h>

#include "tests/support/broker.hpp"
#include "tests/support/command.hpp"
#include "tests/support/wait.hpp"

namespace weir::testing {
namespace {

using Binding = bench::Owned<rd_kafka_AclBinding_t, rd_kafka_AclBinding_destroy>;
using Event = bench::Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

std::string variable(const char* name) {
  if (const char* value = std::getenv(name)) return value;
  throw std::runtime_error("start these tests with tests/secured/run");
}

Binding binding_of(const std::string& user, const Acl& acl) {
  const std::string name = acl.name.substr(0, acl.name.find('*'));
  return Binding(rd_kafka_AclBinding_new(
      acl.type, name.c_str(),
      name == acl.name ? RD_KAFKA_RESOURCE_PATTERN_LITERAL : RD_KAFKA_RESOURCE_PATTERN_PREFIXED,
      ("User:" + user).c_str(), "*", acl.operation, RD_KAFKA_ACL_PERMISSION_TYPE_ALLOW, nullptr,
      0));
}

}  // namespace

std::string address_of(Listener listener, const std::string& host) {
  return fmt::format("{}:{}", host, std::stoi(variable("KAFKA_PORT")) + static_cast<int>(listener));
}

std::string tls_file(const std::string& name) {
  return fmt::format("{}/broker-{}/tls/{}", variable("KAFKA_DIR"), variable("KAFKA_PORT"), name);
}

bool is_kafka_4() {
  const char* version = std::getenv("KAFKA_VERSION");
  return version == nullptr || *version != '3';
}

void allow_transactions(const std::string& user, const std::vector<std::string>& prefixes) {
  run_command(fmt::format(
      "{} acls --add --allow-principal User:{} --operation Write --resource-pattern-type prefixed "
      "--transactional-id {}",
      script("kafka"), user, fmt::join(prefixes, " --transactional-id ")));
}

void allow(const std::string& user, const std::vector<Acl>& acls) {
  const auto client =
      bench::make_client(RD_KAFKA_PRODUCER, bench::make_config(Broker::address(), {}));
  const bench::Queue replies(rd_kafka_queue_new(client.get()));
  const auto reply = [&] {
    Event event(rd_kafka_queue_poll(replies.get(), -1));
    bench::check(rd_kafka_event_error(event.get()), "set an ACL");
    return event;
  };
  std::vector<Binding> bindings;
  for (const Acl& acl : acls) {
    auto* binding = bindings.emplace_back(binding_of(user, acl)).get();
    rd_kafka_CreateAcls(client.get(), &binding, 1, nullptr, replies.get());
  }
  for (size_t left = acls.size(); left > 0; --left) reply();
  for (const Binding& binding : bindings) {
    wait_until("the broker knows an ACL", [&] {
      rd_kafka_DescribeAcls(client.get(), binding.get(), nullptr, replies.get());
      size_t found = 0;
      rd_kafka_DescribeAcls_result_acls(reply().get(), &found);
      return found > 0;
    });
  }
}

}  // namespace weir::testing
