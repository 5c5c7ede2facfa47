//===- CheckTest.cpp - Races, bounds, waits and deadlocks -----------------===//

#include "SimTest.h"

using namespace tile;

namespace {
class Checks : public SimTest {
protected:
  Checks() { manifest.numThreads = 64; }

  /// Two 8x8 buffers of words on the same bytes. The first is column-major in
  /// pieces of 4x8, with two words of padding after every 32.
  void addBuffers() {
    StringRef common = "offset = 0, bytes = 272, element_bits = 32, shape = "
                       "array<i64: 8, 8>, loc = loc(\"\":78:1), piece = "
                       "array<i64: 8, 16, 1, 2, 4>, piece_strides = array<i64: "
                       "32, 0>, padding = array<i64: 32, 2>";
    attributes = formatv("tile.buffers = [{{{0}}, {{{0}}]", common);
  }
};
} // namespace

static const std::string kWriteMine =
    "\nllvm.store %tid, %myShared : i32, !shared";
static const std::string kReadNext =
    "\n%x = llvm.load %nextShared : !shared -> i32";
static const std::string kBarrier = "\nnvvm.barrier0";
static const std::string kCopyMine =
    "\nnvvm.cp.async.shared.global %myShared, %myIn, 4, cache = ca "
    ": !shared, !global";
static const std::string kCommit = "\nnvvm.cp.async.commit.group";
static const std::string kWait = "\nnvvm.cp.async.wait.group 0";

TEST_F(Checks, BarriersOrderSharedMemory) {
  EXPECT_EQ(run(kWriteMine + kBarrier + kReadNext + kBarrier + kWriteMine), "");
  EXPECT_EQ(run(kWriteMine + kReadNext),
            "2: race in shared memory: thread 0 reads shared byte 4, which "
            "thread 1 wrote with no barrier in between\n"
            "2: in block [0, 0, 0]\n"
            "1: thread 1 wrote it here\n");
  EXPECT_FAULT(run(kWriteMine + kBarrier + kReadNext + kWriteMine),
               "4: race in shared memory: thread 1 writes", "3: thread 0 read");
  EXPECT_FAULT(run("\nllvm.store %c0, %shared : i32, !shared"),
               "thread 1 writes shared byte 0, which thread 0 wrote");
}

TEST_F(Checks, EveryReaderIsRemembered) {
  // Only the last of the readers is ordered before the write.
  std::string isLast = "\n%isLast = llvm.icmp \"eq\" %tid, %c63 : i32\n";
  EXPECT_FAULT(run(kWriteMine + kBarrier +
                   "\n%x = llvm.load %shared : !shared -> i32"
                   "\nnvvm.bar.warp.sync %c-1 : i32" +
                   isLast +
                   onlyIf("%isLast", "llvm.store %x, %shared : i32, !shared")),
               "thread 63 writes shared byte 0, which thread 0 read");
}

TEST_F(Checks, OnlyWarpSyncOrdersAWarp) {
  std::string sync = "\nnvvm.bar.warp.sync %c-1 : i32";
  std::string shuffle =
      "\n%s = nvvm.shfl.sync bfly %c-1, %tid, %c1, %c31 : i32 -> i32";
  EXPECT_FAULT(run(kWriteMine + kBarrier + kWriteMine + sync + kReadNext),
               "race in shared memory", "thread 32 writes", "thread 31 read");
  manifest.numThreads = 32;
  EXPECT_EQ(run(kWriteMine + sync + kReadNext), "");
  EXPECT_FAULT(run(kWriteMine + shuffle + kReadNext), "race in shared memory");
}

TEST_F(Checks, NamedBarriersOrderOnlyTheirThreads) {
  std::string start = R"(
    %isProducer = llvm.icmp "uge" %tid, %c32 : i32
    %isConsumer = llvm.icmp "ult" %tid, %c32 : i32)" +
                      kWriteMine + "\n";
  std::string arrive = "nvvm.barrier.arrive id = %c1 number_of_threads = %c64 ";
  std::string sync = "nvvm.barrier id = %c1 number_of_threads = %c64 ";
  EXPECT_EQ(run(start + onlyIf("%isProducer", arrive) +
                onlyIf("%isConsumer", sync + kReadNext)),
            "");
  EXPECT_FAULT(run(start + onlyIf("%isProducer", arrive + kReadNext) +
                   onlyIf("%isConsumer", sync)),
               "race in shared memory");
}

TEST_F(Checks, CopiesNeedTheirWaitAndABarrier) {
  std::string copy = kCopyMine + kCommit;
  EXPECT_EQ(run(copy + kWait + kBarrier + kReadNext), "");
  EXPECT_FAULT(run(copy + kBarrier + kReadNext),
               "4: missing wait: thread 0 reads", "1: a cp.async of thread 1");
  EXPECT_FAULT(run(copy + kBarrier + kWait + kReadNext), "5: race",
               "4: this wait completes the copy for thread 1 only");
  EXPECT_FAULT(run(kCopyMine + kWait + kBarrier + kReadNext), "missing wait");
  EXPECT_FAULT(run(kCopyMine + kCopyMine), "2: missing wait");
  EXPECT_FAULT(run(copy), "1: missing wait: thread 0 exits");

  std::string leaveOne = "\nnvvm.cp.async.wait.group 1" + kBarrier + kReadNext;
  EXPECT_FAULT(run(copy + leaveOne), "missing wait");
  EXPECT_EQ(run(copy + kCommit + leaveOne), "");
}

TEST_F(Checks, ACopysSourceStaysUntouched) {
  EXPECT_FAULT(run(R"(
    nvvm.cp.async.shared.global %myShared, %myOut, 4, cache = ca
        : !shared, !global
    llvm.store %tid, %myOut : i32, !global)"),
               "3: missing wait: thread 0 writes element [0, 0] of argument 1");
}

TEST_F(Checks, FaultsNameTheBuffersElement) {
  addBuffers();
  auto read = [](int offset, int buffer) {
    return formatv("\n%x = llvm.load %shared{0} {{tile.buffer = {1}} : !shared "
                   "-> i32",
                   offset, buffer)
        .str();
  };
  std::string fill =
      "\nllvm.store %tid, %myShared {tile.buffer = 0} : i32, !shared" +
      kBarrier;
  EXPECT_EQ(run(fill + read(172, 0)), "");
  EXPECT_FAULT(run(fill + read(172, 1)),
               "3: read of unwritten shared memory: thread 0 reads element "
               "[5, 2] of the 8x8 buffer",
               "77: the buffer is allocated here");
  EXPECT_FAULT(run(read(128, 0)), "the unused byte 128");
  EXPECT_FAULT(run(read(272, 0)), "at byte 272 of a buffer of 272");
  EXPECT_FAULT(run(read(0, 2)), "tile.buffers has 2 entries");
}

TEST_F(Checks, Bounds) {
  EXPECT_FAULT(run("%x = llvm.load %shared8192 : !shared -> i32"),
               "out of bounds", "the block has 8192");
  EXPECT_FAULT(run("%x = llvm.load %shared-4 : !shared -> i32"),
               "out of bounds", "shared byte -4");
  EXPECT_FAULT(run("%p = llvm.mlir.zero : !global "
                   "%x = llvm.load %p : !global -> i32"),
               "in no argument");
  EXPECT_FAULT(run("llvm.store %tid, %myIn : i32, !global"), "read-only");

  setShape(3, 6, 8);
  EXPECT_EQ(run("%x = llvm.load %in80 : !global -> vector<2xi32>"), "");
  EXPECT_FAULT(run("%x = llvm.load %in48 : !global -> vector<4xi32>"),
               "out of bounds: thread 0 reads element [1, 6] of argument 0, "
               "which has sizes [3, 6] and strides [8, 1]");
  EXPECT_FAULT(run("%x = llvm.load %in96 : !global -> i32"), "element [3, 0]");
  EXPECT_FAULT(run("%x = llvm.load %in-4 : !global -> i32"), "out of bounds");

  arguments[0].offset = 16;
  arguments[0].strides = {-8, 1};
  EXPECT_EQ(run("%x = llvm.load %in4 : !global -> i32"), "");
  EXPECT_FAULT(run("%x = llvm.load %in24 : !global -> i32"), "element [2, 6]");
  setShape(0, 6, 8);
  EXPECT_FAULT(run("%x = llvm.load %in : !global -> i32"), "out of bounds");
}

TEST_F(Checks, Alignment) {
  EXPECT_FAULT(
      run("%x = llvm.load %in8 : !global -> vector<4xi32>"),
      "misaligned access: thread 0 reads element [0, 2] of argument 0, "
      "whose address is 8 past a multiple of 16 bytes");
  EXPECT_FAULT(run("llvm.store %tid, %shared2 : i32, !shared"), "misaligned");
  EXPECT_FAULT(run("nvvm.cp.async.shared.global %shared, %in4, 16, cache = cg "
                   ": !shared, !global"),
               "misaligned access: a cp.async of thread 0 reads");
}

TEST_F(Checks, GlobalRacesWithinABlock) {
  std::string write = "\nllvm.store %tid, %myOut : i32, !global";
  std::string read = "\n%x = llvm.load %out4 : !global -> i32";
  EXPECT_EQ(run(write + kBarrier + read), "");
  EXPECT_FAULT(run(write + read),
               "2: race in global memory: thread 0 reads element [0, 1] of "
               "argument 1, which thread 1 wrote");

  manifest.mayAlias = true;
  arguments[0].data = &out[1];
  arguments[0].sizes[1] = 64;
  EXPECT_FAULT(run(write + "\n%x = llvm.load %myIn : !global -> i32"),
               "race in global memory", "of argument 0");
}

TEST_F(Checks, RacesBetweenBlocksAreFoundInOrder) {
  // Each block adds one to its word, but block 150 and those after it read the
  // word of block 7 first. A rerun that saw the first run's sums would trap.
  grid[0] = 300;
  std::string body = onlyIf("%isFirst", R"(
    %isLate = llvm.icmp "uge" %block, %c150 : i32
    %which = llvm.select %isLate, %c7, %block : i1, i32
    %word = llvm.getelementptr %out[%which] : (!global, i32) -> !global, i32
    %old = llvm.load %word : !global -> i32
    %isStale = llvm.icmp "ne" %old, %c0 : i32
    llvm.store %c1, %word : i32, !global
  )" + onlyIf("%isStale", "llvm.intr.trap"));
  for (unsigned numThreads : {1, 2, 8, 8, 8}) {
    out = {};
    options.numThreads = numThreads;
    EXPECT_EQ(run(body),
              "4: race between blocks: thread 0 reads element [0, 7] of "
              "argument 1, which thread 0 of block [7, 0, 0] wrote\n"
              "4: in block [150, 0, 0]\n"
              "6: thread 0 of block [7, 0, 0] wrote it here\n");
  }
}

TEST_F(Checks, BlocksMayShareWhatNoneWrites) {
  grid[0] = 9;
  std::string read = "%x = llvm.load %myOut : !global -> i32\n";
  EXPECT_EQ(run(read), "");
  EXPECT_FAULT(run(read + "%isLast = llvm.icmp \"eq\" %block, %c8 : i32\n" +
                   onlyIf("%isLast", "llvm.store %x, %myOut : i32, !global")),
               "race between blocks", "of block [0, 0, 0] read");
}

TEST_F(Checks, AtomicsRaceOnlyWithOtherAccesses) {
  std::string add = "\n%a = llvm.atomicrmw add %out, %c3 syncscope(\"device\") "
                    "monotonic : !global, i32";
  std::string read = "\n%x = llvm.load %out : !global -> i32";
  EXPECT_EQ(run(add + kBarrier + read), "");
  EXPECT_EQ(run(read + kBarrier + add), "");
  EXPECT_FAULT(run(add + read), "2: race in global memory",
               "1: an atomic of thread 1 wrote it here");
  EXPECT_FAULT(run(read + add), "2: race in global memory: an atomic");
  std::string max =
      "\n%m = llvm.atomicrmw max %out, %c3 monotonic : !global, i32";
  EXPECT_EQ(run(add + kBarrier + max), "");
  EXPECT_FAULT(run(add + max), "2: race in global memory: an atomic",
               "1: an atomic of thread 1 wrote it here");
  EXPECT_FAULT(run(add + "\n" +
                   onlyIf("%isFirst", "llvm.store %c0, %out : i32, !global")),
               "race in global memory");

  out = {};
  grid[0] = 500;
  options.numThreads = 4;
  EXPECT_EQ(run(add), "");
  EXPECT_EQ(out[0], 500u * 64 * 3);
  EXPECT_FAULT(run(add + kBarrier + read), "1: race between blocks",
               "in block [1, 0, 0]", "1: thread 0 of block [0, 0, 0] wrote");
}

TEST_F(Checks, FloatAtomicsAddInTheOrderOfTheBlocks) {
  grid[0] = 300;
  options.numThreads = 4;
  ASSERT_EQ(run(R"(
    %count = llvm.uitofp %block : i32 to f32
    %term = llvm.intr.sqrt(%count) : (f32) -> f32
    %old = llvm.atomicrmw fadd %out, %term monotonic : !global, f32)"),
            "");
  float sum = 0;
  for (unsigned block = 0; block < 300; ++block)
    for (unsigned thread = 0; thread < 64; ++thread)
      sum += std::sqrt(float(block));
  EXPECT_EQ(std::bit_cast<float>(out[0]), sum);
}

TEST_F(Checks, Deadlocks) {
  EXPECT_FAULT(run("%isLow = llvm.icmp \"ult\" %tid, %c32 : i32\n" +
                   onlyIf("%isLow", "nvvm.barrier0")),
               "1: deadlock: thread 0 waits at barrier 0, which 32 of 64 "
               "threads have reached");
  EXPECT_FAULT(
      run(onlyIf("%isFirst", "nvvm.bar.warp.sync %c-1 : i32") + kBarrier),
      "0: deadlock: thread 0 waits for the rest of its warp",
      "1: thread 1 waits");
}
