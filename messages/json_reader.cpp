#include "messages/json_reader.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstring>
#include <unordered_map>

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <simdjson.h>

#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

/// Text that is followed by `padding` NUL bytes, so that it can be read a vector at a time.
struct PaddedStream : rapidjson::InsituStringStream {
  static constexpr size_t padding = 16;

  PaddedStream(std::string_view text, std::string& storage, bool& was_escaped)
      : GenericInsituStringStream(pad(text, storage)), was_escaped_(&was_escaped) {}

  /// RapidJSON calls this at the end of each string. Only unescaping lets reading get ahead.
  // NOLINTNEXTLINE(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
  size_t PutEnd(char* begin) {
    *was_escaped_ = dst_ != src_;
    return GenericInsituStringStream::PutEnd(begin);
  }

 private:
  static char* pad(std::string_view text, std::string& storage) {
    if (storage.size() < text.size() + padding) storage.resize(text.size() + padding);
    std::memset(copy_text(storage.data(), text), 0, padding);
    return storage.data();
  }

  bool* was_escaped_;
};

}  // namespace
}  // namespace weir

namespace rapidjson {

template <>
struct StreamTraits<weir::PaddedStream> : StreamTraits<InsituStringStream> {};

template <>
[[gnu::always_inline]] inline void SkipWhitespace(weir::PaddedStream& is) {
  if (RAPIDJSON_UNLIKELY(static_cast<unsigned char>(is.Peek()) <= ' '))
    SkipWhitespace<InsituStringStream>(is);
}

#ifdef __SSE2__
// RapidJSON's hook for passing over the plain part of a string. Its own SSE2 version goes a byte at
// a time up to an aligned address, and lets some control characters through.
template <>
template <>
[[gnu::always_inline]] inline void Reader::ScanCopyUnescapedString(
    weir::PaddedStream& stream, weir::PaddedStream& /*the same*/) {
  char* end = stream.src_;
  for (int special = 0; special == 0;) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(end));
    const __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1F)), bytes);
    special = _mm_movemask_epi8(control | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
                                _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    end += std::countr_zero(static_cast<uint16_t>(special));
  }
  const auto size = static_cast<size_t>(end - stream.src_);
  if (stream.dst_ != stream.src_) std::memmove(stream.dst_, stream.src_, size);
  stream.src_ += size;
  stream.dst_ += size;
}
#endif

}  // namespace rapidjson

namespace weir {
namespace {

using Node = FieldTable::Node;

[[gnu::noinline]] Rejection not_json(std::string_view text, size_t offset,
                                     rapidjson::ParseErrorCode code, Arena& arena) {
  constexpr size_t shown = 20;
  const auto rest = utf8_prefix(text.substr(std::min(offset, text.size())), shown);
  return {"invalid-json", arena.copy(fmt::format("not JSON at byte {}: {} Found {}", offset,
                                                 rapidjson::GetParseError_En(code),
                                                 rest.empty() ? "the end" : excerpt(rest)))};
}

/// Turns RapidJSON's in-situ events into Values over the original text. `Visitor` gets
/// name(text), scalar(value), open() and close(value).
template <class Visitor>
class Scanner : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Scanner<Visitor>> {
 public:
  Scanner(std::string_view json, std::string& scratch, Arena& arena, Visitor& visitor)
      : json_(json), stream_(json, scratch, was_escaped_), arena_(arena), visitor_(visitor) {}

  std::optional<Rejection> scan() {
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::Reader reader;
    rapidjson::ParseResult result = reader.Parse<flags>(stream_, *this);
    // RapidJSON takes a NUL byte for the end of the text.
    if (!result.IsError() && stream_.Tell() != json_.size()) {
      result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream_.Tell());
    }
    if (!result.IsError()) return std::nullopt;
    if (depth_ == max_json_depth && result.Code() == rapidjson::kParseErrorTermination) {
      return Rejection{"too-deep", arena_.copy(fmt::format(
                                       "JSON is nested more than {} levels deep", max_json_depth))};
    }
    const auto code = result.Code() == rapidjson::kParseErrorTermination
                          ? rapidjson::kParseErrorStringUnicodeSurrogateInvalid
                          : result.Code();
    return not_json(json_, result.Offset(), code, arena_);
  }

  bool Null() { return scalar(Value::null()); }
  bool Bool(bool value) { return scalar(Value::boolean(value)); }
  bool RawNumber(const char* text, size_t size, bool) {
    return scalar(Value::number(original(text, size)));
  }
  [[gnu::always_inline]] bool String(const char* text, size_t size, bool) {
    if (!was_escaped_) return scalar(Value::plain_string(original(text, size)));
    return scalar(Value::string(keep(text, size))) && is_utf8({text, size});
  }
  [[gnu::always_inline]] bool Key(const char* text, size_t size, bool) {
    visitor_.name(was_escaped_ ? keep(text, size) : original(text, size));
    return !was_escaped_ || is_utf8({text, size});
  }
  bool StartObject() { return open(); }
  bool StartArray() { return open(); }
  bool EndObject(size_t) { return close(Value::object); }
  bool EndArray(size_t) { return close(Value::array); }

 private:
  std::string_view original(const char* text, size_t size) const {
    return {json_.data() + (text - stream_.head_), size};
  }

  [[gnu::noinline]] std::string_view keep(const char* text, size_t size) {
    return arena_.copy({text, size});
  }

  [[gnu::always_inline]] bool scalar(Value value) {
    visitor_.scalar(value);
    return true;
  }

  bool open() {
    if (depth_ == max_json_depth) return false;
    starts_[depth_++] = stream_.Tell() - 1;
    visitor_.open(json_[stream_.Tell() - 1] == '[');
    return true;
  }

  bool close(Value (*make)(std::string_view)) {
    const size_t start = starts_[--depth_];
    visitor_.close(make(json_.substr(start, stream_.Tell() - start)));
    return true;
  }

  std::string_view json_;
  bool was_escaped_ = false;
  PaddedStream stream_;
  Arena& arena_;
  Visitor& visitor_;
  int depth_ = 0;
  std::array<size_t, max_json_depth> starts_;
};

/// Walks the field table beside the text.
class SlotFiller {
 public:
  SlotFiller(const Node& table, Value* slots, Value& root)
      : next_(&table), slots_(slots), root_(root) {}

  [[gnu::always_inline]] void name(std::string_view text) {
    next_ = level_.node != nullptr ? level_.node->member(text) : nullptr;
  }
  [[gnu::always_inline]] void scalar(Value value) { store(begin_value(), value); }
  void open(bool is_array) {
    const Node* node = begin_value();
    outer_[depth_++] = std::exchange(level_, {node, is_array, 0});
  }
  void close(Value value) { store(std::exchange(level_, outer_[--depth_]).node, value); }

 private:
  struct Level {
    const Node* node;
    bool is_array;
    size_t elements;
  };

  [[gnu::always_inline]] const Node* begin_value() {
    if (level_.is_array) next_ = level_.node ? level_.node->element(level_.elements++) : nullptr;
    // The last of a repeated name wins whole, so nothing of an earlier one may stay.
    if (next_ != nullptr && !next_->children.empty() && depth_ > 0) clear_below(*next_);
    return next_;
  }

  [[gnu::noinline]] void clear_below(const Node& node) {
    for (const Node& child : node.children) {
      if (child.slot) slots_[*child.slot] = {};
      if (!child.children.empty()) clear_below(child);
    }
  }

  [[gnu::always_inline]] void store(const Node* node, Value value) {
    if (node != nullptr && node->slot) slots_[*node->slot] = value;
    if (depth_ == 0) root_ = value;
  }

  const Node* next_;
  Value* slots_;
  Value& root_;
  size_t depth_ = 0;
  Level level_{};
  std::array<Level, max_json_depth> outer_;
};

class MemberCollector {
 public:
  void name(std::string_view text) {
    if (depth_ == 1) name_ = text;
  }
  void scalar(Value value) {
    if (depth_ == 1) members.push_back({name_, value});
  }
  void open(bool) { ++depth_; }
  void close(Value value) {
    --depth_;
    scalar(value);
  }

  std::vector<JsonMember> members;

 private:
  std::string_view name_;
  int depth_ = 0;
};

void merge_repeated_names(std::vector<JsonMember>& members) {
  constexpr size_t few = 16;  // Up to here, comparing all pairs is quicker than hashing.
  const auto is_repeated = [&](const JsonMember& member) {
    return std::any_of(std::as_const(members).data(), &member, [&](const JsonMember& earlier) {
      return same_text(earlier.name, member.name);
    });
  };
  if (members.size() <= few && std::ranges::none_of(members, is_repeated)) return;
  std::unordered_map<std::string_view, size_t> places(members.size());
  for (const JsonMember& member : members) {
    members[places.try_emplace(member.name, places.size()).first->second] = member;
  }
  members.resize(places.size());
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  return simdjson::validate_utf8(bytes.data(), bytes.size());
}

std::string_view utf8_prefix(std::string_view text, size_t size) {
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

[[gnu::flatten]] std::optional<Rejection> JsonReader::read(std::string_view json, Value* slots,
                                                           Value& root, Arena& arena) {
  if (!is_utf8(json)) return Rejection{"invalid-utf8", "the value is not UTF-8 text"};
  SlotFiller filler(table_.root(), slots, root);
  return Scanner(without_bom(json), scratch_, arena, filler).scan();
}

std::optional<Rejection> parse_json(std::string_view json, Value& root, Arena& arena) {
  static const FieldTable no_fields;
  thread_local JsonReader reader(no_fields);
  const auto refusal = reader.read(json, nullptr, root, arena);
  if (refusal) root = {};
  return refusal;
}

std::vector<JsonMember> json_members(Value container, Arena& arena) {
  thread_local std::string scratch;
  MemberCollector collector;
  collector.members.reserve(8);
  Scanner(container.text(), scratch, arena, collector).scan();
  if (container.is(Kind::object)) merge_repeated_names(collector.members);
  return std::move(collector.members);
}

JsonObject::JsonObject(Value object, Arena& arena) {
  if (object.is(Kind::object)) members_ = json_members(object, arena);
}

Value JsonObject::operator[](std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &JsonMember::name);
  return found == members_.end() ? Value{} : found->value;
}

std::optional<std::string_view> JsonObject::string(std::string_view name) const {
  const Value value = (*this)[name];
  return value.is(Kind::string) ? std::optional(value.text()) : std::nullopt;
}

std::optional<int64_t> JsonObject::integer(std::string_view name) const {
  const Value value = (*this)[name];
  return value.is_numeric() ? exact_integer(value) : std::nullopt;
}

bool JsonObject::is_true(std::string_view name) const {
  const Value value = (*this)[name];
  return value.is(Kind::boolean) && value.as_boolean();
}

}  // namespace weir
