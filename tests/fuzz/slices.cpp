// A slice as another node sends it.

#include "actors/cluster/slice_codec.hpp"
#include "actors/steps/decoder.hpp"
#include "actors/steps/event_packer.hpp"
#include "actors/steps/mapper.hpp"
#include "actors/steps/slicer.hpp"
#include "messages/headers.hpp"
#include "tests/fuzz/sample_job.hpp"

namespace weir::fuzz {
namespace {

/// What the steps of a shard take for granted.
void require_sound(const Event& event, PortId id, const JobPlan& plan) {
  const Port& port = plan.ports[id];
  const Step& step = plan.steps[port.step];
  require(port.fate != Fate::dead_letter || event.rejection, "a dead letter has a reason");
  if (port.fate != Fate::inlet || !step.is_timed()) return;
  require(event.timing && event.timing->side < step.keying.sides.size(), "an event has a side");
}

/// As a join holds it in its state.
void store_and_load(const Event& event, const JobPlan& plan) {
  static EventPacker packer(plan);
  Arena arena;
  std::string packed;
  packer.pack(event, packed);
  const Event loaded = packer.unpack(packer.pack_input({}), packed, arena);
  require(is_null(event.value) || loaded.value == event.value, "a stored event keeps its value");
}

bool run(std::string_view bytes) {
  const JobPlan& plan = sample_job();
  static FieldReader fields(plan);
  Slice slice;
  try {
    slice = decode_slice(std::string(bytes), plan, fields);
  } catch (const FormatError&) {
    return false;
  }
  for (const TimeMark& mark : slice.batch->marks)
    require(mark.inlet < plan.ports.size(), "a mark names a port");
  for (PortId port = 0; port < plan.ports.size(); ++port) {
    for (const Event* event : slice.batch->ports[port]) {
      require_sound(*event, port, plan);
      store_and_load(*event, plan);
    }
  }
  decode_slice(encode_slice(slice, plan), plan, fields);
  return true;
}

std::string slice_of(const std::string& topic) {
  const JobPlan& plan = sample_job();
  auto records = std::make_shared<Records>();
  const Range& range = records->ranges.emplace_back(Range{{topic, 1}, 5, {.offset = 7}});
  const std::string value = sample_record(topic);
  std::string headers;
  append_header(headers, "h", "v");
  records->add({.range = &range, .offset = 5, .key = "k", .value = value, .headers = headers});
  records->add({.range = &range, .offset = 6, .value = "\xFF"});

  Batch batch(plan.ports.size());
  batch.records = records;
  batch.now = 1'800'000'000'000;
  std::vector<std::unique_ptr<Operator>> route;
  route.push_back(std::make_unique<Decoder>(plan, plan.steps[step_number(topic)]));
  for (const auto* map : {"noted", "whole"})
    route.push_back(std::make_unique<Mapper>(plan, plan.steps[step_number(map)]));
  route.push_back(std::make_unique<Slicer>(plan));
  for (const auto& step : route) step->process(batch);
  return encode_slice(batch.slices.front(), plan);
}

Inputs seeds() {
  Inputs inputs;
  for (const std::string& topic : source_names) inputs.push_back(slice_of(topic));
  return inputs;
}

}  // namespace

const Target slices{run, seeds};

}  // namespace weir::fuzz
