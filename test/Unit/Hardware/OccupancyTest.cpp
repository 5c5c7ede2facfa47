//===- OccupancyTest.cpp - Tests of occupancy -----------------------------===//

#include "tile/Hardware/Occupancy.h"

#include "gtest/gtest.h"

using namespace tile;

static std::string describe(StringRef target, unsigned threads, unsigned bytes,
                            std::optional<unsigned> registers,
                            unsigned numBarriers = 1) {
  Occupancy occupancy = getOccupancy(llvm::cantFail(Target::get(target)),
                                     threads, bytes, registers, numBarriers);
  return formatv("{0} by {1}", occupancy.blocks, occupancy.limit);
}

TEST(Occupancy, NamesTheLimit) {
  EXPECT_EQ(describe("sm_86", 32, 0, 32), "16 by blocks");
  EXPECT_EQ(describe("sm_80", 256, 0, std::nullopt), "8 by threads");
  EXPECT_EQ(describe("sm_90a", 128, 0, 168), "3 by registers");
  EXPECT_EQ(describe("sm_90a", 128, 0, 169), "2 by registers");
  EXPECT_EQ(describe("sm_90a", 256, 0, 32, 16), "4 by barriers");
  EXPECT_EQ(describe("sm_80", 256, 0, 32, 16), "8 by threads");
}

TEST(Occupancy, EachBlockReservesAKibibyte) {
  EXPECT_EQ(describe("sm_90a", 128, 113 * 1024, 32), "2 by shared memory");
  EXPECT_EQ(describe("sm_90a", 128, 113 * 1024 + 1, 32), "1 by shared memory");
}
