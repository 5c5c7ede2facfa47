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
  /// Whether something besides the dot reads each tile.
  bool isShown = false;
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
    clusterSize = numBlocks == 4 ? pick({2, 2, 4}) : numBlocks;
  if (clusterSize > 1)
    attributes.push_back(
        substitute("known_cluster_size = array<i32: $, 1, 1>", {clusterSize}));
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
  if (isNarrowFloat(input))
    dot.b.element = getElement(pick({"f8E4M3FN", "f8E5M2"}));

  bool suitsWgmma = result.target == Target::getAll().back().name &&
                    numWarps >= kWarpsPerWarpgroup && m % 64 == 0 &&
                    n % 8 == 0 && k * input.bitWidth % 256 == 0;
  if (suitsWgmma && wants("via", 25))
    dot.options.push_back("via = \"wgmma\"");
  else if (input.bitWidth >= 16 && wants("via", 10))
    dot.options.push_back("via = \"mma_sync\"");
  else if (n % 2 == 0 && k % 2 == 0 && wants("split", 10))
    dot.options.push_back(
        substitute("split = [1, $, $]", {between(1, 2), between(1, 2)}));
  return dot;
}

/// `counts` says how many tiles the array has along each dimension.
Stream KernelWriter::planStream(const Type &type, const Dims &counts,
                                Range range) {
  Stream stream{type,
                nullptr,
                wants("transpose", 45),
                wants("copies", 10) && hasRoomFor(type),
                !isNarrowFloat(type.element) && wants("arith", 10),
                chance(5)};
  Type whole = type;
  for (auto [extent, count] : llvm::zip_equal(whole.shape, counts))
    extent *= std::max<int64_t>(count, 1);
  if (stream.isTransposed)
    std::swap(whole.shape[0], whole.shape[1]);
  ArrayNeeds needs{/*isWritable=*/chance(5), range};
  if (chance(90))
    needs.fastDim = pick({1, 1, 1, 1, 0});
  stream.array = &addArray(whole, needs, /*isExclusive=*/true);
  return stream;
}

Pipeline KernelWriter::planPipeline() {
  bool isChained = chance(30);
  ElementType input =
      getElement(pick({"f16", "f16", "bf16", "bf16", "f32", "i8"}));
  if (!isChained && wants("narrow", 15))
    input = getElement(pick({"f8E4M3FN", "f8E5M2"}));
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
  plan.numRows =
      clusterSize > 1 && chance(70) ? clusterSize : pick({1, 2, 2, 3});
  plan.numColumns = isChained ? 1 : pick({1, 1, 2, 3});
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
    plan.numStages = std::clamp<int64_t>(
        (result.target == Target::getAll().back().name ? 96 : 32) * 1024 /
            stageBytes,
        1, between(1, 5));
  return plan;
}

/// The operand that names tile (`row`, `column`) of `array`.
std::string KernelWriter::getTileWindow(const Array &array, const Dims &shape,
                                        const Names &place) {
  Names indices(array.sizes.size() - shape.size(), getConstant(0));
  if (array.traits.isWritable && numBlocks > 1)
    indices.front() = blockNumber;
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
      value = change(value, stored);
  }
  if (stream.isShown && !stream.isCopied)
    store({value, stored});
  // The next trip must see this, so its load cannot be issued ahead.
  if (array.traits.isWritable) {
    std::string &index = place[between(0, 1)];
    index = define("arith.addi $, $ : index", {index, getConstant(1)});
    emit("tile.store $, $ : $ -> $",
         {load(stored, array.traits.range).name,
          getTileWindow(array, stored.shape, place), stored.str(), array.type});
  }
  if (stream.isTransposed)
    value = define("tile.transpose $ : $ -> $",
                   {value, getText(stored), getText(stream.type)});
  return {value, getText(stream.type)};
}

/// The negation of floats, or twice the integers: exact, but done in registers.
std::string KernelWriter::change(const std::string &name, const Type &type) {
  if (type.element.isFloat())
    return define("arith.negf $ : $", {name, type.str()});
  return define("arith.addi $, $ : $", {name, name, type.str()});
}

/// Takes each row's maximum from it, as a softmax does.
Tile KernelWriter::subtractMaximum(const Tile &tile) {
  const Type &type = tile.type;
  bool isFloat = type.element.isFloat();
  Type rows{{type.shape[0]}, type.element};
  std::string greatest = newName(), left = newName(), right = newName();
  emit("$ = tile.reduce $ along 1 : $ -> $ {",
       {greatest, use(tile), type.str(), rows.str()});
  emit("^bb0($: $, $: $):",
       {left, type.element.name, right, type.element.name});
  emit("tile.yield $ : $",
       {define("arith.$ $, $ : $",
               {isFloat ? "maxnumf" : "maxsi", left, right, type.element.name}),
        type.element.name});
  emit("}");
  Type column{{type.shape[0], 1}, type.element};
  greatest = define("tile.expand_dims $ along 1 : $ -> $",
                    {greatest, rows.str(), column.str()});
  greatest =
      define("tile.broadcast $ : $ -> $", {greatest, column.str(), type.str()});
  return apply(isFloat ? "arith.subf" : "arith.subi", {tile, {greatest, type}});
}

/// Adds the products of one trip to `sums`. `place` is the row and the column
/// of the result's tile, and the trip.
void KernelWriter::writeTrip(const Pipeline &plan, const Names &place,
                             const std::optional<Carried> &fixedA,
                             Names &sums) {
  std::string row = place[0], column = place[1], trip = place[2],
              zero = getConstant(0);
  const Type &type = plan.getSum();
  Carried a = fixedA ? *fixedA : fetch(plan.a, {row, trip});
  for (std::string &name : sums) {
    Carried left = a;
    Carried right =
        fetch(plan.b, plan.next ? Names{zero, trip} : Names{trip, column});
    Tile sum{name, type, Range::Sum};
    if (wants("arith", plan.next ? 60 : 10))
      sum.name = change(sum.name, type);
    if (plan.next) {
      Tile product = multiply(plan.dot, left, right,
                              makeConstant(plan.dot.sum, Range::Small));
      if (wants("reductions", 50))
        product = subtractMaximum(product);
      product = makeSmall(product, plan.next->a.element);
      left = {use(product), product.type.str()};
      right = fetch(plan.v, {trip, zero});
    }
    for (int count = chance(10) ? 2 : 1; count > 0; --count)
      sum = multiply(plan.next.value_or(plan.dot), left, right, sum);
    name = use(sum);
    if (chance(5))
      store(sum);
    column = define("arith.addi $, $ : index", {column, getConstant(1)});
  }
  if (chance(10))
    writeStatements(1);
}

/// A loop that adds to `sums`, perhaps in only some of its trips.
Names KernelWriter::writeTrips(const Pipeline &plan, const std::string &row,
                               const std::string &column, const Names &sums) {
  // As under a causal mask, the blocks of a cluster may disagree on it.
  std::string numTrips = getIndex(plan.numTrips);
  if (chance(15))
    numTrips = define("arith.subi $, $ : index", {numTrips, row});
  std::optional<Carried> fixedA;
  if (plan.next || chance(10))
    fixedA = fetch(plan.a, {row, getConstant(0)});

  Names types(sums.size(), plan.getSum().str());
  auto writeBody = [&](const std::string &trip, Names values) {
    Names before = values;
    std::string branch = wants("if", 10) ? newName() : "";
    int64_t count = values.size();
    if (!branch.empty())
      emit("$:$ = scf.if $ -> ($) {",
           {branch, count,
            define("arith.cmpi ne, $, $ : index", {trip, getIndexBelow(3)}),
            types});
    writeRegion([&] { writeTrip(plan, {row, column, trip}, fixedA, values); });
    if (branch.empty())
      return values;
    emit("scf.yield $ : $", {values, types});
    emit("} else {");
    emit("scf.yield $ : $", {before, types});
    emit("}");
    return getResults(branch, 0, count);
  };
  SmallVector<Carried> carried;
  for (const std::string &sum : sums)
    carried.push_back({sum, types.front()});
  return writeLoop(carried, numTrips, writeBody, plan.numStages);
}

/// Computes one tile of the result, and stores it.
void KernelWriter::writeResultTile(const Pipeline &plan, const std::string &row,
                                   const std::string &column) {
  const Type &type = plan.getSum();
  bool hasRoomForTwo = countElements(type.shape) <= 32 * numWarps * warpSize;
  Names sums(hasRoomForTwo && chance(15) ? 2 : 1);
  for (std::string &sum : sums)
    sum = chance(70)
              ? define("arith.constant dense<$> : $",
                       {type.element.isFloat() ? "0.0" : "0", type.str()})
              : use(getTile(type, getOperandRange(plan.dot)));
  for (int count = chance(15) ? 2 : 1; count > 0; --count)
    sums = writeTrips(plan, row, column, sums);
  if (sums.size() > 1)
    store({sums.back(), type});

  Tile sum{sums.front(), type};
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
  // A cluster that takes a whole column of tiles shares its B.
  bool isByCluster = plan.numRows == clusterSize && wants("clusters");
  auto write = [&](const std::string &number) {
    if (isByCluster)
      return writeResultTile(plan, define("gpu.cluster_block_id x"), number);
    std::string numRows = getConstant(plan.numRows);
    std::string row = define("arith.remui $, $ : index", {number, numRows});
    writeResultTile(plan, row,
                    define("arith.divui $, $ : index", {number, numRows}));
  };
  std::string first =
      define("gpu.$ x", {isByCluster ? "cluster_id" : "block_id"});
  if (chance(50))
    return write(first);

  std::string number = newName("i");
  emit("scf.for $ = $ to $ step $ {",
       {number, first,
        getIndex(plan.numColumns * (isByCluster ? 1 : plan.numRows)),
        define("gpu.$ x", {isByCluster ? "cluster_dim" : "grid_dim"})});
  writeRegion([&] { write(number); });
  emit("}");
}
