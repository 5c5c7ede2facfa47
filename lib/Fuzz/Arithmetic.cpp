//===- Arithmetic.cpp - Random elementwise ops ----------------------------===//
//
// Devices differ in the sign and payload of a NaN, so no op here may show them.
//
//===----------------------------------------------------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

static bool isIndex(ElementType element) { return element.name == "index"; }

Tile KernelWriter::apply(StringRef op, ArrayRef<Tile> operands) {
  Names names;
  for (const Tile &operand : operands)
    names.push_back(use(operand));
  const Type &type = operands[0].type;
  return {define("$ $ : $", {op, names, type.str()}), type};
}

Tile KernelWriter::cast(const Tile &tile, ElementType to, bool isSigned) {
  ElementType from = tile.type.element;
  if (from.name == to.name)
    return tile;
  if ((isIndex(from) && to.isFloat()) || (from.isFloat() && isIndex(to)))
    return cast(cast(tile, getElement("i32"), isSigned), to, isSigned);
  if (from.isFloat() && to.isFloat() && from.bitWidth == to.bitWidth)
    return cast(cast(tile, getElement("f32")), to);

  bool widens = to.bitWidth > from.bitWidth;
  isSigned = isSigned || chance(50);
  StringRef op;
  if (isIndex(from) || isIndex(to))
    op = isSigned ? "index_cast" : "index_castui";
  else if (from.isFloat() && to.isFloat())
    op = widens ? "extf" : "truncf";
  else if (from.isFloat())
    op = isSigned ? "fptosi" : "fptoui";
  else if (to.isFloat())
    op = isSigned ? "sitofp" : "uitofp";
  else
    op = !widens ? "trunci" : isSigned ? "extsi" : "extui";
  Type type = tile.type.with(to);
  return {define("arith.$ $ : $ to $",
                 {op, use(tile), tile.type.str(), type.str()}),
          type};
}

Tile KernelWriter::bitcast(const Tile &tile) {
  ElementType from = tile.type.element;
  if (from.bitWidth < 16 || isIndex(from))
    return cast(tile, pickElement());
  std::string source = use(tile), type = tile.type.str();
  if (from.isFloat())
    source = define("arith.select $, $, $ : $, $",
                    {define("arith.cmpf ord, $, $ : $", {source, source, type}),
                     source, use(getTile(tile.type, Range::Small)),
                     tile.type.with(getElement("i1")).str(), type});
  StringRef kind = from.isFloat()        ? "i"
                   : from.bitWidth == 16 ? pick({"f", "bf"})
                                         : "f";
  Type target =
      tile.type.with(getElement(substitute("$$", {kind, from.bitWidth})));
  return {define("arith.bitcast $ : $ to $", {source, type, target.str()}),
          target};
}

/// Small integers that depend on `tile`, in its layout.
Tile KernelWriter::makeSmall(const Tile &tile, ElementType element) {
  Tile integers = cast(tile, getElement("i32"), /*isSigned=*/true);
  Tile four{define("arith.constant dense<4> : $", {integers.type.str()}),
            integers.type};
  Tile small =
      cast(apply("arith.remsi", {integers, four}), element, /*isSigned=*/true);
  small.range = Range::Small;
  return small;
}

Tile KernelWriter::compare(const Tile &left, const Tile &right) {
  StringRef op =
      left.type.element.isFloat()
          ? pick({"cmpf oeq", "cmpf one", "cmpf olt", "cmpf oge", "cmpf ueq",
                  "cmpf une", "cmpf ule", "cmpf ugt", "cmpf uno"})
          : pick({"cmpi eq", "cmpi ne", "cmpi slt", "cmpi sge", "cmpi sgt",
                  "cmpi ult", "cmpi ule", "cmpi ugt"});
  return {
      define("arith.$, $, $ : $", {op, use(left), use(right), left.type.str()}),
      left.type.with(getElement("i1"))};
}

/// An op that loses little of either operand.
Tile KernelWriter::combine(const Tile &left, const Tile &right) {
  return apply(left.type.element.isFloat() ? pick({"arith.addf", "arith.subf"})
                                           : pick({"arith.addi", "arith.xori"}),
               {left, right});
}

Tile KernelWriter::transform(const Tile &tile) {
  const Type &type = tile.type;
  bool isFloat = type.element.isFloat();
  if (chance(25))
    return cast(tile, pickElement());
  if (chance(6))
    return bitcast(tile);
  if (isFloat && chance(8))
    return apply("arith.negf", tile);

  Tile left = tile, right = getTile(type);
  if (chance(30))
    std::swap(left, right);
  if (chance(5))
    return compare(left, right);
  if (chance(5))
    return {define("arith.select $, $, $ : $",
                   {getCondition(), use(left), use(right), type.str()}),
            type};
  if (chance(10)) {
    Tile condition = compare(left, right);
    return {define("arith.select $, $, $ : $, $",
                   {condition.name, left.name, right.name, condition.type.str(),
                    type.str()}),
            type};
  }
  if (!isFloat && chance(12)) {
    StringRef op = pick({"addui", "mulsi", "mului"});
    Type second = op == "addui" ? type.with(getElement("i1")) : type;
    std::string name = newName();
    emit("$:2 = arith.$_extended $, $ : $$",
         {name, op, use(left), use(right), type.str(),
          op == "addui" ? ", " + second.str() : ""});
    return combine({name + "#0", type},
                   cast({name + "#1", second}, type.element));
  }
  StringRef op =
      isFloat ? pick({"addf", "subf", "mulf", "divf", "remf", "maximumf",
                      "minimumf", "maxnumf", "minnumf"})
              : pick({"addi",  "subi",  "muli",      "divsi",     "divui",
                      "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi",
                      "andi",  "ori",   "xori",      "shli",      "shrsi",
                      "shrui", "maxsi", "maxui",     "minsi",     "minui"});
  return apply("arith." + op.str(), {left, right});
}

bool KernelWriter::writeArithmetic() {
  Tile tile = pickTile();
  for (int count = between(1, 3); count > 0; --count)
    tile = transform(tile);
  add(tile);
  return true;
}

bool KernelWriter::writeMath() {
  Tile tile = pickTile();
  if (!tile.type.element.isFloat()) {
    add(apply(pick({"math.absi", "math.ctlz", "math.cttz", "math.ctpop"}),
              tile));
  } else if (chance(15)) {
    add(apply("math.fma", {tile, getTile(tile.type), getTile(tile.type)}));
  } else if (chance(10)) {
    add(apply("math.copysign", {tile, getTile(tile.type, Range::Small)}));
  } else if (tile.type.element.bitWidth <= 32 && chance(50)) {
    // These need no libdevice.
    store(apply(pick({"math.exp", "math.exp2", "math.log", "math.log2",
                      "math.log10", "math.rsqrt", "math.tanh"}),
                tile),
          /*isExact=*/false);
  } else {
    add(apply(pick({"math.absf", "math.sqrt", "math.floor", "math.ceil",
                    "math.trunc", "math.round", "math.roundeven"}),
              tile));
  }
  return true;
}
