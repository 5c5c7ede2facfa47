//===- SharedSpecs.cpp - The matrix of each kind of shared layout ---------===//

#include "SpecRules.h"
#include "tile/Layout/CuteConversion.h"
#include "tile/Layout/CuteText.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;
using namespace tile::detail;

/// The unit vectors of `dim`, from the lowest up.
static BitMatrix getUnits(const TileShape &shape, unsigned dim) {
  return BitMatrix::identity(shape.getNumBits())
      .slice(shape.getShift(dim), shape.getNumBits(dim));
}

static SharedLayout buildSwizzled(const SwizzledSpec &spec,
                                  const TileShape &shape) {
  if (shape.getRank() < 2)
    return SharedLayout::getDense(shape, spec.order);
  unsigned column = spec.order[0], row = spec.order[1];
  BitMatrix columns = getUnits(shape, column), rows = getUnits(shape, row);

  // Row bit `firstRow + i` flips column bit `firstColumn + i`, where both
  // exist.
  unsigned firstColumn = llvm::Log2_64(spec.vec);
  unsigned firstRow = llvm::Log2_64(spec.perPhase);
  unsigned numFlips =
      std::min({llvm::Log2_64(spec.maxPhase), columns.slice(firstColumn).size(),
                rows.slice(firstRow).size()});
  if (numFlips == 0)
    return SharedLayout::getDense(shape, spec.order);
  for (unsigned i = 0; i < numFlips; ++i)
    rows[firstRow + i] ^= columns[firstColumn + i];

  // A piece is as wide as divides the extent, but holds the whole swizzle.
  unsigned width = std::max<unsigned>(
      firstColumn + numFlips, llvm::countr_zero(uint64_t(shape[column])));
  Dims order = spec.order;
  std::swap(order[0], order[1]);
  return SharedLayout::getRepeated(
      shape, columns.slice(0, width).concat(rows.slice(0, firstRow + numFlips)),
      order);
}

/// A TMA box has at most 256 elements along each dimension.
constexpr unsigned kBoxBits = 8;

/// The bits of the largest box along `dims`.
static BitMatrix getBoxUnits(const TileShape &shape, ArrayRef<int64_t> dims) {
  BitMatrix units;
  for (int64_t dim : dims)
    units = units.concat(getUnits(shape, dim).slice(0, kBoxBits));
  return units;
}

/// XORs bits 7 and up of the byte address into bits 4 and up.
static void applyTmaSwizzle(const NvmmaSpec &spec, BitMatrix &offsets) {
  unsigned chunk = llvm::Log2_64(128 / spec.elementBitWidth);
  unsigned line = chunk + 3;
  for (unsigned i = 0; (32 << i) <= spec.swizzlingByteWidth; ++i)
    if (line + i < offsets.size())
      offsets[line + i] ^= offsets[chunk + i];
}

static SharedLayout buildNvmma(const NvmmaSpec &spec, const TileShape &shape) {
  Dims rowMajor = getRowMajorOrder(shape.getRank());
  Dims boxOrder(llvm::reverse(rowMajor));
  if (spec.swizzlingByteWidth == 0) {
    if (shape.hasExcess())
      return SharedLayout::getDense(shape, rowMajor);
    return SharedLayout::getRepeated(shape, getBoxUnits(shape, rowMajor),
                                     boxOrder);
  }

  int64_t column = spec.transposed ? 0 : shape.getRank() - 1;
  unsigned spanBits =
      llvm::Log2_64(8 * spec.swizzlingByteWidth / spec.elementBitWidth);
  BitMatrix columns = getUnits(shape, column).slice(0, spanBits);
  Dims order = rowMajor;
  llvm::erase(order, column);
  BitMatrix rows = getBoxUnits(shape, order);
  order.push_back(column);

  if (shape.hasExcess()) {
    // A piece is one period of 8 lines. All rows come before further columns.
    BitMatrix period = columns.concat(rows).slice(0, spanBits + 3);
    applyTmaSwizzle(spec, period);
    return SharedLayout::getRepeated(shape, period, order);
  }
  if (spec.transposed && shape.getRank() > 2) {
    // Triton takes as many rows as the last dimension has, but from the top.
    unsigned rest = rows.size() - getBoxUnits(shape, rowMajor[0]).size();
    rows = rows.slice(rest).concat(rows.slice(0, rest));
  }
  BitMatrix box = columns.concat(rows);
  applyTmaSwizzle(spec, box);
  return SharedLayout::getRepeated(shape, box, boxOrder);
}

static Expected<SharedLayout> buildPieces(const Bases &offsets,
                                          const Dims &order,
                                          ArrayRef<Padding> padding,
                                          const TileShape &shape) {
  Dims piece = getSpannedExtents(offsets, shape.getRank());
  for (auto [dim, extent] : llvm::enumerate(piece))
    if (llvm::Log2_64(extent) > shape.getNumBits(dim))
      return makeError("expected offset bases within the {0} buffer, got bases "
                       "that span {1}; drop those outside it",
                       shape.str(), TileShape(piece).str());
  return SharedLayout::getRepeated(shape, pack(offsets, shape), order, padding);
}

Expected<SharedLayout> detail::buildSharedLayout(const LayoutSpec &spec,
                                                 const TileShape &shape) {
  if (const auto *swizzled = spec.getIf<SwizzledSpec>())
    return buildSwizzled(*swizzled, shape);
  if (const auto *nvmma = spec.getIf<NvmmaSpec>())
    return buildNvmma(*nvmma, shape);
  if (const auto *linear = spec.getIf<SharedLinearSpec>())
    return buildPieces(linear->offsets, linear->order, {}, shape);
  if (const auto *padded = spec.getIf<PaddedSpec>()) {
    if (!padded->shape.empty() && shape.getExtents() != ArrayRef(padded->shape))
      return makeError("expected shape = {0} as in the buffer's type, got {1}; "
                       "change it or leave it out",
                       toString(shape.getExtents()), toString(padded->shape));
    return buildPieces(padded->offsets, padded->order, padded->padding, shape);
  }
  return toSharedLayout(
      llvm::cantFail(parseCuteLayout(std::get<CuteSpec>(spec).text)), shape);
}
