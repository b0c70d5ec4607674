#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <caf/atom.hpp>
#include <caf/typed_actor.hpp>

// What nodes say to each other. Only CAF's built-in types appear, so that any two releases can at
// least exchange greetings.

namespace weir {

/// Raised with any change to these messages or to the encoding of slices.
inline constexpr uint32_t wire_version = 1;

using HelloAtom = caf::atom_constant<caf::atom("weirHello")>;
using ProbeAtom = caf::atom_constant<caf::atom("weirProbe")>;
using SliceAtom = caf::atom_constant<caf::atom("weirSlice")>;
using KeyAtom = caf::atom_constant<caf::atom("weirKey")>;
using ReportAtom = caf::atom_constant<caf::atom("weirReport")>;
using TapAtom = caf::atom_constant<caf::atom("weirTap")>;

/// A node's one published actor. It passes requests on to the shard that a group id and a number
/// name, and replies with an error while that shard is not running here.
using GatewayActor = caf::typed_actor<
    /// The node's wire version and release.
    caf::replies_to<HelloAtom>::with<uint32_t, std::string>,
    /// Probe, answered with an encoded head.
    caf::replies_to<ProbeAtom, std::string, uint32_t>::with<std::string>,
    /// An encoded Slice. The reply promises that all of it is committed.
    caf::replies_to<SliceAtom, std::string, uint32_t, std::string>::with<caf::ok_atom>,
    /// An encoded KeyQuestion, and its answer.
    caf::replies_to<KeyAtom, std::string, uint32_t, std::string>::with<std::string>,
    // These two concern the node's part of a job, and name no shard.
    /// An encoded Report.
    caf::replies_to<ReportAtom, std::string>::with<std::string>,
    /// An encoded Tap, answered with the events that it has caught.
    caf::replies_to<TapAtom, std::string, std::string>::with<std::vector<std::string>>>;

}  // namespace weir
