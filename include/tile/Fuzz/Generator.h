//===- Generator.h - Random valid kernels -----------------------*- C++ -*-===//
//
// A generated kernel is valid and has one right result: its blocks write apart,
// each copy is waited for before its elements are touched, and float sums are
// of small integers, which is exact in any order. Only the results of math
// functions are inexact, and no further op takes them.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_FUZZ_GENERATOR_H
#define TILE_FUZZ_GENERATOR_H

#include "tile/HostData/HostArray.h"
#include "llvm/ADT/StringSet.h"

namespace tile {

struct GeneratorOptions {
  /// About how many statements a kernel has. Each is a few ops.
  int64_t size = 6;

  /// The features to leave out.
  llvm::StringSet<> without;
};

/// What `GeneratorOptions::without` may name.
ArrayRef<StringRef> getGeneratorFeatures();

/// One argument of a generated kernel.
struct FuzzArgument {
  /// A scalar as `parseScalar` takes it; empty for an array.
  std::string scalar;

  SmallVector<int64_t, 4> sizes;
  Placement placement;
  /// Whether the array holds small integers instead of any random values.
  bool isSmall = false;
};

/// A kernel and all that it takes to run it.
struct FuzzCase {
  uint64_t seed = 0;
  std::string source;
  std::string target;
  Grid grid = {1, 1, 1};
  std::vector<FuzzArgument> arguments;

  /// The source, after a comment with the `tile-run` command that checks it.
  std::string getRunnableFile(StringRef device) const;
};

/// The result depends on nothing but the arguments.
FuzzCase generateCase(uint64_t seed, const GeneratorOptions &options = {});

} // namespace tile

#endif // TILE_FUZZ_GENERATOR_H
