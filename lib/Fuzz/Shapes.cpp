//===- Shapes.cpp - Random reshapes, reductions and scans -----------------===//

#include "KernelWriter.h"

#include <numeric>

using namespace tile;
using namespace tile::fuzz;

/// With an array's dimension for the block, this is all that TMA takes.
constexpr size_t kMostRank = 4;

/// Emits `op`, which has `tile` as its one operand and gives a tile of `shape`.
Tile KernelWriter::reshape(StringRef op, const Tile &tile, const Dims &shape,
                           StringRef option) {
  Type type = deriveType(tile.type, shape);
  return {define("tile.$ $$$ : $ -> $", {op, use(tile), option, getAttributes(),
                                         tile.type.str(), type.str()}),
          type, tile.range};
}

Tile KernelWriter::expand(const Tile &tile, int64_t dim) {
  Dims shape = tile.type.shape;
  shape.insert(shape.begin() + dim, 1);
  return reshape("expand_dims", tile, shape, substitute(" along $", {dim}));
}

Tile KernelWriter::makeIota(const Type &type, int64_t dim) {
  return {define("tile.iota along $$ : $", {dim, getAttributes(), type.str()}),
          type};
}

/// A tile of `type` that repeats along some dimensions.
Tile KernelWriter::makeBroadcast(const Type &type) {
  Dims shape = type.shape;
  for (int count = between(1, shape.size()); count > 0; --count)
    shape[between(0, shape.size() - 1)] = 1;
  Tile source = getTile(deriveType(type, shape));
  return convert(reshape("broadcast", source, type.shape), type.layout);
}

bool KernelWriter::writeReshape() {
  Tile tile = pickTile();
  const Dims &shape = tile.type.shape;
  if (chance(20)) {
    add(combine(tile, makeBroadcast(tile.type)));
    return true;
  }
  if (shape.size() < kMostRank && chance(15)) {
    add(expand(tile, between(0, shape.size())));
    return true;
  }
  // Deal the prime factors out anew, in their order or not.
  Dims factors;
  for (int64_t extent : shape)
    for (int64_t factor = extent; factor > 1; --factor)
      if (llvm::none_of(llvm::seq<int64_t>(2, factor),
                        [&](int64_t i) { return factor % i == 0; }))
        for (; extent % factor == 0; extent /= factor)
          factors.push_back(factor);
  Dims next(between(1, kMostRank), 1), places;
  for (size_t i = 0; i < factors.size(); ++i)
    places.push_back(between(0, next.size() - 1));
  if (chance(70))
    llvm::sort(places);
  for (auto [factor, place] : llvm::zip_equal(factors, places))
    next[place] *= factor;
  add(reshape("reshape", tile, next));
  return true;
}

bool KernelWriter::writeBitcast() {
  Tile tile = pickTile();
  ElementType from = tile.type.element;
  ElementType to = getElement(pick({"i2", "i4", "i8", "i16", "i32", "i64"}));
  Dims shape = tile.type.shape;
  int64_t &extent = shape[between(0, shape.size() - 1)];
  // A float could show the bits of a NaN.
  if (from.isFloat() || from.name == "index" || from.bitWidth == 1 ||
      from.bitWidth > 4 * to.bitWidth || extent * from.bitWidth % to.bitWidth ||
      (from.bitWidth > to.bitWidth && countElements(shape) > 512))
    return false;
  extent = extent * from.bitWidth / to.bitWidth;
  Type type{shape, to, pickLayout(shape)};
  add({define("tile.bitcast $$ : $ -> $",
              {use(tile), getAttributes(), tile.type.str(), type.str()}),
       type});
  return true;
}

bool KernelWriter::writeDequantize() {
  Tile source = pickTile();
  ElementType from = source.type.element;
  if (from.name == "index")
    return false;
  Names names = {use(source)}, types = {source.type.str()};
  auto addGroups = [&](ElementType element) {
    Dims shape = source.type.shape;
    for (int64_t &extent : shape)
      extent = std::gcd(extent, pick<int64_t>({1, 2, 6, extent}));
    Tile groups = getTile({shape, element, pickLayout(shape)});
    names.push_back(use(groups));
    types.push_back(groups.type.str());
  };
  addGroups(getElement(pick({"f16", "bf16", "f32"})));
  if (chance(40))
    addGroups(from);
  Type type = deriveType(source.type, source.type.shape)
                  .with(getElement(pick({"f16", "bf16", "f32"})));
  Names options(!from.isFloat() && chance(40), "is_unsigned");
  add({define("tile.dequantize $$ : $ -> $",
              {names, getAttributes(options), types, type.str()}),
       type});
  return true;
}

bool KernelWriter::writeJoin() {
  Tile tile = pickTile();
  Dims shape = tile.type.shape;
  if (shape.back() % 2 != 0 || chance(50)) {
    if (shape.size() >= kMostRank || countElements(shape) > 1024)
      return false;
    Tile second = getTile(deriveType(tile.type, shape));
    shape.push_back(2);
    Type type = deriveType(tile.type, shape);
    tile = add({define("tile.join $, $$ : $, $ -> $",
                       {use(tile), use(second), getAttributes(),
                        tile.type.str(), second.type.str(), type.str()}),
                type});
    if (chance(70))
      return true;
  } else if (shape.back() != 2 || shape.size() == 1) {
    shape.back() /= 2;
    shape.push_back(2);
    tile = reshape("reshape", tile, shape);
  }
  shape.pop_back();
  Type halves[] = {deriveType(tile.type, shape), deriveType(tile.type, shape)};
  std::string name = newName();
  emit("$:2 = tile.split $$ : $ -> $, $",
       {name, use(tile), getAttributes(), tile.type.str(), halves[0].str(),
        halves[1].str()});
  add({name + "#0", halves[0], tile.range});
  add({name + "#1", halves[1], tile.range});
  return true;
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

/// An op that gives the same bits in any order on the elements of `tile`.
StringRef KernelWriter::pickCombiner(const Tile &tile) {
  ElementType element = tile.type.element;
  if (!element.isFloat())
    return pick({"arith.addi", "arith.addi", "arith.addi", "arith.xori",
                 "arith.muli", "arith.ori", "arith.maxsi", "arith.minui"});
  if (tile.range == Range::Small && element.bitWidth >= 32)
    return "arith.addf";
  return pick({"arith.maximumf", "arith.minimumf", "arith.maxnumf"});
}

/// The body of a combiner of two integer tiles that depend on each other.
Names KernelWriter::combinePairs(ArrayRef<Tile> left, ArrayRef<Tile> right,
                                 bool isScan) {
  if (isScan) {
    // Composing x -> a * x + b is associative, but not commutative.
    Tile scaled = apply("arith.muli", {left[1], right[0]});
    return {apply("arith.muli", {left[0], right[0]}).name,
            apply("arith.addi", {scaled, right[1]}).name};
  }
  // The greatest value, and the least of the second elements that go with it.
  std::string type = left[0].type.str();
  auto choose = [&](StringRef predicate, const std::string &ifTrue,
                    const std::string &ifFalse) {
    return define("arith.select $, $, $ : $",
                  {define("arith.cmpi $, $, $ : $",
                          {predicate, left[0].name, right[0].name, type}),
                   ifTrue, ifFalse, type});
  };
  std::string tie = apply("arith.minsi", {left[1], right[1]}).name;
  return {apply("arith.maxsi", {left[0], right[0]}).name,
          choose("eq", tie, choose("sgt", left[1].name, right[1].name))};
}

bool KernelWriter::writeCombination() {
  std::vector<Tile> sources = {pickTile()};
  if (sources[0].type.element.isFloat() && chance(50))
    sources[0] = makeSmall(sources[0], getElement(pick({"f32", "f32", "f64"})));
  Type first = sources[0].type;
  int64_t dim = between(0, first.shape.size() - 1);
  bool isScan = chance(40);
  bool isPair = !first.element.isFloat() && chance(25);
  if (isPair)
    sources.push_back(chance(50) ? makeIota(first, dim) : getTile(first));
  else if (chance(15))
    sources.push_back(
        getTile({first.shape, pickElement(), pickLayout(first.shape)}));

  Dims shape = first.shape;
  if (!isScan)
    shape.erase(shape.begin() + dim);
  std::string name = newName();
  Names names, sourceTypes, resultTypes, elementTypes, parameters[2];
  std::vector<Tile> results, operands[2];
  for (const Tile &source : sources) {
    Type type = deriveType(source.type, shape), scalar{{}, source.type.element};
    if (!isScan && source.type.layout && !shape.empty() && chance(60))
      if (SliceSpec spec{dim, source.type.layout->spec}; fits(spec, shape))
        type.layout = addLayout(spec);
    results.push_back({substitute("$#$", {name, int64_t(names.size())}), type});
    names.push_back(use(source));
    sourceTypes.push_back(source.type.str());
    resultTypes.push_back(type.str());
    elementTypes.push_back(scalar.str());
    for (int side : {0, 1}) {
      operands[side].push_back({newName(), scalar});
      parameters[side].push_back(operands[side].back().name + ": " +
                                 scalar.str());
    }
  }
  emit("$:$ = tile.$ $ along $$ : $ -> $ {",
       {name, int64_t(names.size()), isScan ? "scan" : "reduce", names, dim,
        getAttributes(), sourceTypes, resultTypes});
  emit("^bb0($, $):", {parameters[0], parameters[1]});
  Names yields =
      isPair ? combinePairs(operands[0], operands[1], isScan) : Names();
  for (size_t i = yields.size(); i < sources.size(); ++i)
    yields.push_back(
        apply(pickCombiner(sources[i]), {operands[0][i], operands[1][i]}).name);
  emit("tile.yield $ : $", {yields, elementTypes});
  emit("}");

  for (auto [total, source] : llvm::zip_equal(results, sources)) {
    if (shape.empty())
      add(combine(source, {define("tensor.splat $ : $",
                                  {total.name, source.type.str()}),
                           source.type}));
    else if (!isScan && chance(40))
      add(combine(source,
                  convert(reshape("broadcast", expand(total, dim), first.shape),
                          source.type.layout)));
    else
      add(total);
  }
  return true;
}
