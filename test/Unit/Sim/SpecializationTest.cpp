//===- SpecializationTest.cpp - Warps with different jobs -----------------===//

#include "SimTest.h"

using namespace tile;

namespace {
/// Two warpgroups. Shared memory has mbarriers at bytes 4096 and 4104.
class Specialization : public SimTest {
protected:
  Specialization() { manifest.numThreads = 256; }

  /// Takes line 1 for `setup`. Each part then starts on a new line.
  std::string runGroups(StringRef setup, StringRef first, StringRef second) {
    std::string flat = setup.str();
    llvm::replace(flat, '\n', ' ');
    return run("\n" + flat +
               " %isLow = llvm.icmp \"ult\" %tid, %c128 : i32"
               " %index = llvm.urem %tid, %c128 : i32"
               " %word = llvm.getelementptr %shared[%index] : (!shared, i32) "
               "-> !shared, i32"
               " llvm.cond_br %isLow, ^first, ^second ^first:\n" +
               first + " llvm.return ^second:\n" + second);
  }

  static std::string sync(unsigned id, unsigned count) {
    return formatv(" nvvm.barrier id = %c{0} number_of_threads = %c{1} ", id,
                   count);
  }
  static std::string signal(unsigned id, unsigned count) {
    return formatv(" nvvm.barrier.arrive id = %c{0} number_of_threads = %c{1} ",
                   id, count);
  }
  std::string read() {
    return formatv(" %x{0} = llvm.load %word : !shared -> i32"
                   " llvm.store %x{0}, %myOut : i32, !global ",
                   numValues++);
  }

  /// One lane arrives for its warp.
  std::string arriveOnce(StringRef pointer, bool syncs = true) {
    std::string name = "%elected" + std::to_string(numValues++);
    return (syncs ? " nvvm.bar.warp.sync %c-1 : i32 " : " ") + name +
           " = nvvm.elect.sync -> i1 " + onlyIf(name, arrive(pointer));
  }

  const std::string write = " llvm.store %tid, %word : i32, !shared ";
  const StringRef full = "%shared4096", empty = "%shared4104";
  unsigned numValues = 0;
};
} // namespace

TEST_F(Specialization, NamedBarriersOrderThoseThatTakePart) {
  EXPECT_EQ(runGroups("", write + signal(1, 256), sync(1, 256) + read()), "");
  EXPECT_EQ(out[200], 72u);
  EXPECT_FAULT(runGroups("", write + sync(1, 128), sync(2, 128) + read()),
               "3: race in shared memory");
  EXPECT_FAULT(runGroups("", signal(1, 256) + write, sync(1, 256) + read()),
               "3: race in shared memory");
  EXPECT_FAULT(runGroups("", "", sync(1, 256)),
               "3: deadlock: thread 128 waits at barrier 1, which 128 of 256");
  EXPECT_FAULT(runGroups("", sync(1, 100), ""), "2: ", "multiple of 32");
}

TEST_F(Specialization, ANamedBarrierServesOneMeetingAtATime) {
  EXPECT_FAULT(runGroups("", sync(1, 128), sync(1, 128)),
               "3: mixed phases: thread 128", "2: thread 0 arrives");
  EXPECT_FAULT(runGroups("", signal(1, 256) + signal(1, 256),
                         sync(1, 256) + sync(1, 256)),
               "2: mixed phases");
  EXPECT_EQ(runGroups("", signal(1, 256) + sync(2, 256) + signal(1, 256),
                      sync(1, 256) + signal(2, 256) + sync(1, 256)),
            "");
}

TEST_F(Specialization, ARingOfMBarriers) {
  auto ring = [&](bool syncs, unsigned firstParity, bool waitsAgain) {
    std::string producer =
        await(empty, firstParity) + write + arriveOnce(full) +
        (waitsAgain ? await(empty, 0) : "") + write + arriveOnce(full);
    std::string consumer = await(full, 0) + read() + arriveOnce(empty, syncs) +
                           await(full, 1) + read();
    return runGroups(init(full, 4) + init(empty, 4) + barrier, producer,
                     consumer);
  };
  EXPECT_EQ(ring(true, 1, true), "");
  EXPECT_EQ(out[255], 127u);
  EXPECT_FAULT(ring(/*syncs=*/false, 1, true), "2: race in shared memory");
  EXPECT_NE(ring(true, 1, /*waitsAgain=*/false), "");
  EXPECT_FAULT(ring(true, /*firstParity=*/0, true),
               "2: deadlock: thread 0 waits for phase 0", "4 of 4 arrivals",
               "byte 4104", "3: thread 128 waits for phase 0", "byte 4096");
}

TEST_F(Specialization, PhasesDoNotMix) {
  // The second warpgroup could supply arrivals to the first one's phase.
  EXPECT_FAULT(
      runGroups(init(full, 4) + barrier, arriveOnce(full), arriveOnce(full)),
      "3: mixed phases: thread 128 signals phase 1", "2: thread 96");
  // Its wait for phase 1 would pass while phase 0 is still open.
  std::string twice = arriveOnce(full) + sync(1, 128) + arriveOnce(full);
  EXPECT_FAULT(runGroups(init(full, 4) + barrier, twice, await(full, 1)),
               "3: mixed phases: thread 128 waits for phase 1");
}

TEST_F(Specialization, RegistersComeFromThePool) {
  auto resize = [&](StringRef first, StringRef second) {
    return runGroups("", ("nvvm.setmaxregister " + first).str(),
                     ("nvvm.setmaxregister " + second).str());
  };
  EXPECT_FAULT(resize("increase 232", "decrease 24"), "needs nvvm.maxnreg");
  attributes += ", nvvm.maxnreg = 128 : i32";
  EXPECT_EQ(resize("increase 232", "decrease 24"), "");
  EXPECT_FAULT(resize("increase 240", "decrease 24"),
               "2: deadlock: thread 96 waits to grow from 128 to 240");
  EXPECT_FAULT(resize("increase 120", "decrease 24"), "2: illegal setmaxnreg");
  EXPECT_FAULT(resize("increase 128", "decrease 136"), "3: illegal setmaxnreg");
  EXPECT_FAULT(
      resize("decrease 64 nvvm.setmaxregister increase 128", "decrease 24"),
      "2: illegal setmaxnreg", "barrier");
  EXPECT_EQ(
      resize("decrease 64" + sync(1, 128) + "nvvm.setmaxregister increase 128",
             "decrease 24"),
      "");
  manifest.numThreads = 640;
  EXPECT_FAULT(resize("increase 232", "decrease 24"), "at most 65536");
}
