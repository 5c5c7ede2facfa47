//===- Dots.cpp - Random matrix products ----------------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

/// What a dot's operands must hold for its sums to be exact.
Range fuzz::getOperandRange(const Dot &dot) {
  return dot.sum.element.isFloat() ? Range::Small : Range::Any;
}

/// With `shapeOfA`, a dot that takes an A of that shape.
Dot KernelWriter::planDot(ArrayRef<int64_t> shapeOfA) {
  using Types = std::pair<StringRef, StringRef>;
  auto [inputName, sumName] = chance(65) ? pick<Types>({{"f16", "f32"},
                                                        {"bf16", "f32"},
                                                        {"f32", "f32"},
                                                        {"i8", "i32"}})
                                         : pick<Types>({{"f16", "f16"},
                                                        {"bf16", "bf16"},
                                                        {"f16", "f64"},
                                                        {"f32", "f64"},
                                                        {"f64", "f64"},
                                                        {"i8", "i8"},
                                                        {"i8", "i16"},
                                                        {"i16", "i32"},
                                                        {"i32", "i32"},
                                                        {"i32", "i64"},
                                                        {"i64", "i64"}});
  if (narrowChance && wants("narrow", 40))
    std::tie(inputName, sumName) = pick<Types>({{"i4", "i32"},
                                                {"f4E2M1FN", "f32"},
                                                {"f8E4M3FN", "f32"},
                                                {"f8E5M2", "f32"}});
  // Too long a sum would not be exact in bf16.
  if (sumName == "bf16" && !shapeOfA.empty())
    sumName = "f32";
  ElementType input = getElement(inputName), sum = getElement(sumName);
  bool isTf32 = inputName == "f32" && chance(70);
  bool suitsMma =
      sum.bitWidth <= 32 && (isTf32 || input.bitWidth <= 8 ||
                             (input.isFloat() && input.bitWidth == 16));

  auto pickExtent = [&](int64_t most) {
    int64_t extent = most >> pick({0, 0, 1, 1, 2});
    return wants("odd", oddChance / 2) ? between(1, extent) : extent;
  };
  int64_t most = !suitsMma || numWarps == 1 ? 16 : isLarge ? 64 : 32;
  Dims a(shapeOfA);
  if (a.empty()) {
    a = {pickExtent(most * (suitsMma && numWarps > 2 ? 2 : 1)),
         pickExtent(sumName == "bf16" ? 8
                    : suitsMma        ? 512 / input.bitWidth
                                      : 8)};
    if (a[0] <= 16 && chance(25))
      a.insert(a.begin(), wants("odd", 30) ? 3 : 2);
  }
  int64_t m = a.end()[-2], k = a.back(), n = pickExtent(most);
  Dot dot{{a, sum}, {a, input}, {a, input}};
  dot.sum.shape.back() = dot.b.shape.back() = n;
  dot.b.shape.end()[-2] = k;
  if (narrowChance && wants("narrow", 40))
    (chance(50) ? dot.a : dot.b).element =
        getElement(input.isFloat() ? pick({"i4", "i8", "f4E2M1FN"}) : "i4");

  if (suitsMma && warpSize == 32 && wants("layouts", layoutChance)) {
    LayoutSpec mma = pickMma(a.size(), /*allowsVersion3=*/false);
    if (fits(mma, dot.sum.shape))
      dot.sum.layout = addLayout(mma);
  }
  Dims split = {1, 1, 1};
  bool isSplit = wants("split", 40);
  if (isSplit)
    split = {pick({1, 1, 2}), pick({1, 1, 2}), pick({1, 2, 2, 3, 4})};
  for (auto [pieces, extent] : llvm::zip(split, Dims{m, n, k}))
    if (extent % pieces != 0)
      pieces = 1;

  // On less than one instruction's tile, a written layout is no longer mma's.
  bool mayForce = suitsMma && (!dot.sum.layout ||
                               (m >= 16 * split[0] && n >= 8 * split[1]));
  if (mayForce && wants("via", 30))
    dot.options.push_back("via = \"mma_sync\"");
  else if (k <= 16 && (!dot.sum.layout || chance(20)))
    dot.sum.layout = pickLayout(dot.sum.shape);

  if (isTf32 || (inputName == "f32" && chance(30)))
    dot.options.push_back(isTf32 ? "precision = \"tf32\""
                                 : "precision = \"ieee\"");
  for (StringRef option : {"unsigned_a", "unsigned_b"})
    if (!input.isFloat() && chance(25))
      dot.options.push_back(option.str());
  if (isSplit)
    dot.options.push_back(substitute("split = [$]", {split}));
  return dot;
}

/// Operand `index` of `dot`, from `buffer` itself or loaded from it.
Carried KernelWriter::getOperand(const Dot &dot, int64_t index,
                                 const Buffer &buffer) {
  if (chance(50))
    return {use(buffer), buffer.type.getBufferText()};
  Tile tile = localLoad(buffer, pickOperandLayout(dot, index));
  return {tile.name, tile.type.str()};
}

const Layout *KernelWriter::pickOperandLayout(const Dot &dot, int64_t index) {
  const Type &type = index == 0 ? dot.a : dot.b;
  if (dot.sum.layout && chance(60)) {
    const LayoutSpec &parent = dot.sum.layout->spec;
    int64_t width = std::max(32 / type.element.bitWidth, 1u) * pick({1, 1, 2});
    DotOperandSpec spec{index, parent, parent.getIf<MmaSpec>() ? width : 0};
    if (fits(spec, type.shape))
      return addLayout(spec);
  }
  return pickLayout(type.shape);
}

Carried KernelWriter::getOperand(const Dot &dot, int64_t index) {
  Type type = index == 0 ? dot.a : dot.b;
  Range range = getOperandRange(dot);
  if (hasRoomFor(type) && wants("buffers", 55)) {
    Dims order(llvm::reverse(getRowMajorOrder(type.shape.size())));
    bool isTransposed = wants("transpose", 30);
    if (isTransposed)
      std::swap(order.end()[-2], order.back());
    Buffer buffer =
        makeBuffer({permute(type.shape, order), type.element}, range);
    acquire(buffer, /*isWrite=*/false);
    return getOperand(dot, index,
                      isTransposed ? transpose(buffer, order) : buffer);
  }
  type.layout = pickOperandLayout(dot, index);
  Tile tile = chance(25) ? cast(load(type.with(getElement("i8")), range),
                                type.element, /*isSigned=*/true)
                         : getTile(type, range);
  return {use(tile), type.str()};
}

Tile KernelWriter::multiply(const Dot &dot, const Carried &a, const Carried &b,
                            Tile c) {
  ElementType element = dot.sum.element;
  bool isWide = element.bitWidth >= 32;
  if (element.isFloat() && c.range > (isWide ? Range::Sum : Range::Small))
    c = makeSmall(c, element);
  return {define("tile.dot $, $, $$ : $, $ -> $",
                 {a.name, b.name, use(c), getAttributes(dot.options), a.type,
                  b.type, dot.sum.str()}),
          dot.sum, element.isFloat() && isWide ? Range::Sum : Range::Any};
}

bool KernelWriter::writeDot() {
  Dot dot = planDot();
  Carried a = getOperand(dot, 0), b = getOperand(dot, 1);
  Tile product =
      add(multiply(dot, a, b, getTile(dot.sum, getOperandRange(dot))));
  if (chance(75))
    return true;

  // The product is the next dot's A.
  Dot next = planDot(product.type.shape);
  product = next.a.element.isFloat() ? makeSmall(product, next.a.element)
                                     : cast(product, next.a.element);
  if (chance(50))
    product = convert(product, pickOperandLayout(next, 0));
  b = getOperand(next, 1);
  add(multiply(next, {use(product), product.type.str()}, b,
               getTile(next.sum, getOperandRange(next))));
  return true;
}
