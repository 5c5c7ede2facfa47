//===- Layouts.cpp - Random layouts of every kind -------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

/// More would only slow the compiler down.
constexpr uint64_t kMostRegisters = 32;
constexpr int kNumAttempts = 20;

const Layout *KernelWriter::addLayout(const LayoutSpec &spec) {
  for (const Layout &layout : layouts)
    if (layout.spec == spec)
      return &layout;
  return &layouts.emplace_back(
      Layout{substitute("#layout$", {int64_t(layouts.size())}), spec});
}

/// Powers of two whose product is 2^`numBits`.
Dims KernelWriter::spreadBits(size_t rank, unsigned numBits) {
  Dims counts(rank, 1);
  int64_t favourite = chance(70) ? rank - 1 : between(0, rank - 1);
  for (; numBits > 0; --numBits)
    counts[chance(25) ? favourite : between(0, rank - 1)] *= 2;
  return counts;
}

BlockedSpec KernelWriter::pickBlocked(ArrayRef<int64_t> shape) {
  size_t rank = shape.size();
  BlockedSpec spec;
  spec.order = chance(60) ? getRowMajorOrder(rank) : pickOrder(rank);
  spec.sizePerThread = spreadBits(rank, pick({0, 0, 1, 2}));
  spec.sizePerThread[spec.order[0]] *= pick({1, 1, 2, 4, 8, 16});
  spec.threadsPerWarp = spreadBits(rank, llvm::Log2_64(warpSize));
  spec.warpsPerCTA = spreadBits(rank, llvm::Log2_64(numWarps));
  return spec;
}

MmaSpec KernelWriter::pickMma(size_t rank, bool allowsVersion3) {
  MmaSpec spec;
  spec.warpsPerCTA = spreadBits(rank, llvm::Log2_64(numWarps));
  spec.instrShape = rank == 2 ? Dims{16, 8} : Dims{1, 16, 8};
  if (rank == 2 && allowsVersion3 && chance(25)) {
    spec.versionMajor = 3;
    spec.instrShape = {16, pick({8, 16, 24, 32, 64}), 16};
  }
  return spec;
}

/// A basis of the coordinates of `shape`.
Bases KernelWriter::pickBases(ArrayRef<int64_t> extents) {
  TileShape shape(extents);
  Dims order = chance(70) ? pickOrder(shape.getNumBits())
                          : getRowMajorOrder(shape.getNumBits());
  BitMatrix columns;
  for (int64_t index : order)
    columns.append(bit(index));
  int64_t last = int64_t(order.size()) - 1;
  for (int count = last > 0 ? pick({0, 0, 1, 3, 8}) : 0; count > 0; --count) {
    int64_t to = between(0, last), from = between(0, last);
    if (to != from)
      columns[to] ^= columns[from];
  }
  return toBases(columns, shape);
}

LinearSpec KernelWriter::pickLinear(ArrayRef<int64_t> shape) {
  Bases all = pickBases(shape), left = all;
  auto take = [&](Bases &level, unsigned count) {
    for (; count > 0; --count) {
      if (!left.empty() && chance(90))
        level.push_back(left.pop_back_val());
      else if (!all.empty() && chance(30))
        level.push_back(all[between(0, all.size() - 1)]);
      else
        level.emplace_back(shape.size(), 0);
    }
  };
  LinearSpec spec;
  take(spec.warps, llvm::Log2_64(numWarps));
  take(spec.lanes, llvm::Log2_64(warpSize));
  take(spec.registers, chance(10));
  spec.registers.append(left);
  return spec;
}

LayoutSpec KernelWriter::pickThreadSpec(ArrayRef<int64_t> shape) {
  size_t rank = shape.size();
  bool suitsMma = warpSize == 32 && (rank == 2 || rank == 3);
  if (suitsMma && chance(15))
    return pickMma(rank, /*allowsVersion3=*/true);
  if (suitsMma && chance(15)) {
    int64_t operand = between(0, 1);
    return DotOperandSpec{operand, LayoutSpec(pickMma(rank, operand == 0)),
                          pick({1, 2, 4, 8})};
  }
  if (rank >= 2 && chance(4))
    return DotOperandSpec{between(0, 1), LayoutSpec(pickBlocked(shape))};
  if (rank < 4 && chance(10)) {
    Dims parent(shape);
    int64_t dim = between(0, rank);
    parent.insert(parent.begin() + dim, 2);
    return SliceSpec{dim, pickThreadSpec(parent)};
  }
  if (chance(25))
    return pickLinear(shape);
  return pickBlocked(shape);
}

bool KernelWriter::fits(const LayoutSpec &spec, ArrayRef<int64_t> shape) const {
  auto layout =
      llvm::expectedToOptional(toThreadLayout(spec, TileShape(shape)));
  return layout &&
         layout->countLiveRegisters() <= kMostRegisters * (isLarge ? 4 : 1);
}

const Layout *KernelWriter::pickLayout(ArrayRef<int64_t> shape) {
  if (shape.empty() || !wants("layouts", layoutChance))
    return nullptr;
  for (int attempt = 0; attempt < kNumAttempts; ++attempt)
    if (LayoutSpec spec = pickThreadSpec(shape); fits(spec, shape))
      return addLayout(spec);
  return nullptr;
}

/// A layout that differs from that of `type` only within threads or warps.
/// Two layouts drawn apart almost always need shared memory between them.
const Layout *KernelWriter::pickNeighbour(const Type &type) {
  TileShape shape(type.shape);
  ThreadLayout layout = cantFail(toThreadLayout(type.layout->spec, shape));
  for (int count = between(0, 3); count > 0; --count) {
    Bits columns[2];
    BitMatrix *levels[2];
    int64_t indices[2];
    for (int i : {0, 1}) {
      levels[i] = !layout.registers.empty() && chance(60) ? &layout.registers
                                                          : &layout.lanes;
      indices[i] = between(0, levels[i]->size() - 1);
      columns[i] = (*levels[i])[indices[i]];
    }
    if (columns[0] != columns[1] && chance(30))
      (*levels[0])[indices[0]] ^= columns[1];
    else
      std::swap((*levels[0])[indices[0]], (*levels[1])[indices[1]]);
  }
  LayoutSpec spec = toSpec(layout);
  return fits(spec, type.shape) ? addLayout(spec) : type.layout;
}

LayoutSpec KernelWriter::pickSharedSpec(const Type &type) {
  int64_t rank = type.shape.size();
  Dims order = chance(60) ? getRowMajorOrder(rank) : pickOrder(rank);
  Dims piece = type.shape;
  for (int64_t &extent : piece)
    extent = int64_t(1) << between(llvm::Log2_64(extent) / 2,
                                   llvm::Log2_64_Ceil(extent));
  switch (between(0, 5)) {
  case 0:
    return NvmmaSpec{pick({0, 32, 64, 128}), chance(25),
                     type.element.getStorageBits(), rank};
  case 1:
    return SharedLinearSpec{pickBases(piece), order};
  case 2: {
    int64_t interval = pick({16, 32, 64, 256});
    PaddedSpec spec{{{interval, pick({1, 2, 3, 4, 8})}}, {}, order};
    if (chance(20))
      spec.padding.push_back({interval * 4, 8});
    if (chance(20))
      spec.offsets = pickBases(piece);
    return spec;
  }
  case 3:
    if (rank == 2)
      return CuteSpec{
          substitute("Sw<$,$,3> o ($):($)",
                     {between(0, 3), between(0, 4), piece,
                      order[0] == 1 ? Dims{piece[1], 1} : Dims{1, piece[0]}})};
    [[fallthrough]];
  default:
    return SwizzledSpec{pick({1, 2, 4, 8, 16}), pick({1, 1, 2, 4}),
                        pick({1, 2, 4, 8, 8}), order};
  }
}

const Layout *KernelWriter::pickSharedLayout(const Type &type) {
  if (!wants("shared-layouts", layoutChance))
    return nullptr;
  for (int attempt = 0; attempt < kNumAttempts; ++attempt) {
    LayoutSpec spec = pickSharedSpec(type);
    if (!errorToBool(toSharedLayout(spec, TileShape(type.shape)).takeError()))
      return addLayout(spec);
  }
  return nullptr;
}
