#include "actors/formats/schema_registry.hpp"

#include <set>

#include "actors/log.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

constexpr auto patience = std::chrono::seconds(3);
constexpr auto absence_lasts = std::chrono::seconds(1);
constexpr auto warning_interval = std::chrono::seconds(10);
constexpr size_t most_references = 200;

std::string id_path(int32_t id) {
  return fmt::format("/schemas/ids/{}", id);
}

std::string version_path(const std::string& subject, std::string_view version) {
  return fmt::format("/subjects/{}/versions/{}", RegistryConnection::escape(subject), version);
}

std::string text_of(const JsonObject& object, std::string_view name) {
  if (!object[name].has_text()) throw RegistryDown("its reply is not a schema; check the url");
  return std::string(object[name].text());
}

/// A schema as the registry sends it.
struct Reply {
  struct Reference {
    std::string name;
    std::string path;
  };

  explicit Reply(const std::string& body) {
    Arena arena;
    Value root;
    parse_json(body, root, arena);
    const JsonObject reply(root, arena);
    text = text_of(reply, "schema");
    type = reply.string("schemaType").value_or("AVRO");
    if (reply["id"].has_text()) id = exact_integer(reply["id"].text());
    const Value list = reply["references"];
    if (!list.is(Kind::array)) return;
    for (const auto& [unnamed, item] : json_members(list, arena)) {
      const JsonObject entry(item, arena);
      // A version that was deleted softly still serves those that refer to it.
      references.push_back({text_of(entry, "name"),
                            version_path(text_of(entry, "subject"),
                                         RegistryConnection::escape(text_of(entry, "version"))) +
                                "?deleted=true"});
    }
  }

  std::string text;
  std::string type;
  std::optional<int64_t> id;
  std::vector<Reference> references;
};

struct MissingReference : SchemaError {
  using SchemaError::SchemaError;
};

/// The schemas that one refers to, at any depth.
class References {
 public:
  References(const Reply& reply, RegistryConnection& connection) { follow(reply, connection); }

  std::vector<std::string> texts;  ///< Each after those that it refers to.
  std::map<std::string, std::string> by_name;

 private:
  void follow(const Reply& reply, RegistryConnection& connection) {
    for (const auto& [name, path] : reply.references) {
      if (!seen_.insert(name).second) continue;
      if (seen_.size() > most_references)
        throw SchemaError(fmt::format("it refers to more than {} others", most_references));
      const auto body = connection.get(path);
      if (!body)
        throw MissingReference("the registry lacks " + excerpt(name) + ", which it refers to");
      const Reply referred(*body);
      follow(referred, connection);
      texts.push_back(by_name[name] = referred.text);
    }
  }

  std::set<std::string> seen_;
};

}  // namespace

SchemaRegistry& SchemaRegistry::of(const RegistrySettings& settings) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!settings.client) settings.client = std::make_shared<SchemaRegistry>(settings);
  return *settings.client;
}

Registered SchemaRegistry::by_id(int32_t id, Format language) {
  std::unique_lock lock(mutex_);
  if (const auto known = by_id_.find({id, language}); known != by_id_.end())
    return {id, known->second};
  lock.unlock();
  Registered found = ask({id_path(id), fmt::format("schema {}", id), language, {}, id});
  lock.lock();
  if (found.schema) by_id_[{id, language}] = found.schema;
  return found;
}

Registered SchemaRegistry::latest(const std::string& subject, Format language,
                                  const std::string& message) {
  return ask({version_path(subject, "latest"), "subject " + excerpt(subject), language, message});
}

void SchemaRegistry::ping(Format language) {
  ask({id_path(1), "schema 1", language});
}

Registered SchemaRegistry::ask(const Question& question) try {
  return await(question);
} catch (const RegistryDown& down) {
  // A source starts over without a word, as it does in every rebalance.
  const std::lock_guard lock(mutex_);
  if (Steady::now() >= next_warning_) {
    next_warning_ = Steady::now() + warning_interval;
    log_warning({}, "{}", down.what());
  }
  throw;
}

Registered SchemaRegistry::await(const Question& question) {
  std::unique_lock lock(mutex_);
  const auto now = Steady::now();
  if (now >= next_sweep_) {
    std::erase_if(requests_, [&](const auto& entry) { return entry.second.expires <= now; });
    next_sweep_ = now + absence_lasts;
  }
  Request& stored = requests_[question];
  const auto fetch_and_weigh = [=, this] {
    using namespace std::chrono;
    Registered answer = fetch(question);
    if (question.id)
      weigh(*question.id, answer, duration_cast<milliseconds>(now.time_since_epoch()).count());
    return answer;
  };
  if (!stored.answer.valid() || stored.expires <= now)
    stored = {std::async(std::launch::async, fetch_and_weigh), now + patience};
  const Request request = stored;
  lock.unlock();

  if (request.answer.wait_until(request.patience_ends) != std::future_status::ready)
    throw RegistryDown("it has not yet answered for " + question.name);
  const auto expire_after = [&](Steady::duration time) {
    lock.lock();
    const auto found = requests_.find(question);
    if (found != requests_.end() && found->second.patience_ends == request.patience_ends)
      found->second.expires = std::min(found->second.expires, Steady::now() + time);
  };
  try {
    const Registered& answer = request.answer.get();
    if (!answer.schema) expire_after(absence_lasts);
    return answer;
  } catch (...) {
    expire_after({});
    throw;
  }
}

Registered SchemaRegistry::fetch(const Question& question) {
  const auto body = connection_.get(question.path);
  if (!body)
    return {.reason = "unknown-schema",
            .why = "the registry has no " + question.name,
            .is_missing = true};
  const Reply reply(*body);
  if (!reply.id && question.path.ends_with("latest"))
    throw RegistryDown("its reply has no schema id; check the url");
  const bool is_avro = question.language == Format::avro;
  try {
    if (reply.type != (is_avro ? "AVRO" : "PROTOBUF"))
      throw SchemaError("it is of type " + excerpt(reply.type));
    References references(reply, connection_);
    references.texts.push_back(reply.text);
    const auto import = [&](const std::string& name) {
      const auto found = references.by_name.find(name);
      return found == references.by_name.end() ? std::nullopt : std::optional(found->second);
    };
    return {static_cast<int32_t>(reply.id.value_or(0)),
            is_avro ? parse_avro(references.texts)
                    : parse_protobuf(reply.text, {import, question.message, true})};
  } catch (const SchemaError& error) {
    return {.reason = "invalid-schema",
            .why = fmt::format("{} cannot be used as {}: {}", question.name,
                               is_avro ? "Avro" : "Protobuf", error.what()),
            .is_missing = dynamic_cast<const MissingReference*>(&error) != nullptr};
  }
}

void SchemaRegistry::weigh(int32_t id, const Registered& answer, Millis asked) {
  using enum MissingSchemas::Verdict;
  const std::lock_guard lock(missing_mutex_);
  if (!answer.is_missing) return missing_.note_found(id);
  const auto verdict = missing_.note_missing(id, asked);
  if (verdict == in_doubt) {
    connection_.prefer_next_server();
    throw SchemaInDoubt(fmt::format("{}; asking again for {} s, in case a replica lags", answer.why,
                                    MissingSchemas::doubt_lasts / 1000));
  }
  if (verdict == assumed && asked >= next_assumption_warning_) {
    next_assumption_warning_ = asked + MissingSchemas::memory;
    log_warning({},
                "so many schema ids are unknown that the registry's first answer is believed; "
                "check that the input is framed for this registry");
  }
}

}  // namespace weir
