#pragma once

#include <librdkafka/rdkafka.h>

#include <string>
#include <vector>

// The broker of tests/secured/run, which denies whatever no ACL allows. Broker has all rights on
// it.

namespace weir::testing {

/// In the order of their ports; see scripts/kafka.
enum class Listener { open = 0, tls = 2, mutual_tls, sasl_over_tls, plain_without_tls };

std::string address_of(Listener listener, const std::string& host = "localhost");

/// ca.pem, weir.pem or weir.key.
std::string tls_file(const std::string& name);

bool is_kafka_4();

struct Acl {
  rd_kafka_ResourceType_t type;
  std::string name;  ///< A prefix, if it ends in *.
  rd_kafka_AclOperation_t operation;
};

/// They apply once this returns.
void allow(const std::string& user, const std::vector<Acl>& acls);

/// For the transactional ids with these prefixes, which Debian's librdkafka cannot name. It is
/// slow, so the user weir has the ids of every test from the start. It applies with the next
/// allow().
void allow_transactions(const std::string& user, const std::vector<std::string>& prefixes);

}  // namespace weir::testing
