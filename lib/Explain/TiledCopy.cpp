//===- TiledCopy.cpp - CuTe's tiled copies --------------------------------===//

#include "tile/Explain/TiledCopy.h"

#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteChecks.h"
#include "tile/Layout/CuteConversion.h"

using namespace tile;

/// The most (thread, value) pairs of a copy, over its tile or over a buffer.
constexpr int64_t kMaxCopiedValues = 1 << 20;

static CuteLayout pair(const CuteLayout &first, const CuteLayout &second) {
  return CuteLayout::getTuple({first, second});
}

std::array<int64_t, 2> TiledValues::getCoordinate(int64_t thread,
                                                  int64_t value) const {
  int64_t index = layout[0].apply(thread) + layout[1].apply(value);
  return {index % tile[0], index / tile[0]};
}

static Error checkNumbering(const CuteLayout &layout, StringRef noun,
                            unsigned maxRank) {
  if (layout.getRank() > maxRank)
    return makeError("expected a {0} layout of at most {1} modes, got {2}",
                     noun, maxRank, layout.str());
  if (getRightInverse(layout).getSize() != layout.getSize())
    return makeError("expected the {0} layout {1} to give each number from 0 "
                     "to {2} once",
                     noun, layout.str(), layout.getSize() - 1);
  return Error::success();
}

static Expected<TiledValues> getChecked(ArrayRef<int64_t> tile,
                                        const CuteLayout &layout) {
  if (layout[0].getSize() > kMaxThreadsPerBlock ||
      layout.getSize() > kMaxCopiedValues)
    return makeError("expected at most {0} threads and {1} values in all, got "
                     "{2} threads with {3} each",
                     kMaxThreadsPerBlock, kMaxCopiedValues, layout[0].getSize(),
                     layout[1].getSize());
  return TiledValues{TileShape(tile), layout};
}

Expected<TiledValues> tile::tileValues(const CuteLayout &threads,
                                       const CuteLayout &values) {
  if (Error error = checkNumbering(threads, "thread", 2))
    return error;
  if (Error error = checkNumbering(values, "value", 2))
    return error;
  Expected<CuteLayout> owners = multiplyRaked(threads, values);
  if (!owners)
    return owners.takeError();
  CuteLayout modes = pair({threads.getSize(), 1}, {values.getSize(), 1});
  Expected<CuteLayout> layout =
      compose(getRightInverse(*owners), modes.getColumnMajor());
  if (!layout)
    return layout.takeError();
  int64_t rows = (*owners)[0].getSize();
  return getChecked({rows, owners->getSize() / rows}, *layout);
}

Expected<TiledValues> tile::tileMma(const MmaAtom &atom, MmaOperand operand,
                                    const CuteLayout &warps,
                                    ArrayRef<int64_t> tile) {
  Expected<CuteLayout> fragment = atom.getLayout(operand);
  if (!fragment)
    return fragment.takeError();
  // CuTe prints a tiled mma's threads, with the lanes as a first mode.
  if (int64_t lanes = (*fragment)[0].getSize();
      warps.getRank() == 4 && warps[0].getSize() == lanes) {
    if (Error error = checkNumbering(warps, "thread", 4))
      return error;
    CuteLayout numbers =
        CuteLayout::getTuple({warps[1], warps[2], warps[3]})
            .mapLeaves([&](CuteLeaf leaf) {
              return CuteLayout(leaf.size, leaf.stride / lanes);
            });
    return tileMma(atom, operand, numbers, tile);
  }
  if (Error error = checkNumbering(warps, "warp", 3))
    return error;
  if (!tile.empty() && tile.size() != 3)
    return makeError("expected the mma's tile as MxNxK, got {0} extents",
                     tile.size());

  std::array<int64_t, 3> counts, spans, extents, strides = {};
  for (unsigned dim = 0; dim < 3; ++dim) {
    counts[dim] = dim < warps.getRank() ? warps[dim].getSize() : 1;
    spans[dim] = multiplyOrSaturate(atom.extents[dim], counts[dim]);
    extents[dim] = tile.empty() ? spans[dim] : tile[dim];
    if (extents[dim] == 0 || extents[dim] % spans[dim] != 0)
      return makeError("expected the mma's tile to be a multiple of {0} along "
                       "{1}, which its warps cover, got {2}",
                       spans[dim], "MNK"[dim], extents[dim]);
  }
  auto [row, column] = MmaAtom::getDims(operand);
  if (Error error = TileShape::verify({extents[row], extents[column]}))
    return error;
  strides[row] = 1;
  strides[column] = extents[row];

  auto along = [&](unsigned dim, int64_t size, int64_t step) {
    return CuteLayout(size, size == 1 ? 0 : step * strides[dim]);
  };
  auto getRest = [&](unsigned dim) {
    return along(dim, extents[dim] / spans[dim], spans[dim]);
  };
  std::vector<CuteLayout> starts;
  for (unsigned dim = 0; dim < 3; ++dim)
    starts.push_back(along(dim, counts[dim], atom.extents[dim]));
  Expected<CuteLayout> byWarp =
      compose(CuteLayout::getTuple(starts), getRightInverse(warps));
  if (!byWarp)
    return byWarp.takeError();
  CuteLayout placed =
      llvm::cantFail(compose(pair(along(row, atom.extents[row], 1),
                                  along(column, atom.extents[column], 1)),
                             *fragment));
  return getChecked({extents[row], extents[column]},
                    pair(coalesce(pair(placed[0], *byWarp)),
                         pair(placed[1], pair(getRest(row), getRest(column)))));
}

static Error checkRepeats(const TileShape &tile, const TileShape &shape) {
  if (shape.getRank() == 2 && shape[0] % tile[0] == 0 &&
      shape[1] % tile[1] == 0)
    return Error::success();
  return makeError("expected a shape that is a multiple of the {0} elements "
                   "that the threads cover, got {1}",
                   tile.str(), shape.str());
}

Expected<ThreadLayout> tile::repeatThreads(const TiledValues &values,
                                           const TileShape &shape,
                                           unsigned warpSize) {
  const TileShape &tile = values.tile;
  if (Error error = checkRepeats(tile, shape))
    return error;
  Expected<ThreadLayout> once =
      toThreadLayout(SwizzledLayout{values.layout}, tile, warpSize);
  if (!once)
    return once;
  auto repack = [&](Bits column) { return shape.pack(tile.unpack(column)); };
  ThreadLayout layout = {shape, once->registers.map(repack),
                         once->lanes.map(repack), once->warps.map(repack)};
  for (unsigned dim : {0, 1})
    for (int64_t start = tile[dim]; start < shape[dim]; start *= 2)
      layout.registers.append(shape.pack(dim, start));
  return layout;
}

Expected<TiledCopy> TiledCopy::get(CopyAtom atom, TiledValues reference) {
  const CuteLayout &own = atom.getReference();
  int64_t numLanes = own[0].getSize(), numValues = own[1].getSize();
  if (reference.getNumThreads() % numLanes != 0)
    return makeError("expected a multiple of {0} threads for {1}, got {2}",
                     numLanes, atom.name, reference.getNumThreads());
  if (reference.getNumValues() % numValues != 0)
    return makeError("{0} moves {1} values a thread, but a thread has {2} of "
                     "the {3} tile; take a larger tile or a narrower atom",
                     atom.name, numValues, reference.getNumValues(),
                     reference.tile.str());

  // ((lane, value), (further lanes, further values))
  Expected<CuteLayout> split =
      divide(reference.layout, CuteTiler::getBox({numLanes, numValues}),
             CuteGrouping::Zipped);
  if (!split)
    return split.takeError();
  TiledCopy copy = {atom, reference, getRightInverse(own)};
  bool bySource = atom.isSpecifiedBySource();
  copy.toReference = llvm::cantFail(
      compose(copy.inverse, bySource ? atom.destination : atom.source));
  Expected<CuteLayout> other = compose((*split)[0], copy.toReference);
  if (!other)
    return other.takeError();

  auto repeat = [&](const CuteLayout &once) {
    const CuteLayout &rest = (*split)[1];
    return TiledValues{reference.tile,
                       pair(coalesce(pair(once[0], rest[0])),
                            pair(coalesce(once[1]), coalesce(rest[1])))};
  };
  copy.source = repeat(bySource ? (*split)[0] : *other);
  copy.destination = repeat(bySource ? *other : (*split)[0]);
  return copy;
}

namespace {

/// A buffer whose layout covers it.
class Buffer {
public:
  Buffer(SwizzledLayout layout, unsigned elementBits)
      : layout(std::move(layout)), elementBits(elementBits) {}

  /// The address of the values that `thread` moves in one instruction, from
  /// `first` on, when the tile starts at `origin`.
  Expected<CopyAddress> getAddress(const TiledValues &side, int64_t thread,
                                   int64_t first,
                                   std::array<int64_t, 2> origin) const;

private:
  SwizzledLayout layout;
  unsigned elementBits;
};

} // namespace

Expected<CopyAddress> Buffer::getAddress(const TiledValues &side,
                                         int64_t thread, int64_t first,
                                         std::array<int64_t, 2> origin) const {
  int64_t length = side.layout[1][0].getSize(), start = 0;
  CopyAddress address;
  for (int64_t value = 0; value < length; ++value) {
    auto [row, column] = side.getCoordinate(thread, first + value);
    row += origin[0];
    column += origin[1];
    int64_t offset = layout.apply(row + layout.layout[0].getSize() * column);
    if (value == 0) {
      start = offset;
      address = {{row, column}, offset * elementBits / 8};
    }
    int64_t wanted = start - llvm::mod(start, length) + value;
    if (offset != wanted || offset < 0)
      return makeError(
          "an instruction moves {0} aligned bytes that lie side by side, but "
          "value {1} of thread {2}, element ({3}, {4}), is at offset {5} where "
          "{6} is needed; change the buffer's order, pitch or swizzle, or take "
          "a transposing or narrower atom",
          length * elementBits / 8, first + value, thread, row, column, offset,
          std::max<int64_t>(wanted, 0));
  }
  return address;
}

Expected<std::vector<std::vector<CopyAddress>>>
tile::getCopyAddresses(const TiledValues &side, SwizzledLayout buffer,
                       const TileShape &shape, unsigned elementBits) {
  const TileShape &tile = side.tile;
  if (Error error = checkRepeats(tile, shape))
    return error;
  int64_t numRepeats = shape.getNumElements() / tile.getNumElements();
  if (numRepeats * side.layout.getSize() > kMaxCopiedValues)
    return makeError("expected a copy of at most {0} values; take a smaller "
                     "shape than {1}",
                     kMaxCopiedValues, shape.str());
  if (Error error = tileToShape(buffer.layout, shape.getExtents())
                        .moveInto(buffer.layout))
    return error;

  Buffer tiled(buffer, elementBits);
  std::vector<std::vector<CopyAddress>> addresses(side.getNumThreads());
  int64_t length = side.layout[1][0].getSize();
  for (auto [thread, list] : llvm::enumerate(addresses))
    for (int64_t column = 0; column < shape[1]; column += tile[1])
      for (int64_t row = 0; row < shape[0]; row += tile[0])
        for (int64_t first = 0; first < side.getNumValues(); first += length)
          if (Error error =
                  tiled.getAddress(side, int64_t(thread), first, {row, column})
                      .moveInto(list.emplace_back()))
            return error;
  return addresses;
}
