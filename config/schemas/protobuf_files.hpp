#pragma once

#include <set>
#include <string>

#include <google/protobuf/descriptor.h>

#include "config/schemas/schema.hpp"

namespace weir::schemas::protobuf {

/// The descriptors of a .proto file and of all that it imports.
class Files {
 public:
  /// Throws SchemaError.
  Files(const std::string& text, const ProtobufOptions& options);

  const google::protobuf::FileDescriptor& main() const { return *main_; }
  const std::string& normal_form() const { return normal_form_; }

 private:
  const google::protobuf::FileDescriptor* build(const google::protobuf::FileDescriptorProto& file,
                                                const ProtobufOptions& options);
  void import(const std::string& name, const ProtobufOptions& options);

  google::protobuf::DescriptorPool pool_;
  std::set<std::string> imported_;
  std::string normal_form_;
  const google::protobuf::FileDescriptor* main_;
};

}  // namespace weir::schemas::protobuf
