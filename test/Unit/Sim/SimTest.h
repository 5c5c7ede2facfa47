//===- SimTest.h - Runs a few lines of llvm and nvvm ops --------*- C++ -*-===//

#ifndef TILE_TEST_UNIT_SIM_SIMTEST_H
#define TILE_TEST_UNIT_SIM_SIMTEST_H

#include "tile/Sim/Simulator.h"

#include <gtest/gtest.h>

namespace tile {

/// Wraps a test's ops in a kernel of two arrays. They may use:
///
///   %in, %out, %shared             the arrays and shared memory
///   %myIn, %myOut, %myShared       word `%tid` of each
///   %nextShared                    the next thread's word, cyclically
///   %tid, %block, %isFirst         `%isFirst` is `%tid == 0`
///   %c7, %c-1, %shared64, %in16    any i32, and pointers at any byte offset
///   %map                           the first tensor map
class SimTest : public testing::Test {
protected:
  SimTest();

  /// Returns the diagnostics, each as "line: text", or nothing on success. The
  /// line after the one on which `body` starts is number 1.
  std::string run(const Twine &body);

  /// One line that runs `ops` in the threads where `condition` holds.
  std::string onlyIf(StringRef condition, const Twine &ops);

  /// Ops on the mbarrier at `pointer`. `init` is a line, for the first thread.
  std::string init(StringRef pointer, unsigned count);
  static std::string arrive(StringRef pointer);
  static std::string await(StringRef pointer, unsigned parity);

  const std::string barrier = "\nnvvm.barrier0";
  const std::string fence = "\nnvvm.fence.proxy {kind = "
                            "#nvvm.proxy_kind<async.shared>, space = "
                            "#nvvm.shared_space<cta>}";

  /// Makes both arrays matrices of words, with rows `pitch` apart.
  void setShape(int64_t rows, int64_t columns, int64_t pitch);

  static constexpr unsigned kNumWords = 4096;
  /// Word i of `in` starts as i, and `out` as zeros.
  alignas(256) std::array<uint32_t, kNumWords> in, out = {};

  Manifest manifest;
  std::vector<Argument> arguments;
  Grid grid = {1, 1, 1};
  SimOptions options;
  SimStatistics statistics;
  std::string printed;
  /// Text for the module, and for the attributes of the kernel and its map.
  std::string globals, attributes = "nvvm.kernel";
  std::string mapAttributes =
      "llvm.byval = !llvm.array<128 x i8>, llvm.align = 64, nvvm.grid_constant";

private:
  unsigned numLabels = 0;
};

/// Whether `text` holds all of `parts`, in their order.
testing::AssertionResult reports(StringRef text, ArrayRef<StringRef> parts);

} // namespace tile

#define EXPECT_FAULT(diagnostics, ...)                                         \
  EXPECT_TRUE(reports(diagnostics, {__VA_ARGS__}))

#endif // TILE_TEST_UNIT_SIM_SIMTEST_H
