//===- Search.cpp - The cheapest joint choice -----------------------------===//

#include "tile/Plan/Search.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <deque>
#include <set>

using namespace tile;

using Solution = CostGraph::Solution;
using Table = CostGraph::Table;
using Tables = SmallVector<const Table *, 4>;

Cost tile::addCosts(Cost left, Cost right) {
  return std::min(left + right, kForbiddenCost);
}

Cost tile::scaleCost(Cost cost, int64_t weight) {
  return cost > kForbiddenCost / weight ? kForbiddenCost : cost * weight;
}

static Cost lookUp(const Table &table, ArrayRef<unsigned> numChoices,
                   const Solution &solution) {
  size_t index = 0;
  for (unsigned variable : table.variables)
    index = index * numChoices[variable] + solution[variable];
  return table.costs[index];
}

/// Gives `variable` the first of the choices that make `tables` cheapest, and
/// returns that cost.
static Cost chooseBest(unsigned variable, ArrayRef<const Table *> tables,
                       ArrayRef<unsigned> numChoices, Solution &solution) {
  std::pair<Cost, unsigned> best = {kForbiddenCost, 0};
  for (unsigned choice = 0; choice < numChoices[variable]; ++choice) {
    solution[variable] = choice;
    Cost cost = 0;
    for (const Table *table : tables)
      cost = addCosts(cost, lookUp(*table, numChoices, solution));
    best = std::min(best, {cost, choice});
  }
  solution[variable] = best.second;
  return best.first;
}

/// Steps `variables` to their next combination, or back to zeros and false.
template <typename Range>
static bool advance(const Range &variables, ArrayRef<unsigned> numChoices,
                    Solution &solution) {
  for (unsigned variable : llvm::reverse(variables)) {
    if (++solution[variable] < numChoices[variable])
      return true;
    solution[variable] = 0;
  }
  return false;
}

namespace {
/// Mini-bucket elimination.
class Elimination {
public:
  Elimination(ArrayRef<unsigned> numChoices, size_t maxTableSize)
      : numChoices(numChoices), maxTableSize(maxTableSize),
        buckets(numChoices.size()), neighbours(numChoices.size()),
        isEliminated(numChoices.size()), solution(numChoices.size()) {
    for (unsigned variable = 0; variable < numChoices.size(); ++variable)
      queue.insert({0, variable});
  }

  /// `table` must outlive this object.
  void add(const Table &table) {
    for (unsigned variable : table.variables)
      buckets[variable].push_back(&table);
    link(table, 1);
  }

  Solution solve();
  bool wasExact() const { return isExact; }

private:
  /// Tables that are minimised together, and the other variables in them.
  struct Part {
    Tables tables;
    SmallVector<unsigned, 4> others;
  };

  void link(const Table &table, int change);
  bool tryToJoin(Part &part, const Table &table, unsigned variable) const;
  void eliminate(unsigned variable);

  ArrayRef<unsigned> numChoices;
  size_t maxTableSize;
  std::vector<Tables> buckets;
  /// How many tables each variable shares with each other one.
  std::vector<llvm::SmallDenseMap<unsigned, int>> neighbours;
  /// The variables that remain, by their number of neighbours.
  std::set<std::pair<unsigned, unsigned>> queue;
  std::vector<bool> isEliminated;
  std::deque<Table> derived;
  Solution solution;
  bool isExact = true;
};
} // namespace

void Elimination::link(const Table &table, int change) {
  for (unsigned variable : table.variables) {
    if (isEliminated[variable])
      continue;
    auto &counts = neighbours[variable];
    queue.erase({counts.size(), variable});
    for (unsigned other : table.variables)
      if (other != variable && (counts[other] += change) == 0)
        counts.erase(other);
    queue.insert({counts.size(), variable});
  }
}

bool Elimination::tryToJoin(Part &part, const Table &table,
                            unsigned variable) const {
  SmallVector<unsigned, 4> others = part.others;
  for (unsigned other : table.variables)
    if (other != variable && !llvm::is_contained(others, other))
      others.push_back(other);
  double size = numChoices[variable];
  for (unsigned other : others)
    size *= numChoices[other];
  if (!part.tables.empty() && others != part.others && size > maxTableSize)
    return false;
  part.tables.push_back(&table);
  part.others = std::move(others);
  return true;
}

void Elimination::eliminate(unsigned variable) {
  // A table belongs to the first of its variables to go.
  llvm::erase_if(buckets[variable], [&](const Table *table) {
    return llvm::any_of(table->variables,
                        [&](unsigned other) { return isEliminated[other]; });
  });
  isEliminated[variable] = true;

  SmallVector<Part, 1> parts;
  for (const Table *table : buckets[variable]) {
    link(*table, -1);
    auto join = [&](Part &part) { return tryToJoin(part, *table, variable); };
    if (llvm::none_of(parts, join))
      join(parts.emplace_back());
  }
  isExact &= parts.size() <= 1;

  for (const Part &part : parts) {
    Table &best = derived.emplace_back(Table{part.others, {}});
    do
      best.costs.push_back(
          chooseBest(variable, part.tables, numChoices, solution));
    while (advance(part.others, numChoices, solution));
    add(best);
  }
}

Solution Elimination::solve() {
  std::vector<unsigned> order;
  while (!queue.empty()) {
    order.push_back(queue.extract(queue.begin()).value().second);
    eliminate(order.back());
  }
  for (unsigned variable : llvm::reverse(order))
    chooseBest(variable, buckets[variable], numChoices, solution);
  return solution;
}

/// Lets each variable in turn take its best choice given the others'.
static void improve(ArrayRef<Table> tables, ArrayRef<unsigned> numChoices,
                    Solution &solution) {
  constexpr unsigned kMaxSweeps = 8;
  std::vector<Tables> tablesOf(numChoices.size());
  for (const Table &table : tables)
    for (unsigned variable : table.variables)
      tablesOf[variable].push_back(&table);
  Solution before;
  for (unsigned sweep = 0; sweep < kMaxSweeps && before != solution; ++sweep) {
    before = solution;
    for (unsigned variable = 0; variable < numChoices.size(); ++variable)
      chooseBest(variable, tablesOf[variable], numChoices, solution);
  }
}

unsigned CostGraph::addVariable(ArrayRef<Cost> costs) {
  assert(!costs.empty() && "a variable needs a choice");
  unsigned variable = numChoices.size();
  numChoices.push_back(costs.size());
  tables.push_back({{variable}, costs.vec()});
  return variable;
}

void CostGraph::addEdge(unsigned left, unsigned right,
                        function_ref<Cost(unsigned, unsigned)> getCost) {
  // A variable with one choice is nobody's neighbour.
  Table &table = tables.emplace_back();
  if (numChoices[left] > 1)
    table.variables.push_back(left);
  if (numChoices[right] > 1 && left != right)
    table.variables.push_back(right);
  for (unsigned i = 0; i < numChoices[left]; ++i)
    for (unsigned j = 0; j < numChoices[right]; ++j)
      if (left != right || i == j)
        table.costs.push_back(getCost(i, j));
}

Cost CostGraph::getCost(const Solution &solution) const {
  Cost cost = 0;
  for (const Table &table : tables)
    cost = addCosts(cost, lookUp(table, numChoices, solution));
  return cost;
}

Solution CostGraph::solve(size_t maxTableSize) const {
  Elimination elimination(numChoices, maxTableSize);
  for (const Table &table : tables)
    elimination.add(table);
  Solution solution = elimination.solve();
  if (!elimination.wasExact())
    improve(tables, numChoices, solution);
  return solution;
}

std::optional<Solution> CostGraph::solveExhaustively(uint64_t limit) const {
  uint64_t count = 1;
  for (unsigned choices : numChoices)
    if ((count *= choices) > limit)
      return std::nullopt;
  Solution solution(numChoices.size()), best = solution;
  Cost bestCost = getCost(best);
  while (advance(llvm::seq<unsigned>(numChoices.size()), numChoices, solution))
    if (Cost cost = getCost(solution); cost < bestCost)
      std::tie(best, bestCost) = std::tie(solution, cost);
  return best;
}
