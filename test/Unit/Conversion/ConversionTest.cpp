//===- ConversionTest.cpp - Plans of layout conversions -------------------===//

#include "PlanRunner.h"
#include "RandomLayouts.h"
#include "ReferenceCases.h"
#include "tile/Layout/LayoutText.h"

using namespace tile;
using namespace tile::test;
using llvm::cantFail;

static ThreadLayout blocked(const TileShape &shape, const BlockedSpec &spec) {
  return cantFail(toThreadLayout(spec, shape));
}

/// Plans a conversion, and checks all that every plan promises.
static ConversionPlan check(const ThreadLayout &source,
                            const ThreadLayout &destination,
                            unsigned elementBits,
                            const Target &target = getHopper(),
                            unsigned limit = 32768) {
  SCOPED_TRACE(formatv("{0} i{1} within {2}: {3} to {4}", source.shape.str(),
                       elementBits, limit, printLayout(toSpec(source)),
                       printLayout(toSpec(destination)))
                   .str());
  ConversionPlan plan =
      planConversion(source, destination, elementBits, target, limit);
  PlanRunner runner(plan, source);
  EXPECT_TRUE(runner.holds(destination));
  EXPECT_EQ(runner.numSharedInstructions, plan.sharedInstructions);
  EXPECT_EQ(int64_t(runner.wavefronts.actual), plan.wavefronts);
  EXPECT_EQ(plan.wavefronts, plan.idealWavefronts);
  EXPECT_GE(getRefusals(plan, source, destination).size(),
            size_t(plan.strategy));

  ConversionPlan again = planConversion(source, destination, elementBits,
                                        target, plan.scratchBytes);
  EXPECT_EQ(again.scratchBytes, plan.scratchBytes);
  EXPECT_EQ(again.cost, plan.cost);
  return plan;
}

TEST(Conversion, RandomPairs) {
  RandomLayouts random(1);
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) {
    TileShape shape = random.getShape(12);
    unsigned warpBits = random.below(4);
    ThreadLayout source = random.getLayout(shape, warpBits);
    ThreadLayout destination =
        random.below(3) ? random.getLayout(shape, warpBits)
                        : random.scramble(source, source.registers.size() + 5);
    unsigned elementBits = random.pick({2, 4, 8, 8, 16, 16, 32, 64});
    Target target = Target::getAll()[random.below(Target::getAll().size())];
    check(source, destination, elementBits, target,
          random.pick({32768, 32768, 3000, 512, 0}));
  }
}

TEST(Conversion, PlansAnyWarpSizesAndCounts) {
  RandomLayouts random(2);
  for (int trial = 0; trial < 200; ++trial) {
    TileShape shape = random.getShape(13);
    auto draw = [&] {
      unsigned warpBits = random.below(4);
      return random.getLayout(shape, warpBits, random.pick({5, 6}));
    };
    ThreadLayout source = draw(), destination = draw();
    ConversionPlan plan = planConversion(source, destination, 16, getHopper());
    EXPECT_EQ(plan.wavefronts, plan.idealWavefronts);
    EXPECT_GE(getRefusals(plan, source, destination).size(),
              size_t(plan.strategy));
  }
}

TEST(Conversion, ReplicasMakeAMoveLocal) {
  TileShape column({16, 1});
  EXPECT_EQ(check(blocked(column, {{1, 1}, {32, 1}, {4, 1}, {1, 0}}),
                  blocked(column, {{1, 8}, {4, 8}, {4, 1}, {1, 0}}), 32)
                .strategy,
            ConversionStrategy::Shuffle);
  // Every thread holds everything, and keeps the element that its lane picks.
  TileShape row({32});
  EXPECT_EQ(check(blocked(row, {{32}, {32}, {1}, {0}}),
                  blocked(row, {{1}, {32}, {1}, {0}}), 32)
                .strategy,
            ConversionStrategy::Registers);
}

TEST(Conversion, TransposesWithFullVectors) {
  TileShape shape({64, 64});
  ThreadLayout rows = blocked(shape, {{1, 4}, {2, 16}, {4, 1}, {1, 0}});
  ThreadLayout columns = blocked(shape, {{4, 1}, {16, 2}, {1, 4}, {0, 1}});
  EXPECT_EQ(check(rows, columns, 32).wavefronts, 64);
  EXPECT_EQ(check(columns, rows, 32).wavefronts, 64);
  EXPECT_EQ(check(rows, rows, 32).strategy, ConversionStrategy::None);
}

TEST(Conversion, RoundsFitShortScratch) {
  TileShape shape({128, 128});
  ThreadLayout rows = blocked(shape, {{1, 4}, {1, 32}, {8, 1}, {1, 0}});
  ThreadLayout columns = blocked(shape, {{4, 1}, {32, 1}, {1, 8}, {0, 1}});
  for (unsigned limit : {32768, 8192, 4096})
    EXPECT_LE(check(rows, columns, 32, getHopper(), limit).scratchBytes, limit);
}

TEST(Conversion, NeedsNoMoreThanTriton) {
  TILE_REQUIRE_REFERENCE();
  int64_t spareBytes = 0, spareInstructions = 0;
  for (const llvm::json::Object &entry :
       readReferenceCases("triton_conversions.jsonl")) {
    SCOPED_TRACE(entry.getString("id")->str());
    Dims extents;
    for (const llvm::json::Value &extent : *entry.getArray("shape"))
      extents.push_back(*extent.getAsInteger());
    auto getLayout = [&](StringRef key) {
      return cantFail(toThreadLayout(
          cantFail(parseLayout(*entry.getString(key))), TileShape(extents)));
    };
    ConversionPlan plan =
        check(getLayout("src"), getLayout("dst"),
              std::stoi(entry.getString("dtype")->drop_front().str()));

    int64_t theirBytes = *entry.getInteger("shared_bytes");
    EXPECT_TRUE(theirBytes > 0 || plan.scratchBytes == 0);
    spareBytes += theirBytes - plan.scratchBytes;
    spareInstructions -= plan.sharedInstructions;
    for (StringRef name : {"st.shared", "ld.shared", "ldmatrix", "stmatrix"})
      spareInstructions += *entry.getObject("counts")->getInteger(name);
  }
  EXPECT_GE(spareBytes, 0);
  EXPECT_GE(spareInstructions, 0);
}
