//===- Search.h - The cheapest joint choice ---------------------*- C++ -*-===//

#ifndef TILE_PLAN_SEARCH_H
#define TILE_PLAN_SEARCH_H

#include "tile/Plan/Cost.h"
#include "tile/Support/LLVM.h"

#include <optional>
#include <vector>

namespace tile {

/// The cost of what cannot be done. Sums and products stop here.
constexpr Cost kForbiddenCost = Cost(1) << 61;

Cost addCosts(Cost left, Cost right);
Cost scaleCost(Cost cost, int64_t weight);

/// Variables that each take one of a few choices, with a cost for each choice
/// and for each pair of choices of neighbouring variables.
class CostGraph {
public:
  /// A choice for each variable.
  using Solution = std::vector<unsigned>;

  /// A cost for each combination of choices, the last variable's the fastest.
  struct Table {
    SmallVector<unsigned, 4> variables;
    std::vector<Cost> costs;
  };

  /// Adds a variable with a choice for each of `costs`, at least one.
  /// Variables are numbered from zero.
  unsigned addVariable(ArrayRef<Cost> costs);

  /// Adds `getCost(choice of left, choice of right)`. The two variables may be
  /// the same.
  void addEdge(unsigned left, unsigned right,
               function_ref<Cost(unsigned, unsigned)> getCost);

  Cost getCost(const Solution &solution) const;

  /// Eliminates the variables one by one, that with the fewest neighbours
  /// first, by tabulating its best choice for all choices of its neighbours.
  /// The result is a cheapest solution unless that takes a table of more than
  /// `maxTableSize` entries. Then the neighbours are taken a few at a time, and
  /// the result is improved one variable at a time.
  Solution solve(size_t maxTableSize = 1 << 15) const;

  /// Tries every solution, unless there are more than `limit`.
  std::optional<Solution> solveExhaustively(uint64_t limit = 1 << 24) const;

private:
  std::vector<unsigned> numChoices;
  std::vector<Table> tables;
};

} // namespace tile

#endif // TILE_PLAN_SEARCH_H
