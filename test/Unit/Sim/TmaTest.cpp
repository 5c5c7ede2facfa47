//===- TmaTest.cpp - TMA, mbarriers and proxy fences ----------------------===//

#include "SimTest.h"

using namespace tile;

namespace {
/// The arrays are 10x32 words. The box is 8x32, and lies at the start of shared
/// memory, with an mbarrier at byte 4096.
class Tma : public SimTest {
protected:
  Tma() {
    manifest.numThreads = 256;
    setMap(/*argument=*/0, /*columns=*/32, /*boxColumns=*/32);
  }

  TensorMap &setMap(unsigned argument, int64_t columns, int64_t boxColumns) {
    auto constant = [](int64_t value) { return HostExpr{.value = value}; };
    setShape(10, columns, 32);
    manifest.tensorMaps = {{argument,
                            constant(0),
                            /*elementBytes=*/4,
                            {constant(columns), constant(10)},
                            {constant(128)},
                            {boxColumns, 8},
                            {1, 1}}};
    return manifest.tensorMaps.front();
  }

  std::string first(const Twine &ops) { return "\n" + onlyIf("%isFirst", ops); }

  std::string init(unsigned count = 1) {
    return SimTest::init("%shared4096", count);
  }
  std::string start() { return init() + fence + barrier; }
  std::string load(StringRef box = "%c0, %c0", StringRef bytes = "%c1024",
                   StringRef target = "%shared") {
    return first("nvvm.mbarrier.arrive.expect_tx %shared4096, " + bytes +
                 " : !shared, i32 nvvm.cp.async.bulk.tensor.shared.cluster."
                 "global " +
                 target + ", %map, %shared4096, box[" + box +
                 "] {isCTAOnly = true} : !shared, !llvm.ptr");
  }
  std::string store(StringRef box = "%c0, %c0") {
    return first("nvvm.cp.async.bulk.tensor.global.shared.cta %map, %shared, "
                 "box[" +
                 box +
                 "] : !llvm.ptr, !shared nvvm.cp.async.bulk.commit.group");
  }
  static std::string wait(unsigned parity) {
    return "\n" + await("%shared4096", parity);
  }

  /// Loads a box, and leaves the words of shared memory in `out`.
  std::string dump(StringRef box, StringRef target = "%shared") {
    arguments[1].sizes = {10, 32};
    return run(start() + load(box, "%c1024", target) + wait(0) +
               "\n%word = llvm.getelementptr " + target.str() +
               "[%tid] : (!shared, i32) -> !shared, i32"
               "\n%x = llvm.load %word : !shared -> i32"
               "\nllvm.store %x, %myOut : i32, !global");
  }

  const std::string globalFence =
      "\nnvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}";
  const std::string read = "\n%x = llvm.load %myShared : !shared -> i32";
  const std::string write = "\nllvm.store %tid, %myShared : i32, !shared";
  const std::string drain = "\nnvvm.cp.async.bulk.wait_group 0";
  const std::string drainReads = drain + " {read}";
};
} // namespace

TEST_F(Tma, LoadsFillWithZerosOnEverySide) {
  setMap(0, /*columns=*/26, 32);
  for (int top : {-2, 5}) {
    ASSERT_EQ(dump(formatv("%c-4, %c{0}", top).str()), "");
    for (int word = 0; word < 256; ++word) {
      int row = top + word / 32, column = word % 32 - 4;
      bool isInside = row >= 0 && row < 10 && column >= 0 && column < 26;
      ASSERT_EQ(int(out[word]), isInside ? 32 * row + column : 0) << word;
    }
  }
}

TEST_F(Tma, ElementStridesSkipRows) {
  TensorMap &map = setMap(0, 32, 32);
  map.box[1] = 15;
  map.elementStrides[1] = 2;
  ASSERT_EQ(dump("%c0, %c1"), "");
  for (unsigned row = 0; row < 8; ++row)
    EXPECT_EQ(out[32 * row], row < 5 ? 32 * (2 * row + 1) : 0);
}

TEST_F(Tma, SwizzlesActOnTheAddress) {
  for (unsigned span : {32, 64, 128}) {
    unsigned columns = span / 4;
    TensorMap &map = setMap(0, 32, columns);
    map.swizzleBytes = span;
    map.box[1] = 256 / columns;
    ASSERT_EQ(dump("%c0, %c0", "%shared384"), "");
    for (unsigned word = 0; word < 8 * columns; ++word) {
      unsigned line = 3 + word / 32;
      ASSERT_EQ(out[word ^ 4 * (line % (span / 16))],
                word / columns * 32 + word % columns)
          << span << " bytes, word " << word;
    }
  }
}

TEST_F(Tma, StoresAreClippedToWholeChunks) {
  std::string fill = write + fence + barrier;
  setMap(1, /*columns=*/28, 32);
  ASSERT_EQ(run(fill + store("%c4, %c6") + drainReads), "");
  for (unsigned word = 0; word < 512; ++word) {
    unsigned row = word / 32, column = word % 32;
    bool isWritten = row >= 6 && row < 10 && column >= 4 && column < 28;
    ASSERT_EQ(out[word], isWritten ? word - (6 * 32 + 4) : 0) << word;
  }
  setMap(1, /*columns=*/26, 32);
  EXPECT_FAULT(run(fill + store() + drain),
               "out of bounds: a TMA copy of thread 0 writes element [0, 26]",
               "whole chunks of 16 bytes");
}

TEST_F(Tma, BulkCopiesMoveAlignedChunks) {
  auto copy = [&](StringRef bytes, StringRef source) {
    return run(
        start() +
        first("nvvm.mbarrier.arrive.expect_tx %shared4096, " + bytes +
              " : !shared, i32 nvvm.cp.async.bulk.shared.cluster.global "
              "%shared16, " +
              source + ", %shared4096, " + bytes + " : !shared, !global") +
        wait(0) +
        first("nvvm.cp.async.bulk.global.shared.cta %out32, %shared16, " +
              bytes + " : !global, !shared nvvm.cp.async.bulk.commit.group") +
        drain);
  };
  ASSERT_EQ(copy("%c48", "%in16"), "");
  for (unsigned word = 0; word < 32; ++word)
    EXPECT_EQ(out[word], word >= 8 && word < 20 ? word - 4 : 0);
  EXPECT_FAULT(copy("%c40", "%in16"), "it moves 40 bytes");
  EXPECT_FAULT(copy("%c48", "%in8"), "misaligned access");
}

TEST_F(Tma, ReducingStoresAreAtomic) {
  auto reduce = [&](StringRef kind) {
    return first(
        "nvvm.cp.async.bulk.tensor.reduce %map, %shared, box[%c0, %c0] "
        "{redKind = #nvvm.tma_redux_kind<" +
        kind + ">} : !llvm.ptr, !shared nvvm.cp.async.bulk.commit.group");
  };
  std::string fill = write + fence + barrier;
  setMap(1, 32, 32);
  ASSERT_EQ(run(fill + reduce("add") + reduce("add") + drainReads), "");
  EXPECT_EQ(out[100], 200u);
  EXPECT_FAULT(run(fill + reduce("add") + store() + drain), "missing wait");
  setMap(1, 32, 32).format = TensorMap::Format::Float;
  EXPECT_FAULT(run(fill + reduce("min") + drain), "lacks this reduction");
}

TEST_F(Tma, IllegalCopies) {
  EXPECT_FAULT(dump("%c1, %c0"), "inner coordinate 1 is at byte 4");
  EXPECT_FAULT(dump("%c0, %c0", "%shared64"), "64 past a multiple of 128");
  EXPECT_FAULT(dump("%c0"), "1 coordinates for a tensor of rank 2");
  EXPECT_FAULT(dump("%c0, %c0", "%shared7424"), "out of bounds");
  setMap(0, /*columns=*/0, 32);
  EXPECT_FAULT(dump("%c0, %c0"), "does not exist for these arguments");
  setMap(1, 32, 32);
  EXPECT_FAULT(run(store("%c0, %c-1")), "negative coordinates [0, -1]");
}

TEST_F(Tma, MapsArePassedAsGridConstants) {
  for (StringRef wrong :
       {"", "llvm.byval = !llvm.array<128 x i8>, llvm.align = 64",
        "llvm.byval = !llvm.array<128 x i8>, llvm.align = 8, "
        "nvvm.grid_constant",
        "llvm.byval = !llvm.array<64 x i8>, llvm.align = 64, "
        "nvvm.grid_constant"}) {
    mapAttributes = wrong;
    EXPECT_FAULT(run(""), "parameter 14 is a tensor map");
  }
}

TEST_F(Tma, TheWholeBoxCounts) {
  EXPECT_FAULT(run(start() + load("%c0, %c6", "%c512") + wait(0)),
               "expects 512 bytes, but its copies bring 1024");
  EXPECT_FAULT(run(start() + load("%c0, %c0", "%c2048") + wait(0)),
               "5: deadlock: thread 0 waits for phase 0",
               "been sent 1024 of 2048 bytes");
}

TEST_F(Tma, EachReaderWaits) {
  EXPECT_FAULT(run(start() + load() + barrier + read), "6: missing wait",
               "4: a TMA copy of thread 0 wrote it here");
  EXPECT_FAULT(run(start() + load() + wait(1) + read), "missing wait");
  EXPECT_FAULT(run(start() + load() + first(wait(0)) + read), "missing wait");
  EXPECT_EQ(run(start() + load() + first(wait(0)) + barrier + read), "");
  EXPECT_FAULT(run(start() + load()), "4: missing wait: the block exits");
  EXPECT_FAULT(
      run(start() + load() + load("%c0, %c0", "%c1024", "%shared1024")),
      "5: missing wait: thread 0 arrives");
}

TEST_F(Tma, InitialisationNeedsAFenceAndABarrier) {
  EXPECT_FAULT(run(init() + barrier + load() + wait(0)),
               "3: missing proxy fence", "the mbarrier at shared byte 4096");
  EXPECT_FAULT(run(init() + fence + load() + wait(0)), "race in shared memory",
               "the mbarrier");
  EXPECT_FAULT(run(wait(0)), "no initialisation");
  EXPECT_FAULT(run(init() + first("nvvm.mbarrier.inval %shared4096 : !shared") +
                   barrier + wait(1)),
               "no initialisation");
  EXPECT_FAULT(run(init(0)), "expected 1 to 1048575");
  EXPECT_FAULT(run(start() + load() + wait(0) + init()), "race in shared");
}

TEST_F(Tma, PhasesMayNotLapAWaiter) {
  auto arrive = [&] {
    return first("nvvm.mbarrier.arrive %shared4096 : !shared");
  };
  EXPECT_EQ(run(start() + arrive() + wait(0) + barrier + arrive() + wait(1)),
            "");
  EXPECT_FAULT(run(start() + arrive() + wait(0) + arrive() + wait(1)),
               "5: lapped mbarrier: phase 1 can complete while thread 1",
               "6: thread 0 arrives here");
}

TEST_F(Tma, RefillsNeedAFenceAfterTheReads) {
  std::string use = start() + load() + wait(0) + read;
  EXPECT_EQ(run(use + fence + barrier + load() + wait(1)), "");
  EXPECT_EQ(run(use + barrier + fence + load() + wait(1)), "");
  EXPECT_FAULT(run(use + barrier + load() + wait(1)), "8: missing proxy fence",
               "6: thread 0 read it here");
  EXPECT_FAULT(run(use + fence + load() + wait(1)), "race in shared memory");
}

TEST_F(Tma, StoresNeedEachWritersFence) {
  setMap(1, 32, 32);
  EXPECT_FAULT(run(write + barrier + store() + drain), "missing proxy fence");
  EXPECT_FAULT(run(write + barrier + fence + store() + drain),
               "missing proxy fence", "thread 1 must execute");
  EXPECT_FAULT(run(write + globalFence + barrier + store() + drain),
               "missing proxy fence");
  EXPECT_FAULT(run(store() + drain), "unwritten shared memory");
}

TEST_F(Tma, StoresFinishWithSharedMemoryFirst) {
  setMap(1, 32, 32);
  std::string stored = write + fence + barrier;
  stored += store();
  std::string readBack = "\n%y = llvm.load %myOut : !global -> i32";
  EXPECT_FAULT(run(stored), "4: missing wait: thread 0 exits");
  EXPECT_FAULT(run(stored + barrier + write), "missing wait");
  EXPECT_FAULT(run(stored + drainReads + write), "race in shared memory");
  EXPECT_EQ(run(stored + drainReads + barrier + write), "");
  EXPECT_FAULT(run(stored + drainReads + barrier + readBack), "missing wait");
  EXPECT_EQ(run(stored + drain + barrier + readBack), "");
}

TEST_F(Tma, GlobalMemoryNeedsItsOwnFence) {
  setMap(1, 32, 32);
  std::string written = "\nllvm.store %tid, %myOut : i32, !global";
  EXPECT_EQ(run(written + globalFence + start() + load() + wait(0)), "");
  EXPECT_FAULT(run(written + start() + load() + wait(0)), "missing proxy fence",
               "element [0, 0] of argument 1");
}
