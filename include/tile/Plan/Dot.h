//===- Dot.h - Matrix products on threads -----------------------*- C++ -*-===//
//
// A dot follows its accumulator. Whatever that layout is called, a thread needs
// the rows of A and the columns of B that its elements lie in. mma.sync serves
// any accumulator whose lanes 0 and 1 run along N and lanes 2 to 4 along M,
// since it does not matter which rows and columns those are.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_DOT_H
#define TILE_PLAN_DOT_H

#include "tile/Layout/ThreadLayout.h"
#include "tile/Plan/Cost.h"

namespace tile {

/// The operand types of mma.sync, each with a K of 32 bytes. Each operand of
/// `I8` has its own sign, and each of `FP8` its own format.
enum class MmaInput { F16, BF16, TF32, I8, FP8 };

unsigned getBitWidth(MmaInput input);

struct DotPlan {
  /// Empty if the dot is plain multiplies and adds.
  std::optional<MmaInput> mma;
  /// Why mma.sync was refused although the types allow it.
  std::string refusal;

  /// The layouts that the operands must have, register order apart.
  ThreadLayout a;
  ThreadLayout b;

  /// What the bits of a register's index and of the lane add to the index along
  /// K, in both operands. A register of mma.sync holds the first few, and an
  /// instruction takes one more. A zero column marks terms that must be zeroed.
  BitMatrix kRegisters;
  BitMatrix kLanes;

  /// The accumulator registers of one instruction are `first ^ vector(i)`.
  BitMatrix vector;
  SmallVector<Bits> firsts;

  /// For one thread.
  int64_t numInstructions = 0;

  Cost getCost() const { return mma ? 2 * numInstructions : numInstructions; }
};

/// Plans a dot with `k` terms for each element of `accumulator`. `input` is
/// empty for types that mma.sync lacks. The plan keeps the present layout of
/// `a` or else of `b`, if given, where its order of K can serve.
DotPlan planDot(const ThreadLayout &accumulator, int64_t k,
                std::optional<MmaInput> input, const ThreadLayout *a = nullptr,
                const ThreadLayout *b = nullptr);

/// The dimension of K in operand `index` of a dot on tiles of `shape`'s rank.
unsigned getKDim(const TileShape &shape, unsigned index);

/// The coordinate in operand `index` (0 is A, 1 is B) of term `k` of the
/// accumulator's element at `coordinate`.
Bits getOperandCoordinate(const TileShape &accumulator, Bits coordinate,
                          const TileShape &operand, unsigned index, int64_t k);

/// Whether each thread holds the same elements in both layouts, at the same
/// register offsets.
bool haveSameRegisters(const ThreadLayout &left, const ThreadLayout &right);

} // namespace tile

#endif // TILE_PLAN_DOT_H
