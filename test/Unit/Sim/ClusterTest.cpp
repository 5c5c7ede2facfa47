//===- ClusterTest.cpp - Blocks that run together -------------------------===//

#include "SimTest.h"

using namespace tile;

namespace {
/// Two clusters of two blocks. A box is four rows of 32 words.
class ClusterTest : public SimTest {
protected:
  ClusterTest() {
    manifest.cluster = {2, 1, 1};
    attributes += ", nvvm.cluster_dim = array<i32: 2, 1, 1>";
    grid = {4, 1, 1};
    auto constant = [](int64_t value) { return HostExpr{.value = value}; };
    setShape(128, 32, 32);
    manifest.tensorMaps = {{/*argument=*/0,
                            constant(0),
                            /*elementBytes=*/4,
                            {constant(32), constant(128)},
                            {constant(128)},
                            {32, 4},
                            {1, 1}}};
  }

  /// One line: the mbarriers, and names for what the other block has.
  std::string start(StringRef sync = kPublish) {
    std::string text = init(full, 1) + init(empty, 2) + sync.str() + R"(
      %rank = nvvm.read.ptx.sreg.cluster.ctarank : i32
      %peer = llvm.xor %rank, %c1 : i32
      %peerEmpty = nvvm.mapa %shared4104, %peer : !shared -> !llvm.ptr<7>
      %half = llvm.getelementptr %shared[%rank]
          : (!shared, i32) -> !shared, !llvm.array<512 x i8>
      %target = llvm.addrspacecast %half : !shared to !llvm.ptr<7>
      %row = llvm.mul %block, %c4 : i32
      %mask = llvm.trunc %c)" +
                       std::to_string(mask) + R"( : i32 to i16
      %low = llvm.getelementptr %out[%block, %tid]
          : (!global, i32, i32) -> !global, !llvm.array<32 x i32>
      %high = llvm.getelementptr %myShared[128] : (!shared) -> !shared, i32
      nvvm.prefetch tensormap, %map : !llvm.ptr)";
    llvm::replace(text, '\n', ' ');
    return "\n" + text;
  }

  /// Each block fetches half of the rows for both.
  std::string load() {
    return "\n" +
           onlyIf(
               "%isFirst",
               "nvvm.mbarrier.arrive.expect_tx %shared4096, %c1024 : !shared, "
               "i32 "
               "nvvm.cp.async.bulk.tensor.shared.cluster.global %target, %map, "
               "%shared4096, box[%c0, %row] multicast_mask = %mask : "
               "!llvm.ptr<7>, !llvm.ptr");
  }
  std::string use(unsigned parity) {
    return "\n" + await(full, parity) +
           formatv("%x{0} = llvm.load %high : !shared -> i32 "
                   "llvm.store %x{0}, %low : i32, !global "
                   "nvvm.bar.warp.sync %c-1 : i32",
                   parity)
               .str();
  }
  std::string release() {
    return fence + " nvvm.bar.warp.sync %c-1 : i32 " +
           onlyIf("%isFirst",
                  arrive(empty) +
                      "nvvm.mbarrier.arrive %peerEmpty : !llvm.ptr<7>");
  }

  static constexpr StringRef kPublish =
      " nvvm.fence.mbarrier.init nvvm.cluster.arrive.relaxed nvvm.cluster.wait";
  const std::string meet = "\nnvvm.cluster.arrive nvvm.cluster.wait";
  const StringRef full = "%shared4096", empty = "%shared4104";
  unsigned mask = 3;
};
} // namespace

TEST_F(ClusterTest, SpecialRegisters) {
  manifest.cluster = {2, 3, 1};
  grid = {4, 6, 1};
  EXPECT_FAULT(run(""), "nvvm.cluster_dim is [2, 1, 1]");
  attributes = "nvvm.kernel, nvvm.cluster_dim = array<i32: 2, 3>";
  std::string body, values;
  const StringRef names[] = {"ctaid.y",         "clusterid.x",
                             "clusterid.y",     "cluster.ctaid.y",
                             "cluster.ctarank", "cluster.nctarank",
                             "nclusterid.y",    "cluster.nctaid.y"};
  for (auto [index, name] : llvm::enumerate(names)) {
    body += formatv("\n%r{0} = nvvm.read.ptx.sreg.{1} : i32 ", index, name);
    values += formatv(", %r{0}", index);
  }
  EXPECT_EQ(run(body +
                onlyIf("%isFirst",
                       "gpu.printf \"%d %d: %d %d %d %d %d %d %d\\n\", %block" +
                           values +
                           " : i32, i32, i32, i32, i32, i32, i32, i32, i32")),
            "");
  EXPECT_FAULT(printed, "0 0: 0 0 0 0 6 2 3\n1 0: 0 0 0 1 6 2 3\n2 0: 1 0 0 0",
               "3 4: 1 1 1 3 6 2 3", "2 5: 1 1 2 4 6 2 3");
}

TEST_F(ClusterTest, AMulticastRing) {
  std::string first = start() + load() + use(0);
  EXPECT_EQ(run(first + release() + await(empty, 0) + load() + use(1)), "");
  for (unsigned word : llvm::seq(128))
    EXPECT_EQ(out[word], (word / 32 | 1) * 128 + word % 32);
  EXPECT_EQ((statistics.total[{"cp.async.bulk.tensor", 0}].globalBytesRead),
            4 * 2 * 512);

  // A block knows only that it has finished with the buffer itself.
  EXPECT_FAULT(run(first + fence + barrier + load() + use(1)), "6: ");
  mask = 5;
  EXPECT_FAULT(run(start() + load()), "2: illegal TMA copy", "mask is 0x5");
}

TEST_F(ClusterTest, MBarriersMustBeReady) {
  auto runAfter = [&](const Twine &sync) {
    return run(start(sync.str()) + load() + use(0));
  };
  EXPECT_EQ(runAfter(fence + meet), "");
  EXPECT_FAULT(runAfter(fence), "2: ", "of another block as an mbarrier");
  EXPECT_FAULT(runAfter(meet), "2: missing proxy fence");
  EXPECT_FAULT(
      runAfter(fence + " nvvm.cluster.arrive.relaxed nvvm.cluster.wait"),
      "race in shared memory", "the mbarrier at shared byte 4096 of block");
}

TEST_F(ClusterTest, ARelaxedArrivalReleasesOnlyInitialisations) {
  std::string write = "\nllvm.store %tid, %myShared : i32, !shared";
  std::string read = "\n%x = llvm.load %nextShared : !shared -> i32";
  EXPECT_EQ(run(write + meet + read), "");
  EXPECT_FAULT(run(write + start() + read), "3: race in shared memory");
}

TEST_F(ClusterTest, ABlockOutlivesWhatOthersSendIt) {
  EXPECT_EQ(run(start() + release() + await(empty, 0)), "");
  EXPECT_EQ(run(start() + release() + meet), "");
  EXPECT_FAULT(run(start() + release()),
               "2: exited block: thread 0 of block [1, 0, 0] arrives");
  EXPECT_FAULT(run(start() + load()), "2: missing wait: the block exits");
}

TEST_F(ClusterTest, TheBarrierWaitsForWarpsThatHaveNotExited) {
  manifest.numThreads = 64;
  std::string isLow = "\n%isLow = llvm.icmp \"ult\" %tid, %c32 : i32 ";
  EXPECT_EQ(run(isLow + onlyIf("%isLow", meet + meet)), "");
  EXPECT_FAULT(
      run(isLow + onlyIf("%isLow", meet) + barrier),
      "2: deadlock: thread 0 of block [0, 0, 0] waits at the cluster's "
      "barrier, which 2 warps",
      "3: thread 32", "of block [1, 0, 0]");
  EXPECT_FAULT(run("\nnvvm.cluster.wait"), "1: deadlock", "without having");
  EXPECT_FAULT(run("\nnvvm.cluster.arrive" + meet), "2: mixed phases");
  EXPECT_FAULT(run("\n%p = nvvm.mapa %shared, %c2 : !shared -> !llvm.ptr<7>"),
               "1: out of bounds", "rank 2");
}
