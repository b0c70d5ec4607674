#include "tests/support/json.hpp"

#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <stdexcept>

namespace weir::testing {

using rapidjson::Value;

class Json::Parsed {
 public:
  explicit Parsed(std::string_view text) : text_(text) {
    document_.Parse<rapidjson::kParseValidateEncodingFlag>(text_.data(), text_.size());
    if (document_.HasParseError()) throw std::runtime_error("not JSON in UTF-8: " + text_);
  }

  const Value* find(const std::string& pointer) const {
    return rapidjson::Pointer(pointer.c_str()).Get(document_);
  }

  const Value& get(const std::string& pointer, bool (Value::*is_wanted_type)() const) const {
    const Value* value = find(pointer);
    if (value == nullptr) throw std::runtime_error("no " + pointer + " in " + text_);
    if (is_wanted_type != nullptr && !(value->*is_wanted_type)()) {
      throw std::runtime_error(pointer + " has the wrong type in " + text_);
    }
    return *value;
  }

 private:
  std::string text_;
  rapidjson::Document document_;
};

Json::Json(std::string_view text) : parsed_(std::make_shared<Parsed>(text)) {}

bool Json::has(const std::string& pointer) const {
  return parsed_->find(pointer) != nullptr;
}

std::string Json::string(const std::string& pointer) const {
  const Value& value = parsed_->get(pointer, &Value::IsString);
  return {value.GetString(), value.GetStringLength()};
}

int64_t Json::integer(const std::string& pointer) const {
  return parsed_->get(pointer, &Value::IsInt64).GetInt64();
}

std::vector<std::string> Json::member_names(const std::string& pointer) const {
  std::vector<std::string> names;
  for (const auto& member : parsed_->get(pointer, &Value::IsObject).GetObject()) {
    names.emplace_back(member.name.GetString());
  }
  return names;
}

std::string Json::text(const std::string& pointer) const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  parsed_->get(pointer, nullptr).Accept(writer);
  return buffer.GetString();
}

}  // namespace weir::testing
