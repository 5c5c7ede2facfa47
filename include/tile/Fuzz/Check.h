//===- Check.h - Judges and shrinks generated kernels -----------*- C++ -*-===//

#ifndef TILE_FUZZ_CHECK_H
#define TILE_FUZZ_CHECK_H

#include "tile/Fuzz/Generator.h"

#include <set>

namespace tile {

/// What became of a case.
struct Verdict {
  /// Empty if it passed. Otherwise its first line names the step that failed,
  /// and the rest is what that step reported.
  std::string failure;

  /// What the case exercised, in the words of `getRequiredCoverage`.
  std::set<std::string> coverage;
};

/// How far a case is taken. Each includes those before it.
enum class CheckDepth {
  /// The simulator is compared with the interpreter.
  Simulate,
  /// The kernel is compiled to PTX, and by ptxas if there is one.
  Assemble,
  /// The GPU is compared with the simulator.
  RunOnGpu,
};

/// Devices are compared on every array, the bytes around it, and what they
/// print. Any `passes` run before the pipeline, and then the compiler may
/// refuse the kernel if it does so properly.
Verdict checkCase(const FuzzCase &fuzzCase, CheckDepth depth,
                  ArrayRef<std::string> passes = {});

/// The ops, layout kinds, conversion strategies, instruction families and
/// targets that a long run must exercise, such as "op tile.dot".
std::set<std::string> getRequiredCoverage();

/// Removes ops and arguments from a case for as long as `stillFails` accepts
/// what is left.
FuzzCase reduceCase(FuzzCase fuzzCase,
                    function_ref<bool(const FuzzCase &)> stillFails);

} // namespace tile

#endif // TILE_FUZZ_CHECK_H
