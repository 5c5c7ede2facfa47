//===- Arrays.cpp - Random scalars, arrays and global accesses ------------===//

#include "KernelWriter.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::fuzz;

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

std::string KernelWriter::getLiteral(ElementType element, Range range) {
  if (element.bitWidth == 1)
    return pick({"0", "1"});
  if (element.bitWidth == 2)
    return std::to_string(between(-2, 1));
  if (element.name == "f8E8M0FNU")
    return pick({"1.0", "2.0"});
  if (range != Range::Any || isNarrowFloat(element) || chance(40))
    return std::to_string(between(-3, 3)) + (element.isFloat() ? ".0" : "");
  if (element.isFloat())
    return pick({"-0.0", "0.5", "-0.3", "1.0e-7", "100.25", "-60000.0"});
  if (chance(50))
    return std::to_string(between(0, element.bitWidth));
  return std::to_string(
      pick({llvm::minIntN(element.bitWidth), llvm::maxIntN(element.bitWidth),
            llvm::SignExtend64(engine(), element.bitWidth)}));
}

std::string KernelWriter::getScalar(ElementType element, Range range) {
  if (!wants("scalars", 60))
    return define("arith.constant $ : $",
                  {getLiteral(element, range), element.name});
  if (range == Range::Any && wants("arith", 20))
    return cast(transform({getScalar(element, range), {{}, element}}), element)
        .name;
  if (chance(50))
    return addArgument(element.name, {getLiteral(element, range)});
  Type type{{1}, element};
  const Array &array = getArray(type, {false, range}, /*mayBeWritten=*/false);
  GlobalWindow window = getWindow(array, type.shape);
  return define("memref.load $ : $", {window.operand, window.type});
}

std::string KernelWriter::getConstant(int64_t index) {
  return define("arith.constant $ : index", {index});
}

std::string KernelWriter::getIndex(int64_t index) {
  return chance(70) ? getConstant(index)
                    : addArgument("index", {std::to_string(index)});
}

std::string KernelWriter::getIndexBelow(int64_t count) {
  if (counters.empty() || chance(30))
    return addArgument("index", {std::to_string(between(0, count - 1))});
  return define("arith.$ $, $ : index",
                {pick({"remui", "remsi"}),
                 counters[pickRecent(counters.size())], getConstant(count)});
}

std::string KernelWriter::getCondition() {
  if (chance(20))
    return getScalar(getElement("i1"), Range::Any);
  return define(
      "arith.cmpi $, $, $ : index",
      {pick({"ne", "ne", "eq", "ule"}), getIndexBelow(3), getConstant(1)});
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

Dims KernelWriter::pickSizes(ArrayRef<int64_t> shape, bool isWritable) {
  Dims sizes;
  if (isWritable && numBlocks > 1)
    sizes.push_back(numBlocks);
  else if (chance(15))
    sizes.push_back(between(1, 3));
  for (int64_t extent : shape) {
    if (wants("ragged", raggedChance))
      sizes.push_back(chance(3) ? 0
                                : between((extent + 1) / 2, extent * 3 / 2));
    else
      sizes.push_back(chance(70) ? extent : 2 * extent);
  }
  return sizes;
}

static std::string getMemrefType(const Dims &sizes, bool hasStaticSizes,
                                 ElementType element, const Names &strides,
                                 bool hasOffset) {
  std::string type = "memref<";
  for (int64_t size : sizes)
    type += (hasStaticSizes ? std::to_string(size) : "?") + "x";
  type += element.name;
  if (!strides.empty())
    type += substitute(", strided<[$]$>",
                       {strides, hasOffset ? ", offset: ?" : ""});
  return type + ">";
}

const Array &KernelWriter::addArray(const Type &type, ArrayNeeds needs,
                                    bool isExclusive) {
  Array array{"",
              type.element,
              needs,
              type.shape.size(),
              pickSizes(type.shape, needs.isWritable),
              chance(30)};
  array.isExclusive = isExclusive;
  int64_t rank = array.sizes.size(), numLeading = rank - array.tileRank;
  int64_t inner = needs.fastDim          ? numLeading + *needs.fastDim
                  : wants("strides", 25) ? between(0, rank - 1)
                                         : rank - 1;
  bool isAligned = needs.fastDim || !wants("strides", 50);
  int64_t chunk = getChunk(type.element);
  int64_t unit = isAligned ? chunk : pick({1, 1, 2, 4});

  FuzzArgument argument{"", array.sizes, {}, needs.range != Range::Any};
  argument.placement.offset = unit * pick({0, 0, 1, 3});
  // Only a memref with an offset can start inside a byte.
  bool needsOffset =
      argument.placement.offset * type.element.getStorageBits() % 8 != 0;
  bool mayBeDense = !needsOffset && inner == rank - 1 &&
                    array.sizes[inner] % unit == 0 &&
                    countElements(array.sizes) != 0;
  if (!mayBeDense || chance(50)) {
    array.strides.assign(rank, "?");
    if (!isAligned && chance(20)) {
      array.strides[inner] = pick({"?", "2", "-1"});
    } else {
      array.strides[inner] = "1";
      if (rank > 1)
        argument.placement.pitch =
            llvm::alignTo(std::max<int64_t>(array.sizes[inner], 1), unit) +
            unit * between(0, 2);
    }
  }
  bool isPromised = needs.fastDim || (isAligned && chance(50));
  if (isPromised && inner >= numLeading)
    array.traits.fastDim = inner - numLeading;
  array.type = getMemrefType(array.sizes, array.hasStaticSizes, type.element,
                             array.strides, chance(50) || needsOffset);
  array.name = addArgument(
      array.type + (isPromised ? " {tile.align = 16}" : ""), argument);
  return arrays.emplace_back(std::move(array));
}

const Array &KernelWriter::getArray(const Type &type, ArrayNeeds needs,
                                    bool mayBeWritten) {
  for (const Array &array : llvm::reverse(arrays)) {
    const ArrayNeeds &traits = array.traits;
    if (!array.isExclusive && array.element.name == type.element.name &&
        array.tileRank == type.shape.size() && traits.range <= needs.range &&
        (traits.isWritable ? mayBeWritten : !needs.isWritable) &&
        (!needs.fastDim || traits.fastDim == needs.fastDim) &&
        // A second write may hide the first.
        chance(needs.isWritable ? 25 : 50) && acquire(array, needs.isWritable))
      return array;
  }
  return addArray(type, needs);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// The index along `dim` of `array` of a window that has `extent` there. With a
/// forced `via` it is aligned, or else hidden from the compiler.
std::string KernelWriter::getStart(const Array &array, size_t dim,
                                   int64_t extent, StringRef via) {
  bool isFast = array.strides.empty() ? dim + 1 == array.sizes.size()
                                      : array.strides[dim] == "1";
  bool isForced = isFast && !via.empty();
  int64_t chunk = getChunk(array.element);
  if (isForced && wants("ragged", 10))
    return addArgument("index", {std::to_string(between(-2, chunk))});

  int64_t unit = isForced || (isFast && chance(70)) ? chunk : 1;
  int64_t start = between(0, std::max<int64_t>(array.sizes[dim] - extent, 0));
  if (wants("ragged", raggedChance / 2))
    start = between(-extent / 2, array.sizes[dim] - extent / 2);
  if (wants("ragged", 1))
    start = pick<int64_t>(
        {1ll << 31, 1ll << 32, -(1ll << 32), INT64_MAX - 1, INT64_MIN});
  // A forced TMA store may not be known to start before its array.
  bool mayBeNegative = !isForced && via != "tma";
  if (mayBeNegative && wants("scalars", 5))
    return define("arith.subi $, $ : index",
                  {define("memref.dim $, $ : $",
                          {array.name, getConstant(dim), array.type}),
                   getConstant(extent)});
  if (mayBeNegative && wants("scalars", 2))
    return define("arith.index_cast $ : i32 to index",
                  {getScalar(getElement("i32"), Range::Small)});
  start = start / unit * unit;
  if (via == "tma" && (start < 0 || start > INT32_MAX))
    return addArgument("index", {std::to_string(start)});
  std::string index = getIndex(start);
  if (counters.empty() || extent < 4 * unit || chance(60))
    return index;
  std::string shift =
      define("arith.muli $, $ : index",
             {counters[pickRecent(counters.size())], getConstant(unit)});
  return define("arith.addi $, $ : index", {index, shift});
}

GlobalWindow KernelWriter::getWindow(const Array &array,
                                     ArrayRef<int64_t> shape, StringRef via) {
  size_t rank = array.sizes.size(), numLeading = rank - array.tileRank;
  bool hasBlockDim = array.traits.isWritable && numBlocks > 1;
  Names indices;
  for (size_t dim = 0; dim < rank; ++dim)
    indices.push_back(
        dim == 0 && hasBlockDim
            ? blockNumber
            : getStart(array, dim,
                       dim < numLeading ? 1 : shape[dim - numLeading], via));
  if (array.strides.empty() || countElements(array.sizes) == 0 ||
      !wants("subviews", 25))
    return {substitute("$[$]", {array.name, indices}), array.type};

  // TMA needs a view that is the same in every block.
  bool dropsFirst = numLeading > 0 && (via != "tma" || !hasBlockDim);
  Names offsets, sizes, steps, strides = array.strides;
  for (auto [dim, size] : llvm::enumerate(array.sizes)) {
    bool isForced = !via.empty() && strides[dim] == "1";
    int64_t unit = isForced ? getChunk(array.element) : 1;
    int64_t offset = between(0, size / 4) / unit * unit;
    int64_t step = !isForced && chance(10) ? 2 : 1;
    int64_t count = (size - offset - 1 - between(0, size / 4)) / step + 1;
    if (dim == 0 && hasBlockDim)
      offset = 0, step = 1, count = size;
    bool isDropped = dim == 0 && dropsFirst;
    offsets.push_back(isDropped && hasBlockDim ? blockNumber
                                               : getIndex(offset));
    sizes.push_back(isDropped ? "1" : getIndex(count));
    steps.push_back(std::to_string(step));
    if (strides[dim] != "?")
      strides[dim] = std::to_string(std::stoll(strides[dim]) * step);
  }
  if (dropsFirst) {
    strides.erase(strides.begin());
    indices.erase(indices.begin());
  }
  std::string type = getMemrefType(Dims(strides.size()), false, array.element,
                                   strides, /*hasOffset=*/true);
  auto defineView = [&] {
    return define("memref.subview $[$] [$] [$] : $ to $",
                  {array.name, offsets, sizes, steps, array.type, type});
  };
  std::string view = defineView();
  if (via.empty() && wants("if", 15)) {
    // The other branch gives a view of no elements.
    std::string name = newName();
    emit("$ = scf.if $ -> $ {", {name, getCondition(), type});
    emit("scf.yield $ : $", {view, type});
    emit("} else {");
    sizes.back() = getConstant(0);
    emit("scf.yield $ : $", {defineView(), type});
    emit("}");
    view = name;
  }
  return {substitute("$[$]", {view, indices}), type};
}

std::string KernelWriter::getFill(ElementType element, Range range) {
  return chance(20) ? " fill " + getScalar(element, range) : "";
}

Tile KernelWriter::load(const Type &type, Range range) {
  GlobalWindow window = getWindow(getArray(type, {false, range}), type.shape);
  return {define("tile.load $$$ : $ -> $",
                 {window.operand, getFill(type.element, range), getAttributes(),
                  window.type, type.str()}),
          type, range};
}

void KernelWriter::store(const Tile &tile, bool isExact) {
  ArrayNeeds needs{/*isWritable=*/true};
  const Array &array = isExact
                           ? getArray(tile.type, needs)
                           : addArray(tile.type, needs, /*isExclusive=*/true);
  GlobalWindow window = getWindow(array, tile.type.shape);
  emit("tile.store $, $$ : $ -> $", {use(tile), window.operand, getAttributes(),
                                     tile.type.str(), window.type});
}

bool KernelWriter::writeLoad() {
  // Loading what was stored tests the order of a block's global accesses.
  Dims shape = tiles.empty() || chance(50)
                   ? pickShape()
                   : tiles[pickRecent(tiles.size())].type.shape;
  ElementType element = arrays.empty() || chance(50)
                            ? pickElement()
                            : arrays[pickRecent(arrays.size())].element;
  add(load({shape, element, pickLayout(shape)}, Range::Any));
  return true;
}

bool KernelWriter::writeStore() {
  Tile tile = pickTile();
  store(tile);
  if (chance(40))
    add(load({tile.type.shape, tile.type.element, pickLayout(tile.type.shape)},
             Range::Any));
  return true;
}

bool KernelWriter::writeScalarStore() {
  Type type{{1}, pickElement()};
  std::string scalar = getScalar(type.element, Range::Any);
  GlobalWindow window =
      getWindow(getArray(type, {/*isWritable=*/true}), type.shape);
  emit("memref.store $, $ : $", {scalar, window.operand, window.type});
  return true;
}
