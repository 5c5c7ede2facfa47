//===- Combine.cpp - Lowers reductions and scans --------------------------===//
//
// Two blocks are always combined with the earlier one first, so the threads
// that share a total agree on every bit of it.
//
//===----------------------------------------------------------------------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/IR/IRMapping.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Reduction.h"

using namespace mlir;
using namespace tile;

namespace {
/// One element of each tile.
using Tuple = SmallVector<Value, 2>;

/// A fragment of each tile.
struct Tiles : SmallVector<Fragment, 2> {
  Tuple get(Bits offset) const {
    return llvm::map_to_vector<2>(
        *this, [&](const Fragment &tile) { return tile.get(offset); });
  }
  void set(Bits offset, ArrayRef<Value> tuple) {
    for (auto [tile, element] : llvm::zip_equal(*this, tuple))
      tile.set(offset, element);
  }
};

class Combiner {
public:
  Combiner(Emitter &emitter, Block &body, const ThreadLayout &layout,
           unsigned dim, Tiles tiles, std::optional<Buffer> scratch)
      : emitter(emitter), body(body), layout(layout), dim(dim),
        scratch(std::move(scratch)), totals(std::move(tiles)) {}

  Tiles reduce(const CombinePlan &plan);
  Tiles scan(const CombinePlan &plan);

private:
  /// The totals of the blocks that `step` joins, in order.
  SmallVector<Tiles, 2> gatherBlocks(const CombineStep &step);
  Tiles shuffle(const CombineStep &step);
  SmallVector<Tiles, 2> exchange(const CombineStep &step);
  void joinBlocks(const CombineStep &step, ArrayRef<Tiles> blocks);

  Tuple combine(const Tuple &earlier, const Tuple &later);
  Tuple select(Int condition, const Tuple &ifTrue, const Tuple &ifFalse);

  Emitter &emitter;
  Block &body;
  const ThreadLayout &layout;
  unsigned dim;
  std::optional<Buffer> scratch;
  Tiles totals;
  /// The coordinate bits that vary within a block.
  Bits combined = 0;
};
} // namespace

Tuple Combiner::combine(const Tuple &earlier, const Tuple &later) {
  IRMapping mapping;
  mapping.map(body.getArguments(), llvm::concat<const Value>(earlier, later));
  for (Operation &op : body.without_terminator())
    emitter.builder.clone(op, mapping);
  return llvm::map_to_vector<2>(body.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

Tuple Combiner::select(Int condition, const Tuple &ifTrue,
                       const Tuple &ifFalse) {
  Tuple chosen;
  for (auto [left, right] : llvm::zip_equal(ifTrue, ifFalse))
    chosen.push_back(emitter.select(condition, left, right));
  return chosen;
}

Tiles Combiner::shuffle(const CombineStep &step) {
  Tiles received = totals;
  for (Fragment &tile : received) {
    SmallVector<Value> words = tile.getWords(step.totals);
    for (Value &word : words)
      word = emitter.shuffle(NVVM::ShflKind::bfly, word,
                             emitter.i32(step.threadBits));
    tile.setWords(step.totals, words);
  }
  return received;
}

SmallVector<Tiles, 2> Combiner::exchange(const CombineStep &step) {
  BitMatrix threads = layout.getThreads();
  BitMatrix distinct = getUnits(step.distinctThreadBits);
  BitMatrix toBytes = BitMatrix::identity(threads.size()).map([&](Bits unit) {
    return distinct.solve(unit).value_or(0) * kBankBytes;
  });
  // Calls `visit` on the words of each tile, with where `thread` keeps them.
  auto forEachWord = [&](Tiles &tiles, Int thread, Bits other, auto visit) {
    Value start = emitter.advance(scratch->base, thread.apply(toBytes));
    int64_t place = step.scratchOffset + toBytes.apply(other);
    for (Fragment &tile : tiles) {
      SmallVector<Value> words = tile.getWords(step.totals);
      for (Value &word : words) {
        visit(start, place, word);
        place += kBankBytes << distinct.size();
      }
      tile.setWords(step.totals, words);
    }
  };

  auto getAccess = [&](Value start, int64_t place, unsigned numWords) {
    return MemoryAccess{emitter.advance(start, emitter.i32(place)),
                        32 * numWords, emitter.i1(true), scratch->name};
  };

  Bits repeats = lowBits(threads.size()) & ~step.distinctThreadBits;
  emitter.emitIf(emitter.isActive(repeats), [&] {
    Tiles own = totals;
    forEachWord(own, emitter.getThread(), 0,
                [&](Value start, int64_t place, Value word) {
                  emitStore(emitter, getAccess(start, place, 1), word);
                });
  });
  emitter.barrier();

  SmallVector<Tiles, 2> blocks;
  llvm::DenseMap<int64_t, SmallVector<Value>> loaded;
  for (Bits block : getUnits(step.blockBits).enumerate()) {
    Bits owner = 0;
    for (auto [index, column] : llvm::enumerate(threads))
      owner |= column & block ? bit(index) : 0;
    forEachWord(blocks.emplace_back(totals),
                emitter.getThread() & ~step.threadBits, owner,
                [&](Value start, int64_t place, Value &word) {
                  int64_t within = place % (step.wordsPerLoad * kBankBytes);
                  SmallVector<Value> &words = loaded[place - within];
                  if (words.empty())
                    words = emitLoad(emitter, getAccess(start, place - within,
                                                        step.wordsPerLoad));
                  word = words[within / kBankBytes];
                });
  }
  return blocks;
}

SmallVector<Tiles, 2> Combiner::gatherBlocks(const CombineStep &step) {
  if (step.kind == CombineStep::Kind::Shared)
    return exchange(step);

  SmallVector<Tiles, 2> blocks(2, totals);
  if (step.kind == CombineStep::Kind::Registers) {
    for (auto [later, own] : llvm::zip_equal(blocks[1], totals))
      for (Bits offset : step.totals)
        later.copy(offset, own, offset | step.blockBits);
    return blocks;
  }

  Tiles received = shuffle(step);
  Int isEarlier = emitter.isActive(step.threadBits);
  for (Bits offset : step.totals) {
    Tuple own = totals.get(offset), other = received.get(offset);
    blocks[0].set(offset, select(isEarlier, own, other));
    blocks[1].set(offset, select(isEarlier, other, own));
  }
  return blocks;
}

void Combiner::joinBlocks(const CombineStep &step, ArrayRef<Tiles> blocks) {
  // A block holds only excess if its first element does.
  combined |= step.blockBits;
  Bits outer = layout.shape.getMask(dim) & ~combined;
  Elements starts(emitter, layout.shape,
                  layout.getThreads().map([&](Bits c) { return c & outer; }),
                  emitter.getThread());
  SmallVector<Bits> corners = getUnits(step.blockBits).enumerate();

  for (Bits offset : step.totals) {
    if (offset & step.blockBits)
      continue;
    Tuple total = blocks.front().get(offset);
    for (auto [corner, block] : llvm::drop_begin(llvm::zip(corners, blocks))) {
      Bits start = (offset & outer) | corner;
      if (layout.shape.contains(start))
        total = select(starts.isElement(start),
                       combine(total, block.get(offset)), total);
    }
    totals.set(offset, total);
  }
}

Tiles Combiner::reduce(const CombinePlan &plan) {
  for (const CombineStep &step : plan.steps)
    joinBlocks(step, gatherBlocks(step));

  Tiles results;
  for (const Fragment &tile : totals) {
    Fragment &result = results.emplace_back(emitter, tile.getElementType());
    for (Bits offset : layout.getLiveRegisters())
      if (!(offset & combined))
        result.copy(getReducedCoordinate(layout.shape, offset, dim), tile,
                    offset);
  }
  return results;
}

Tiles Combiner::scan(const CombinePlan &plan) {
  Tiles prefixes = totals;
  for (const CombineStep &step : plan.steps) {
    SmallVector<Tiles, 2> blocks = gatherBlocks(step);
    Int isEarlier = emitter.isActive(step.threadBits);
    for (Bits offset : layout.getLiveRegisters()) {
      if (!step.threadBits && !(offset & step.blockBits))
        continue;
      Tuple prefix = prefixes.get(offset);
      Tuple longer = combine(
          blocks.front().get(offset & ~combined & ~step.blockBits), prefix);
      prefixes.set(offset, step.threadBits ? select(isEarlier, prefix, longer)
                                           : longer);
    }
    joinBlocks(step, blocks);
  }
  return prefixes;
}

/// Whether each tile among `types` has the registers of `layout`.
static bool allSuit(TypeRange types, const ThreadLayout &layout) {
  return llvm::all_of(types, [&](Type type) {
    return !isa<ShapedType>(type) ||
           haveSameRegisters(getThreadLayout(type), layout);
  });
}

template <typename Op>
static Lowered lowerCombine(Op op, Operands<Op> operands, Emitter &emitter,
                            const KernelLowering &kernel) {
  constexpr bool kReduces = std::is_same_v<Op, ReduceOp>;
  TypeRange types = op.getSources().getTypes();
  ThreadLayout layout = getThreadLayout(types.front());
  unsigned dim = op.getDim();
  if (!isSeparable(layout, dim) || !allSuit(types, layout) ||
      !allSuit(op.getResultTypes(),
               kReduces ? getReducedLayout(layout, dim) : layout))
    return reportUnprepared(op, "its layouts do not suit each other",
                            "tile-expand-conversions");

  Tiles tiles;
  SmallVector<unsigned> bits;
  for (auto [type, values] : llvm::zip_equal(types, operands.getSources())) {
    tiles.push_back(Fragment::unpack(emitter, type, values));
    bits.push_back(getStorageBits(tiles.back().getElementType()));
  }
  CombinePlan plan = (kReduces ? planReduce : planScan)(layout, dim, bits);
  std::optional<Buffer> scratch;
  if (plan.scratchBytes) {
    scratch = kernel.getScratch(op, operands.getScratch(), plan.scratchBytes);
    if (!scratch)
      return failure();
  } else if (op.getScratch()) {
    // Other passes count on the barrier of an op with scratch.
    emitter.barrier();
  }

  Combiner combiner(emitter, op.getCombiner().front(), layout, dim,
                    std::move(tiles), std::move(scratch));
  Tiles results = kReduces ? combiner.reduce(plan) : combiner.scan(plan);
  SmallVector<Value> values;
  for (auto [tile, type] : llvm::zip_equal(results, op.getResultTypes()))
    values.append(isa<ShapedType>(type) ? tile.pack(type)
                                        : SmallVector<Value>{tile.get(0)});
  return values;
}

void tile::populateCombinePatterns(LoweringPatterns &patterns) {
  patterns.add(lowerCombine<ReduceOp>);
  patterns.add(lowerCombine<ScanOp>);
}
