//===- Masked.cpp - Random masks, gathers and atomics ---------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

std::string KernelWriter::getMask(const Type &local) {
  Type type = deriveType(local, local.shape).with(getElement("i1"));
  Tile mask = wants("shapes", 40) ? makeBroadcast(type) : getTile(type);
  return substitute(" mask($ : $)", {use(mask), type.str()});
}

std::string KernelWriter::getRows(const Type &local, bool mayRepeat) {
  int64_t count = local.shape[0];
  Type type{{count},
            getElement(pick(
                {count <= 32 ? "i8" : "i16", "i32", "i32", "i64", "index"})),
            pickLayout({count})};
  Tile rows = makeIota(type, 0);
  auto applyConstant = [&](StringRef op, int64_t number) {
    Tile constant{define("arith.constant dense<$> : $", {number, type.str()}),
                  type};
    rows = apply(op, {rows, constant});
  };
  applyConstant("arith.xori", between(0, count / 2));
  if (chance(30))
    applyConstant("arith.muli", pick({-1, 2}));
  if (mayRepeat && chance(60))
    rows = apply("arith.addi", {rows, getTile(type, Range::Small)});
  return substitute(" rows($ : $)", {rows.name, type.str()});
}

bool KernelWriter::writeMaskedLoad() {
  Dims shape =
      tiles.empty() || chance(50) ? pickShape() : pickTile().type.shape;
  ElementType element = arrays.empty() || chance(50)
                            ? pickElement()
                            : arrays[pickRecent(arrays.size())].element;
  Type type{shape, element, pickLayout(shape)};
  bool hasRows = chance(55);
  std::string steering = hasRows ? getRows(type, /*mayRepeat=*/true) : "";
  if (!hasRows || chance(35))
    steering += getMask(type);
  GlobalWindow window = getWindow(getArray(type, {}), shape);
  add({define("tile.$ $$$$ : $ -> $",
              {hasRows ? "gather" : "masked_load", window.operand, steering,
               getFill(element, Range::Any), getAttributes(), window.type,
               type.str()}),
       type});
  return true;
}

bool KernelWriter::writeMaskedStore() {
  Tile tile = pickTile();
  ElementType element = tile.type.element;
  bool isAtomic =
      element.bitWidth >= (element.isFloat() ? 16 : 32) && chance(50);
  bool hasRows = chance(50);
  // Float sums are exact in any order only while they stay small.
  bool addsFloats = isAtomic && element.isFloat();
  if (addsFloats && element.bitWidth < 32 && depth > 1)
    return false;
  if (addsFloats && tile.range != Range::Small)
    tile = makeSmall(tile, element);

  std::string steering = hasRows ? getRows(tile.type, isAtomic) : "";
  if ((!hasRows && !isAtomic) || chance(35))
    steering += getMask(tile.type);
  // All blocks may add to one array, if nothing else touches it.
  const Array &array =
      addsFloats || (isAtomic && chance(50))
          ? addArray(tile.type, {false, Range::Small}, /*isExclusive=*/true)
          : getArray(tile.type, {/*isWritable=*/true});
  GlobalWindow window = getWindow(array, tile.type.shape);
  emit("tile.$ $, $$$ : $ -> $",
       {isAtomic  ? "atomic_add"
        : hasRows ? "scatter"
                  : "masked_store",
        use(tile), window.operand, steering, getAttributes(), tile.type.str(),
        window.type});
  return true;
}
