//===- Workers.h - Runs cases in other processes ----------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_FUZZ_WORKERS_H
#define TILE_LIB_TOOLS_FUZZ_WORKERS_H

#include "tile/Fuzz/Check.h"

namespace tile {

struct WorkerOptions {
  int64_t numProcesses = 1;
  /// How long one case may take.
  int64_t timeoutSeconds = 0;
};

/// Calls `check` on each number below `count` in child processes, and `finish`
/// here with each verdict, in any order. A crash or a hang is a verdict too. A
/// process ends after a failure, which may have ruined it or its GPU context.
///
/// The caller must have one thread and no GPU context, which `fork` would lose.
Error runInWorkers(int64_t count, const WorkerOptions &options,
                   function_ref<Verdict(int64_t)> check,
                   function_ref<void(int64_t, const Verdict &)> finish);

} // namespace tile

#endif // TILE_LIB_TOOLS_FUZZ_WORKERS_H
