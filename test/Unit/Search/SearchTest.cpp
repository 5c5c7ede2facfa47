//===- SearchTest.cpp - The search against brute force --------------------===//

#include "tile/Plan/Search.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>
#include <random>

using namespace tile;

static CostGraph makeGraph(std::mt19937 &random, unsigned numVariables,
                           unsigned numEdges, unsigned maxChoices) {
  auto getCost = [&] {
    return random() % 50 == 0 ? kForbiddenCost : Cost(random() % 100);
  };
  CostGraph graph;
  for (unsigned i = 0; i < numVariables; ++i) {
    SmallVector<Cost> costs(1 + random() % maxChoices);
    llvm::for_each(costs, [&](Cost &cost) { cost = getCost(); });
    graph.addVariable(costs);
  }
  for (unsigned i = 0; i < numEdges; ++i) {
    unsigned left = random() % numVariables, right = random() % numVariables;
    graph.addEdge(left, right, [&](unsigned, unsigned) { return getCost(); });
  }
  return graph;
}

TEST(Search, CostsWhatExhaustiveSearchDoes) {
  std::mt19937 random(1);
  for (unsigned i = 0; i < 500; ++i) {
    CostGraph graph = makeGraph(random, 1 + i % 8, i % 19, 4);
    ASSERT_EQ(graph.getCost(graph.solve()),
              graph.getCost(*graph.solveExhaustively()))
        << "graph " << i;
  }
}

TEST(Search, SmallTablesStayNearTheBest) {
  std::mt19937 random(2);
  Cost found = 0, best = 0;
  for (unsigned i = 0; i < 100; ++i) {
    CostGraph graph = makeGraph(random, 8, 24, 4);
    Cost exact = graph.getCost(*graph.solveExhaustively());
    Cost approximate = graph.getCost(graph.solve(/*maxTableSize=*/16));
    if (approximate < kForbiddenCost) {
      found += approximate;
      best += exact;
    }
  }
  EXPECT_GT(found, best);
  EXPECT_LT(found, best + best / 20);
}

// Changing any one variable of the ring alone makes it dearer.
TEST(Search, MovesALongRingAtOnce) {
  constexpr unsigned kSize = 20000;
  CostGraph graph;
  for (unsigned i = 0; i < kSize; ++i)
    graph.addVariable({i == 0 ? Cost(kSize) : 0, 1 - (i == 0)});
  for (unsigned i = 0; i < kSize; ++i)
    graph.addEdge(i, (i + 1) % kSize, [](unsigned left, unsigned right) {
      return left == right ? 0 : Cost(kSize);
    });
  EXPECT_EQ(graph.solve(), CostGraph::Solution(kSize, 1));
  EXPECT_FALSE(graph.solveExhaustively());
}

TEST(Search, TiesGoToTheFirstChoice) {
  CostGraph graph;
  graph.addVariable({5, 3, 3});
  EXPECT_EQ(graph.solve(), CostGraph::Solution{1});
}

TEST(Search, CostsSaturate) {
  EXPECT_EQ(addCosts(kForbiddenCost, kForbiddenCost), kForbiddenCost);
  EXPECT_EQ(scaleCost(Cost(1) << 50, 1 << 24), kForbiddenCost);
}
