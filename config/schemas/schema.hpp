#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "messages/arena.hpp"
#include "messages/field_table.hpp"
#include "messages/value.hpp"

namespace weir {

/// The text of a schema is faulty.
class SchemaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value is not one that a schema can hold.
class Misfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A schema that is compiled against a job's field table. One thread at a time uses it.
class BoundSchema {
 public:
  virtual ~BoundSchema() = default;

  /// Fills `slots` as the JSON of Schema::read would, and gives the kind of the whole value. It
  /// refuses the same bytes whichever fields the table has, since nodes may differ in those.
  virtual Kind fill(std::string_view bytes, Value* slots, Arena& arena) = 0;
};

/// Converts between the bytes of a binary format and JSON values. It is immutable. Faulty bytes,
/// and values past the limits of size and nesting, throw FormatError.
class Schema {
 public:
  virtual ~Schema() = default;

  /// The result borrows from this schema and from `table`.
  virtual std::unique_ptr<BoundSchema> bind(const FieldTable& table) const = 0;
  virtual Value read(std::string_view bytes, Arena& arena) const = 0;
  /// Appends to `out`. Throws Misfit.
  virtual void write(Value value, std::string& out, Arena& arena) const = 0;

  /// Spacing does not change it.
  virtual const std::string& normal_form() const = 0;
};

/// The last text is the schema. Those before it define types that later ones name.
std::shared_ptr<const Schema> parse_avro(std::span<const std::string> texts);

struct ProtobufOptions {
  /// Gives the text of an imported file, if there is one of that name.
  std::function<std::optional<std::string>(const std::string& name)> import;
  std::string message;  ///< With none, the file's first.
  /// A record begins with the indexes of its message, as it does under a registry.
  bool indexed = false;
};

/// `text` is a .proto file, or a file descriptor in base64, as some clients register it.
std::shared_ptr<const Schema> parse_protobuf(const std::string& text,
                                             const ProtobufOptions& options);

}  // namespace weir
