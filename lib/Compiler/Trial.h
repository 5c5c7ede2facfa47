//===- Trial.h - Runs what may crash in a child process ---------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_TRIAL_H
#define TILE_LIB_COMPILER_TRIAL_H

#include "tile/Support/LLVM.h"

#include <chrono>

namespace tile::detail {

/// What work on trial may spend.
struct Allowance {
  /// Renewed each time that the work has touched new memory in it.
  std::chrono::microseconds cpuTime;
  uint64_t bytes;
};

/// Once it has called its argument, running out of time counts as success.
using TrialWork = function_ref<Error(function_ref<void()>)>;

/// Gets LLVM's fatal error, or nothing after any other end.
using DescribeBreak = function_ref<std::string(StringRef)>;

/// Runs `work` in a copy of this process, and returns its error, or what
/// `describe` says if it crashed or overspent. Succeeds if the system gives no
/// such process. Other threads may be doing anything meanwhile.
Error runOnTrial(TrialWork work, Allowance allowance, DescribeBreak describe);

} // namespace tile::detail

#endif // TILE_LIB_COMPILER_TRIAL_H
