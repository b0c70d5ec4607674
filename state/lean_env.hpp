#pragma once

namespace leveldb {
class Env;
}

namespace weir {

/// LevelDB's file system, made fit for a thousand databases in one process: one at rest holds no
/// descriptor, takes no lock (its StateDirectory has one) and writes no text log. Unless
/// `durable`, nothing is ever synced.
leveldb::Env& lean_env(bool durable);

}  // namespace weir
