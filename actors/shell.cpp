#include "actors/shell.hpp"

#include "state/local_state.hpp"

namespace weir {
namespace {

constexpr caf::atom_value category = caf::atom("weir");

}  // namespace

caf::error to_error(const Failure& failure) {
  return {static_cast<uint8_t>(failure.remedy()), category,
          caf::make_message(std::string(failure.what()))};
}

Failure to_failure(const caf::error& error) {
  if (error.category() == category) {
    return {static_cast<Remedy>(error.code()), "{}", error.context().get_as<std::string>(0)};
  }
  // What CAF reports by itself is the echo of an actor's end, whose own reason says more.
  return {Remedy::restart_source, "an actor is gone: {}", caf::to_string(error)};
}

Failure to_failure(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Failure& failure) {
    return failure;
  } catch (const StateDamaged& damage) {
    return {Remedy::rebuild_state, "{}", damage.what()};
  } catch (const StateError& error) {
    return {Remedy::halt, "{}", error.what()};
  } catch (const std::exception& other) {
    return {Remedy::restart_few_times, "{}", other.what()};
  }
}

}  // namespace weir
