//===- Pipelines.cpp - Random kernels like a GEMM or attention ------------===//
//
// Statements chosen one by one would hardly ever make what the passes for
// Hopper look for: a loop that walks along aligned arrays and multiplies tiles
// of a warpgroup's size, perhaps within a loop over the tiles of the result.
//
//===----------------------------------------------------------------------===//

#include "KernelWriter.h"

#include "tile/Hardware/Target.h"

using namespace tile;
using namespace tile::fuzz;

/// An operand of the loop's dots, and how it gets there.
struct fuzz::Stream {
  Type type;
  const Array *array = nullptr;
  bool isTransposed = false;
  /// Through a buffer of the loop's own, or changed in registers.
  bool isCopied = false, isChanged = false;
};

struct fuzz::Pipeline {
  Dot dot;
  /// The product is A of this dot, whose sum the loop then carries.
  std::optional<Dot> next;
  Stream a, b, v;
  /// The tiles of the result along M and N, and the most trips.
  int64_t numRows = 1, numColumns = 1, numTrips = 0;
  /// 0 leaves them to the compiler.
  int64_t numStages = 0;

  const Type &getSum() const { return next ? next->sum : dot.sum; }
};

void KernelWriter::planPipelineKernel() {
  ArrayRef<Target> targets = Target::getAll();
  if (chance(80))
    result.target = targets.back().name;
  numWarps = pick({4, 4, 4, 8, 8, 8, 2, 16});
  warpSize = kWarpSize;
  isLarge = false;
  result.grid = {wants("blocks", 70) ? pick({2, 2, 3, 4}) : 1, 1, 1};
  numBlocks = result.grid[0];
  if (result.target == targets.back().name && numBlocks > 1 &&
      wants("clusters", 50))
    attributes.push_back(
        substitute("known_cluster_size = array<i32: $, 1, 1>",
                   {numBlocks == 4 ? pick({2, 2, 4}) : numBlocks}));
  if (chance(25))
    attributes.push_back("tile.specialize_warps = false");
}

Dot KernelWriter::planWideDot(ElementType input, int64_t m, int64_t k,
                              int64_t mostN) {
  int64_t n = std::max<int64_t>(mostN >> pick({0, 1, 1, 2, 2, 3, 4}), 8);
  if (wants("odd", oddChance / 2))
    n = chance(80) ? 8 * between(1, n / 8) : between(1, n);
  Dot dot{{{m, n}, getElement(input.isFloat() ? "f32" : "i32")},
          {{m, k}, input},
          {{k, n}, input}};
  if (input.bitWidth == 32)
    dot.options.push_back("precision = \"tf32\"");
  for (StringRef option : {"unsigned_a", "unsigned_b"})
    if (!input.isFloat() && chance(25))
      dot.options.push_back(option.str());
  if (input.bitWidth >= 16 && wants("via", 10))
    dot.options.push_back("via = \"mma_sync\"");
  return dot;
}

/// `counts` says how many tiles the array has along each dimension.
Stream KernelWriter::planStream(const Type &type, const Dims &counts,
                                Range range) {
  Stream stream{type, nullptr, wants("transpose", 45),
                wants("copies", 10) && hasRoomFor(type), wants("arith", 10)};
  Type whole = type;
  for (auto [extent, count] : llvm::zip_equal(whole.shape, counts))
    extent *= std::max<int64_t>(count, 1);
  if (stream.isTransposed)
    std::swap(whole.shape[0], whole.shape[1]);
  ArrayNeeds needs{/*isWritable=*/false, range};
  if (chance(90))
    needs.fastDim = pick({1, 1, 1, 1, 0});
  stream.array = &addArray(whole, needs, /*isExclusive=*/true);
  return stream;
}

Pipeline KernelWriter::planPipeline() {
  bool isChained = chance(30);
  ElementType input =
      getElement(pick({"f16", "f16", "bf16", "bf16", "f32", "i8"}));
  int64_t m = 16 * numWarps * pick({1, 1, 1, 2}) / pick({1, 1, 1, 2});
  if (wants("odd", oddChance / 4))
    m = between(m / 2, m);
  int64_t k = 256 / input.bitWidth * pick({1, 2, 2, 4, 4});
  if (wants("odd", oddChance / 2))
    k = chance(80) ? k / 4 * 3 : between(1, k);
  // At most 64 sums a thread, and operands that fit every target.
  int64_t mostN = std::min<int64_t>(
      isChained ? 1024 / input.bitWidth : 256,
      llvm::bit_floor(uint64_t(numWarps * warpSize * 64 / m)));

  Pipeline plan{planWideDot(input, m, k, mostN)};
  int64_t n = plan.dot.sum.shape[1];
  if (isChained)
    plan.next = planWideDot(input, m, n, mostN);
  plan.numRows = pick({1, 2, 2, 3});
  plan.numColumns = isChained ? 1 : pick({1, 1, 2});
  plan.numTrips = pick({0, 1, 2, 3, 3, 4, 5, 7, 9});

  // Chained dots walk along the first one's N, as attention does.
  Range range = getOperandRange(plan.dot);
  plan.a = planStream(plan.dot.a, {plan.numRows, isChained ? 1 : plan.numTrips},
                      range);
  plan.b = planStream(plan.dot.b,
                      isChained ? Dims{1, plan.numTrips}
                                : Dims{plan.numTrips, plan.numColumns},
                      range);
  if (isChained)
    plan.v = planStream(plan.next->b, {plan.numTrips, 1}, range);

  int64_t stageBytes =
      ((m + n) * k + (isChained ? countElements(plan.v.type.shape) : 0)) *
      input.bitWidth / 8;
  if (chance(50))
    plan.numStages =
        std::clamp<int64_t>(48 * 1024 / stageBytes, 1, between(1, 5));
  return plan;
}

/// The operand that names tile (`row`, `column`) of `array`.
std::string KernelWriter::getTileWindow(const Array &array, const Dims &shape,
                                        const Names &place) {
  Names indices(array.sizes.size() - shape.size(), getConstant(0));
  for (auto [extent, index] : llvm::zip_equal(shape, place))
    indices.push_back(
        define("arith.muli $, $ : index", {index, getConstant(extent)}));
  return substitute("$[$]", {array.name, indices});
}

Carried KernelWriter::fetch(const Stream &stream, Names place) {
  Type stored = stream.type;
  if (stream.isTransposed) {
    std::swap(stored.shape[0], stored.shape[1]);
    std::swap(place[0], place[1]);
  }
  const Array &array = *stream.array;
  std::string window = getTileWindow(array, stored.shape, place);
  auto getText = [&](const Type &type) {
    return stream.isCopied ? type.getBufferText() : type.str();
  };

  std::string value;
  if (stream.isCopied) {
    value = define("tile.alloc : $", {getText(stored)});
    emit("tile.async_wait $",
         {define("tile.async_copy $, $ : $ -> $",
                 {window, value, array.type, getText(stored)})});
  } else {
    std::string fill =
        chance(15) ? getFill(stored.element, array.traits.range) : "";
    value = define("tile.load $$ : $ -> $",
                   {window, fill, array.type, stored.str()});
    if (stream.isChanged)
      value = stored.element.isFloat()
                  ? define("arith.negf $ : $", {value, stored.str()})
                  : define("arith.addi $, $ : $", {value, value, stored.str()});
  }
  if (stream.isTransposed)
    value = define("tile.transpose $ : $ -> $",
                   {value, getText(stored), getText(stream.type)});
  return {value, getText(stream.type)};
}

/// Computes the tile of the result that has this number, and stores it.
void KernelWriter::writeResultTile(const Pipeline &plan,
                                   const std::string &number) {
  std::string numRows = getConstant(plan.numRows), zero = getConstant(0);
  std::string row = define("arith.remui $, $ : index", {number, numRows});
  std::string column = define("arith.divui $, $ : index", {number, numRows});
  // As under a causal mask, the blocks of a cluster may disagree on it.
  std::string numTrips = getIndex(plan.numTrips);
  if (chance(15))
    numTrips = define("arith.subi $, $ : index", {numTrips, row});
  std::optional<Carried> fixedA;
  if (plan.next || chance(10))
    fixedA = fetch(plan.a, {row, zero});

  Type type = plan.getSum();
  Range range = type.element.isFloat() ? Range::Sum : Range::Any;
  Tile start =
      chance(70)
          ? Tile{define("arith.constant dense<$> : $",
                        {type.element.isFloat() ? "0.0" : "0", type.str()}),
                 type}
          : getTile(type, getOperandRange(plan.dot));
  auto writeTrip = [&](const std::string &trip, Names values) {
    writeRegion([&] {
      Carried a = fixedA ? *fixedA : fetch(plan.a, {row, trip});
      Carried b =
          fetch(plan.b, plan.next ? Names{zero, trip} : Names{trip, column});
      Tile sum{values[0], type, range};
      if (wants("arith", plan.next ? 60 : 10))
        sum.name = type.element.isFloat()
                       ? define("arith.negf $ : $", {sum.name, type.str()})
                       : define("arith.addi $, $ : $",
                                {sum.name, sum.name, type.str()});
      if (plan.next) {
        Tile product =
            multiply(plan.dot, a, b, makeConstant(plan.dot.sum, Range::Small));
        product = makeSmall(product, plan.next->a.element);
        a = {use(product), product.type.str()};
        b = fetch(plan.v, {trip, zero});
      }
      sum = multiply(plan.next.value_or(plan.dot), a, b, sum);
      if (chance(10))
        sum = multiply(plan.next.value_or(plan.dot), a, b, sum);
      values[0] = use(sum);
      if (chance(5))
        store(sum);
      if (chance(10))
        writeStatements(1);
    });
    return values;
  };
  Tile sum{writeLoop({{use(start), type.str()}}, numTrips, writeTrip,
                     plan.numStages)[0],
           type, range};

  if (wants("arith", 60))
    sum = cast(
        sum, getElement(type.element.isFloat() ? pick({"f16", "bf16"}) : "i8"));
  Type whole = sum.type;
  whole.shape[0] *= plan.numRows;
  whole.shape[1] *= plan.numColumns;
  // The blocks write different tiles of it, so it needs no part for each.
  ArrayNeeds needs;
  if (chance(85))
    needs.fastDim = 1;
  const Array &array = addArray(whole, needs, /*isExclusive=*/true);
  emit("tile.store $, $ : $ -> $",
       {use(sum), getTileWindow(array, type.shape, {row, column}),
        sum.type.str(), array.type});
}

void KernelWriter::writePipeline() {
  Pipeline plan = planPipeline();
  std::string first = define("gpu.block_id x");
  if (wants("clusters", 30)) {
    std::string size = define("gpu.cluster_dim_blocks x");
    first =
        define("arith.muli $, $ : index", {define("gpu.cluster_id x"), size});
    first = define("arith.addi $, $ : index",
                   {first, define("gpu.cluster_block_id x")});
  }
  if (chance(50))
    return writeResultTile(plan, first);

  std::string number = newName("i"), step = define("gpu.grid_dim x");
  emit("scf.for $ = $ to $ step $ {",
       {number, first, getIndex(plan.numRows * plan.numColumns), step});
  writeRegion([&] { writeResultTile(plan, number); });
  emit("}");
}
