//===- Tiles.cpp - Random ops that rearrange tiles ------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

Tile KernelWriter::add(Tile tile) {
  return tiles.emplace_back(std::move(tile));
}

const std::string &KernelWriter::use(const Tile &tile) {
  used.insert(tile.name);
  return tile.name;
}

Tile KernelWriter::pickTile() {
  if (tiles.empty())
    writeLoad();
  return tiles[pickRecent(tiles.size())];
}

/// A dense constant's elements, as nested lists.
static std::string nest(ArrayRef<int64_t> shape,
                        function_ref<std::string()> getElement) {
  if (shape.empty())
    return getElement();
  Names items;
  for (int64_t i = 0; i < shape[0]; ++i)
    items.push_back(nest(shape.drop_front(), getElement));
  return substitute("[$]", {items});
}

Tile KernelWriter::makeConstant(const Type &type, Range range) {
  constexpr int64_t kMostElements = 128;
  if (range == Range::Any && wants("shapes", 30))
    return type.element.isFloat() || chance(30)
               ? makeBroadcast(type)
               : makeIota(type, between(0, type.shape.size() - 1));
  if (chance(40))
    return {define("tensor.splat $ : $",
                   {getScalar(type.element, range), type.str()}),
            type, range};
  bool isSplat = countElements(type.shape) > kMostElements || chance(40);
  std::string elements = nest(isSplat ? Dims() : type.shape,
                              [&] { return getLiteral(type.element, range); });
  return {define("arith.constant dense<$> : $", {elements, type.str()}), type,
          range};
}

/// A tile of `type`, most likely from one that is in scope.
Tile KernelWriter::getTile(const Type &type, Range range) {
  if (type.shape.empty())
    return {getScalar(type.element, range), type, range};
  for (size_t i = tiles.size(); i-- > 0;) {
    if (tiles[i].type.shape != type.shape || chance(40))
      continue;
    Tile tile = tiles[i];
    bool isSameElement = tile.type.element.name == type.element.name;
    if (tile.range > range || (range != Range::Any && !isSameElement))
      return convert(makeSmall(tile, type.element), type.layout);
    return convert(cast(tile, type.element), type.layout);
  }
  return chance(25) ? makeConstant(type, range) : load(type, range);
}

Tile KernelWriter::convert(const Tile &tile, const Layout *layout,
                           bool isKept) {
  if (layout == tile.type.layout && !isKept)
    return tile;
  Type type{tile.type.shape, tile.type.element, layout};
  return {define("tile.convert_layout $$ : $ -> $",
                 {use(tile), isKept ? " {tile.keep}" : "", tile.type.str(),
                  type.str()}),
          type, tile.range};
}

bool KernelWriter::writeConversion() {
  Tile tile = pickTile();
  const Layout *layout = tile.type.layout && chance(40)
                             ? pickNeighbour(tile.type)
                             : pickLayout(tile.type.shape);
  add(convert(tile, layout, wants("keep", 60)));
  return true;
}

void KernelWriter::pickWindow(const Dims &whole, Dims &offsets, Dims &shape,
                              Dims &steps) {
  shape = whole;
  offsets.assign(whole.size(), 0);
  steps.assign(whole.size(), 1);
  for (int count = between(1, 2); count > 0; --count) {
    int64_t dim = between(0, whole.size() - 1), extent = whole[dim];
    if (chance(55)) {
      steps[dim] = 1;
      shape[dim] = std::max<int64_t>(
          llvm::bit_floor(uint64_t(extent)) >> between(1, 3), 1);
      offsets[dim] = shape[dim] * between(0, extent / shape[dim] - 1);
      continue;
    }
    steps[dim] = chance(60) ? 1 : between(2, 4);
    offsets[dim] = between(0, chance(50) ? (extent - 1) / 4 : extent - 1);
    shape[dim] = (extent - 1 - offsets[dim]) / steps[dim] + 1;
    if (chance(50))
      shape[dim] = between(1, shape[dim]);
    if (!wants("odd"))
      shape[dim] = llvm::bit_floor(uint64_t(shape[dim]));
  }
}

std::string fuzz::getStepText(const Dims &steps) {
  return countElements(steps) == 1 ? "" : substitute(" step [$]", {steps});
}

/// The type of a tile of `shape` that is made from `source`, often in the same
/// layout.
Type KernelWriter::deriveType(const Type &source, const Dims &shape) {
  if (shape.empty())
    return {shape, source.element};
  bool isAlike =
      chance(65) && (!source.layout || fits(source.layout->spec, shape));
  return {shape, source.element, isAlike ? source.layout : pickLayout(shape)};
}

Tile KernelWriter::slice(const Tile &tile, const Dims &offsets,
                         const Dims &shape, const Dims &steps) {
  Type type = deriveType(tile.type, shape);
  return {define("tile.extract_slice $[$]$$ : $ -> $",
                 {use(tile), offsets, getStepText(steps), getAttributes(),
                  tile.type.str(), type.str()}),
          type, tile.range};
}

bool KernelWriter::writeSlice() {
  Tile tile = pickTile();
  for (int count = pick({1, 1, 2}); count > 0; --count) {
    Dims offsets, shape, steps;
    pickWindow(tile.type.shape, offsets, shape, steps);
    add(slice(tile, offsets, shape, steps));
  }
  return true;
}

/// Cuts a tile into equal slices, and may join them again in any order.
bool KernelWriter::writeCut() {
  Tile tile = pickTile();
  Dims shape = tile.type.shape, offsets(shape.size(), 0);
  int64_t dim = between(0, shape.size() - 1), count = pick({2, 2, 3, 4});
  if (shape[dim] % count != 0)
    return false;
  shape[dim] /= count;
  std::vector<Tile> pieces;
  for (int64_t index : pickOrder(count)) {
    offsets[dim] = index * shape[dim];
    pieces.push_back(add(slice(tile, offsets, shape, Dims(shape.size(), 1))));
  }
  if (wants("concat", 60))
    add(concat(pieces, chance(70) ? dim : between(0, shape.size() - 1)));
  return true;
}

Tile KernelWriter::concat(ArrayRef<Tile> pieces, int64_t dim) {
  Dims shape = pieces[0].type.shape;
  shape[dim] = 0;
  Names names, types;
  Range range = Range::Small;
  for (const Tile &piece : pieces) {
    shape[dim] += piece.type.shape[dim];
    names.push_back(use(piece));
    types.push_back(piece.type.str());
    range = std::max(range, piece.range);
  }
  Type type = deriveType(pieces[0].type, shape);
  return {define("tile.concat $ along $$ : $ -> $",
                 {names, dim, getAttributes(), types, type.str()}),
          type, range};
}

bool KernelWriter::writeConcat() {
  Tile first = pickTile();
  if (countElements(first.type.shape) > 8 * std::min<int64_t>(numWarps, 4) * 32)
    return false;
  int64_t dim = between(0, first.type.shape.size() - 1);
  std::vector<Tile> pieces = {first};
  for (int count = wants("odd", 30) ? 2 : 1; count > 0; --count) {
    Dims shape = first.type.shape;
    if (wants("odd", oddChance))
      shape[dim] = between(1, shape[dim]);
    Tile piece = getTile(deriveType(first.type, shape));
    pieces.insert(pieces.begin() + between(0, pieces.size()), piece);
  }
  add(concat(pieces, dim));
  return true;
}

Dims fuzz::permute(const Dims &shape, const Dims &order) {
  return llvm::map_to_vector<4>(order, [&](int64_t dim) { return shape[dim]; });
}

Names fuzz::getOrderOption(const Dims &order) {
  if (order == getRowMajorOrder(order.size()))
    return {};
  return {substitute("order = [$]", {order})};
}

bool KernelWriter::writeTranspose() {
  Tile tile = pickTile();
  size_t rank = tile.type.shape.size();
  Dims order = chance(60) ? getRowMajorOrder(rank) : pickOrder(rank);
  Type type = deriveType(tile.type, permute(tile.type.shape, order));
  add({define("tile.transpose $$ : $ -> $",
              {use(tile), getAttributes(getOrderOption(order)), tile.type.str(),
               type.str()}),
       type, tile.range});
  return true;
}

bool KernelWriter::writePrint() {
  constexpr int64_t kMostElements = 512;
  StringRef label = pick({"", "\"tile\" ", "\"100%s \\22%d\\22\" "});
  if (std::optional<Buffer> buffer = chance(40) ? pickBuffer() : std::nullopt) {
    if (countElements(buffer->type.shape) > kMostElements ||
        !acquire(*buffer, /*isWrite=*/false))
      return false;
    emit("tile.print $$ : $",
         {label, buffer->name, buffer->type.getBufferText()});
    return true;
  }
  Tile tile = pickTile();
  if (countElements(tile.type.shape) > kMostElements)
    return false;
  emit("tile.print $$ : $", {label, use(tile), tile.type.str()});
  return true;
}
