#pragma once

#include <string>
#include <vector>

#include "actors/kafka/client.hpp"

namespace weir::kafka {

struct GroupDescription {
  struct Member {
    std::string client_id;
    std::vector<Input> partitions;
  };

  bool stable = false;  ///< If not, the members' partitions are old or empty.
  std::vector<Member> members;
};

/// Questions about one consumer group. Any thread may ask; each call blocks, and throws Failure.
///
/// librdkafka's admin calls for groups abort the process if the coordinator goes away meanwhile,
/// so these use its older ones. Each call has a client of its own, since an idle one costs CPU.
class Group {
 public:
  /// `properties` name the group.
  Group(std::string job, const Properties& properties);

  /// Leaves out partitions with no offset. Fails while an open transaction holds one of them.
  GroupOffsets offsets(const std::vector<Input>& inputs) const;

  GroupDescription describe() const;

 private:
  std::string job_;
  std::string name_;
  Properties properties_;
};

}  // namespace weir::kafka
