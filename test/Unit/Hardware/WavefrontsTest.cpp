//===- WavefrontsTest.cpp - Tests of the wavefront model ------------------===//

#include "tile/Hardware/Wavefronts.h"

#include "ReferenceCases.h"

using namespace tile;
using enum SharedInstruction;

static LaneAddresses byLane(function_ref<uint64_t(unsigned)> address) {
  LaneAddresses addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    addresses[lane] = address(lane);
  return addresses;
}

static LaneAddresses strided(unsigned stride) {
  return byLane([&](unsigned lane) { return lane * stride; });
}

static void expectCost(const WarpAccess &access, unsigned actual,
                       unsigned ideal) {
  EXPECT_EQ(countWavefronts(access).actual, actual);
  EXPECT_EQ(countWavefronts(access).ideal, ideal);
}

TEST(Wavefronts, DistinctWordsOfOneBankCollide) {
  expectCost({Store, 4, kAllLanes, strided(4)}, 1, 1);
  expectCost({Store, 4, kAllLanes, strided(128)}, 32, 1);
  expectCost({Store, 1, kAllLanes, strided(1)}, 1, 1);
  expectCost({Store, 16, kAllLanes, strided(32)}, 8, 4);
}

TEST(Wavefronts, OnlyLoadsWidenTheirPhasesForPairs) {
  LaneAddresses pairs = byLane([](unsigned lane) { return lane / 2 * 16; });
  expectCost({Load, 16, kAllLanes, pairs}, 2, 2);
  expectCost({Store, 16, kAllLanes, pairs}, 4, 4);
}

TEST(Wavefronts, InactiveLanesCostNothing) {
  expectCost({Store, 4, 0b1011, strided(128)}, 3, 1);
  expectCost({LoadMatrix, 16, getMatrixLanes(2), strided(128)}, 16, 2);
  for (SharedInstruction instruction : {Load, Store, CpAsyncCa, CpAsyncCg})
    expectCost({instruction, 16, 0, strided(128), strided(128)}, 0, 0);
}

TEST(Wavefronts, CachedCopiesCollideOnTheGlobalSide) {
  auto rows = [](unsigned pitch) {
    return byLane(
        [&](unsigned lane) { return lane / 4 * pitch + lane % 4 * 16; });
  };
  expectCost({CpAsyncCa, 16, kAllLanes, strided(16), rows(4096)}, 8, 4);
  expectCost({CpAsyncCa, 16, kAllLanes, strided(16), rows(4160)}, 4, 4);
}

TEST(Wavefronts, CountsSectors) {
  EXPECT_EQ(countSectors(strided(4)), 4u);
  EXPECT_EQ(countSectors(strided(4096)), 32u);
  EXPECT_EQ(countSectors(strided(16), 0b1101), 2u);
}

static WarpAccess readAccess(const llvm::json::Object &object) {
  WarpAccess access;
  StringRef name = *object.getString("instr");
  for (SharedInstruction instruction :
       {Load, Store, LoadMatrix, StoreMatrix, CpAsyncCa, CpAsyncCg})
    if (name.consume_front(getMnemonic(instruction)))
      access.instruction = instruction;
  if (name.consume_front(".x"))
    access.activeLanes = getMatrixLanes(name.front() - '0');
  access.bytes = *object.getInteger("bytes");
  auto read = [&](StringRef key) {
    const llvm::json::Array *list = object.getArray(key);
    return byLane([&](unsigned lane) {
      return list ? *(*list)[lane].getAsInteger() : 0;
    });
  };
  access.shared = read("shared");
  access.global = read("global");
  return access;
}

TEST(Wavefronts, AgreesWithAnH100) {
  TILE_REQUIRE_REFERENCE();
  unsigned numEstimates = 0, numGoodEstimates = 0;
  for (const auto &object : test::readReferenceCases("h100_wavefronts.jsonl")) {
    WarpAccess access = readAccess(object);
    uint64_t measured = *object.getInteger("wavefronts");
    uint64_t modelled = countWavefronts(access).actual;
    if (access.instruction == CpAsyncCg) {
      ++numEstimates;
      numGoodEstimates += modelled == measured;
    } else {
      EXPECT_EQ(modelled, measured) << object.getString("id")->str();
    }
  }
  EXPECT_GE(numGoodEstimates * 10, numEstimates * 9);
}
