#include "actors/operators/explode.hpp"

#include <fmt/format.h>

#include "actors/api/operator.hpp"
#include "messages/json_reader.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

/// Links, joins and dead letters copy an event's record. These bound what an envelope's elements
/// may then take together: as a multiple of its size while each gets a cut-down record, and in all.
constexpr size_t most_cut_down_growth = 32;
constexpr size_t most_carried_bytes = size_t{128} << 20;

/// The text of a JSON record round the elements of one of its arrays.
struct Frame {
  static std::optional<Frame> round(std::string_view array, std::string_view record) {
    const std::string_view json = without_bom(record);
    const size_t start = json.find_first_not_of(" \t\r\n");
    if (!api::lies_within(array, record) || (json[start] != '{' && json[start] != '['))
      return std::nullopt;
    return Frame{{record.data(), array.data() + 1}, {&array.back(), record.data() + record.size()}};
  }

  size_t size() const { return before.size() + after.size(); }

  std::string_view before;
  std::string_view after;
};

struct Settings {
  Expression each;
  std::vector<MetaDefinition> meta;
  api::Port empty = 0;
};

class Explode final : public api::StatelessOperator {
 public:
  explicit Explode(Settings settings) : settings_(std::move(settings)) {}

  void on_event(const Event& envelope, api::Output& output) override {
    const Value array = output.evaluate(settings_.each, envelope);
    if (!array.is_null() && !array.is(Kind::array))
      throw api::wrong_type(settings_.each.text(), "a list", array);
    const auto elements =
        array.is_null() ? std::vector<JsonMember>{} : json_members(array, output.arena());
    if (elements.empty()) return output.emit(settings_.empty, envelope);

    const auto frame = frame_for(array, elements.size(), *envelope.record);
    const Event common = output.attach_meta(settings_.meta, envelope);
    const uint32_t wanted = elements.size() > 1 ? replayed_element(envelope) : 0;
    size_t refused = 0;
    // Its number keeps a replay of the dead letter from repeating the other elements.
    Event letter = envelope;
    for (uint32_t number = 1; number <= elements.size(); ++number) {
      const Value element = elements[number - 1].value;
      if (wanted != 0 && number != wanted) continue;
      if (element.is(Kind::object)) {
        emit(common, number, element.text(), frame, output);
      } else {
        ++refused;
        if (letter.element == 0) letter.element = number;
      }
    }
    if (refused == 0) return;
    output.dead_letter(letter, "not-an-object",
                       fmt::format("{}: {} of {} elements are no JSON object; the others went on",
                                   settings_.each.text(), refused, elements.size()));
  }

 private:
  static uint32_t replayed_element(const Event& envelope) {
    const auto replay = envelope.element == 0 ? replay_of(*envelope.record) : std::nullopt;
    return replay ? replay->element : 0;
  }

  /// None if the elements are to share the whole record.
  static std::optional<Frame> frame_for(Value array, size_t elements, const Record& record) {
    const auto frame = Frame::round(array.text(), record.value);
    if (frame && frame->size() * elements <= most_cut_down_growth * record.value.size())
      return frame;
    if (record.value.size() * elements <= most_carried_bytes) return std::nullopt;
    throw api::Refusal("too-large",
                       fmt::format("{} elements would each carry an envelope of {} bytes, which "
                                   "makes more than {} MiB",
                                   elements, record.value.size(), most_carried_bytes >> 20));
  }

  static void emit(Event event, uint32_t number, std::string_view json,
                   const std::optional<Frame>& frame, api::Output& output) {
    if (event.element == 0) event.element = number;
    if (frame) {
      Record* record = output.arena().make(*event.record);
      char* bytes = output.arena().allocate(frame->size() + json.size());
      char* element = copy_text(bytes, frame->before);
      record->value = {bytes, copy_text(copy_text(element, json), frame->after)};
      json = {element, json.size()};
      event.record = record;
    }
    output.emit(api::out, event, json);
  }

  Settings settings_;
};

api::MakeStateless configure(StepOptions& options) {
  options.require("each");
  const Settings settings{options.expression("each").value_or(Expression{}), options.meta("meta"),
                          options.add_port("empty")};
  return [settings] { return std::make_unique<Explode>(settings); };
}

}  // namespace

StepType explode_step() {
  return api::stateless_step("explode", configure);
}

}  // namespace weir
