//===- ControlFlow.cpp - Random loops and branches ------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

constexpr int kMostDepth = 2;
constexpr StringRef kTokenType = "!tile.token";

void KernelWriter::writeRegion(function_ref<void()> write,
                               function_ref<void()> finish) {
  size_t numTiles = tiles.size(), numBuffers = buffers.size();
  size_t numCounters = counters.size();
  ++depth;
  write();

  // A little stays dead, for the compiler to remove.
  for (size_t i = numBuffers; i < buffers.size(); ++i)
    if (Buffer buffer = buffers[i];
        isUnread(buffer) && chance(90) && acquire(buffer, /*isWrite=*/false))
      add(localLoad(buffer, pickLayout(buffer.type.shape)));
  for (size_t i = numTiles; i < tiles.size(); ++i)
    if (Tile tile = tiles[i]; !used.contains(tile.name) && chance(97))
      store(tile);

  // A copy needs no wait if nothing can touch its elements again.
  waitFor([&](const Copy &copy) {
    bool isOver = depth == 1 || (copy.buffer.depth == depth &&
                                 !copy.array->traits.isWritable);
    return copy.depth == depth && !copy.isCargo && (!isOver || chance(50));
  });
  if (finish)
    finish();
  llvm::erase_if(copies, [&](const Copy &copy) { return copy.depth == depth; });
  tiles.resize(numTiles);
  buffers.resize(numBuffers);
  counters.resize(numCounters);
  --depth;
}

static Names getTypes(ArrayRef<Carried> carried) {
  return llvm::map_to_vector(carried, [](const Carried &c) { return c.type; });
}

Names fuzz::getResults(const std::string &name, int64_t first, int64_t count) {
  Names results;
  for (int64_t i = first; i < first + count; ++i)
    results.push_back(substitute("$#$", {name, i}));
  return results;
}

std::string KernelWriter::pickTripCount() {
  return chance(15) ? getIndexBelow(4) : getIndex(pick({0, 1, 1, 2, 3, 5, 7}));
}

/// An `scf.for` or an `scf.while`. `body` gets the number of the trip.
Names KernelWriter::writeLoop(ArrayRef<Carried> carried,
                              const std::string &numTrips, LoopBody body,
                              int64_t numStages) {
  std::string loop = newName(), index = newName("i");
  Names types = getTypes(carried), values, inits;
  for (const Carried &value : carried) {
    values.push_back(newName());
    inits.push_back(values.back() + " = " + value.name);
  }
  int64_t count = carried.size();
  if (chance(25)) {
    types.insert(types.begin(), "index");
    inits.insert(inits.begin(), index + " = " + getConstant(0));
    Names all = values, arguments;
    all.insert(all.begin(), index);
    for (auto [name, type] : llvm::zip_equal(all, types))
      arguments.push_back(name + ": " + type);
    emit("$:$ = scf.while ($) : ($) -> ($) {",
         {loop, count + 1, inits, types, types});
    emit("scf.condition($) $ : $",
         {define("arith.cmpi slt, $, $ : index", {index, numTrips}), all,
          types});
    emit("} do {");
    emit("^bb0($):", {arguments});
    Names yields = body(index, values);
    yields.insert(yields.begin(),
                  define("arith.addi $, $ : index", {index, getConstant(1)}));
    emit("scf.yield $ : $", {yields, types});
    emit("}");
    return getResults(loop, 1, count);
  }

  bool isPlain = chance(70);
  std::string lower = isPlain ? getConstant(0) : getIndex(between(-3, 3));
  int64_t stride = isPlain ? 1 : between(2, 3);
  std::string step = getConstant(stride), upper = numTrips;
  if (!isPlain) {
    // The last trip may start anywhere within a step of the upper bound.
    std::string span = define("arith.muli $, $ : index", {numTrips, step});
    upper = define("arith.subi $, $ : index",
                   {define("arith.addi $, $ : index", {lower, span}),
                    getConstant(between(0, stride - 1))});
  }
  if (carried.empty())
    emit("scf.for $ = $ to $ step $ {", {index, lower, upper, step});
  else
    emit("$:$ = scf.for $ = $ to $ step $ iter_args($) -> ($) {",
         {loop, count, index, lower, upper, step, inits, types});
  if (!isPlain)
    index = define("arith.divui $, $ : index",
                   {define("arith.subi $, $ : index", {index, lower}), step});
  Names yields = body(index, values);
  if (!carried.empty())
    emit("scf.yield $ : $", {yields, types});
  emit("}$", {numStages ? substitute(" {tile.stages = $}", {numStages}) : ""});
  return getResults(loop, 0, count);
}

//===----------------------------------------------------------------------===//
// Loops and branches of any statements
//===----------------------------------------------------------------------===//

/// Takes some tiles, and some of the copies in flight.
Cargo KernelWriter::pickCargo() {
  Cargo cargo;
  for (int count = pick({0, 1, 1, 2}); count > 0; --count) {
    Tile tile = pickTile();
    cargo.tiles.push_back({use(tile), tile.type});
    cargo.values.push_back({tile.name, tile.type.str()});
  }
  if (copies.empty() && wants("copies", 40))
    writeCopy();
  llvm::erase_if(copies, [&](const Copy &copy) {
    if (copy.depth != depth || copy.isCargo || chance(40))
      return false;
    cargo.copies.push_back(copy);
    cargo.values.push_back({copy.token, kTokenType.str()});
    return true;
  });
  return cargo;
}

/// Puts the cargo in scope, under the names `values`.
void KernelWriter::unload(const Cargo &cargo, ArrayRef<std::string> values) {
  for (const Tile &tile : cargo.tiles)
    add({values.consume_front(), tile.type});
  for (Copy copy : cargo.copies) {
    copy.token = values.consume_front();
    copy.depth = depth;
    copies.push_back(copy);
  }
}

/// A region that gets the cargo as `values`, and returns what it yields. A copy
/// goes on, starts anew on the same elements, or gives way to no copy.
Names KernelWriter::writeCarrier(const Cargo &cargo,
                                 ArrayRef<std::string> values,
                                 StringRef counter) {
  Names yields;
  auto write = [&] {
    if (!counter.empty())
      counters.push_back(counter.str());
    unload(cargo, values);
    for (Copy &copy : MutableArrayRef(copies).take_back(cargo.copies.size()))
      copy.isCargo = true;
    writeStatements(
        between(1, std::max<int64_t>(options.size / 2 - depth + 2, 1)));
    for (auto [tile, name] : llvm::zip(cargo.tiles, values)) {
      Tile next = getTile(tile.type);
      yields.push_back(
          use(chance(70) ? combine({name, tile.type}, next) : next));
    }
  };
  writeRegion(write, [&] {
    for (auto [copy, token] :
         llvm::zip_equal(cargo.copies, values.drop_front(cargo.tiles.size()))) {
      auto isThis = [&](const Copy &other) { return other.token == token; };
      if (llvm::any_of(copies, isThis) && chance(25)) {
        yields.push_back(token);
        continue;
      }
      waitFor(isThis);
      // The tokens that meet need not come from one mechanism.
      Copy next = copy;
      if (chance(20))
        next.via = "";
      yields.push_back(chance(20)
                           ? define("tile.no_token")
                           : start(next, chance(25) ? getCondition() : ""));
    }
  });
  return yields;
}

bool KernelWriter::writeFor() {
  if (depth > kMostDepth)
    return false;
  Cargo cargo = pickCargo();
  unload(cargo, writeLoop(cargo.values, pickTripCount(),
                          [&](const std::string &trip, Names values) {
                            return writeCarrier(cargo, values, trip);
                          }));
  return true;
}

bool KernelWriter::writeIf() {
  if (depth > kMostDepth)
    return false;
  Cargo cargo = pickCargo();
  std::string branch = newName();
  Names types = getTypes(cargo.values);
  Names values = llvm::map_to_vector(cargo.values,
                                     [](const Carried &c) { return c.name; });
  int64_t count = values.size();
  if (values.empty())
    emit("scf.if $ {", {getCondition()});
  else
    emit("$:$ = scf.if $ -> ($) {", {branch, count, getCondition(), types});
  for (bool isThen : {true, false}) {
    Names yields =
        isThen || chance(50) ? writeCarrier(cargo, values, "") : values;
    if (!values.empty())
      emit("scf.yield $ : $", {yields, types});
    emit(isThen ? "} else {" : "}");
  }
  unload(cargo, getResults(branch, 0, count));
  return true;
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

/// A loop that copies some trips ahead, into the stages of one allocation or
/// into several allocations whose views rotate, and adds up what arrives.
bool KernelWriter::writeRing() {
  std::optional<Dot> dot;
  if (wants("dots", 45))
    dot = planDot();
  Type type = dot ? dot->a : Type{pickShape(), pickElement()};
  int64_t numStages = between(2, 4);
  if (depth > kMostDepth || !wants("copies") || !hasRoomFor(type, numStages))
    return false;
  Type sumType =
      dot ? dot->sum : Type{type.shape, type.element, pickLayout(type.shape)};
  Range range = dot ? getOperandRange(*dot) : Range::Any;
  Tile sum = getTile(sumType, range);

  Buffer plan = planBuffer(type, range, /*isStage=*/true), ring;
  bool rotates = chance(30), refillsFirst = chance(60), skips = chance(50);
  std::vector<Buffer> stages;
  if (!rotates)
    ring = allocate(plan, numStages);
  for (int64_t i = 0; i < numStages; ++i)
    stages.push_back(rotates ? allocate(plan) : getStage(ring, getConstant(i)));

  std::string numTrips = pickTripCount();
  Copy copy = planCopy(stages[0], /*isStore=*/false, /*mayBeWritten=*/false);
  auto prefetch = [&](const Buffer &stage, const std::string &trip) {
    copy.buffer = stage;
    return start(
        copy,
        skips ? define("arith.cmpi slt, $, $ : index", {trip, numTrips}) : "");
  };
  int64_t numAhead = numStages - refillsFirst;
  SmallVector<Carried> carried = {{use(sum), sumType.str()}};
  for (int64_t i = 0; i < numAhead; ++i)
    carried.push_back({prefetch(stages[i], getConstant(i)), kTokenType.str()});
  if (rotates)
    for (const Buffer &stage : stages)
      carried.push_back({stage.name, stage.type.getBufferText()});

  auto writeTrip = [&](const std::string &trip, Names values) {
    auto getStageOf = [&](const std::string &index, int64_t distance) {
      if (!rotates)
        return getStage(ring, define("arith.remui $, $ : index",
                                     {index, getConstant(numStages)}));
      Buffer stage = stages[0];
      stage.name = values[1 + numAhead + distance % numStages];
      return stage;
    };
    std::string token;
    auto refill = [&] {
      std::string next =
          define("arith.addi $, $ : index", {trip, getConstant(numAhead)});
      token = prefetch(getStageOf(next, numAhead), next);
    };
    auto write = [&] {
      counters.push_back(trip);
      emit("tile.async_wait $", {values[1]});
      if (refillsFirst)
        refill();
      Buffer stage = buffers.emplace_back(getStageOf(trip, 0));
      // A sum that starts small stays within its range.
      Tile total{values[0], sumType,
                 sumType.element.bitWidth >= 32 ? Range::Sum : Range::Any};
      if (dot) {
        Carried a = getOperand(*dot, 0, stage), b = getOperand(*dot, 1);
        total = multiply(*dot, a, b, total);
      } else {
        total = combine(total, localLoad(stage, sumType.layout));
      }
      values[0] = use(total);
      writeStatements(between(0, 1));
    };
    writeRegion(write, [&] {
      if (!refillsFirst)
        refill();
    });
    values[1] = token;
    auto views = values.begin() + 1 + numAhead;
    std::rotate(values.begin() + 1, values.begin() + 2, views);
    if (rotates)
      std::rotate(views, views + 1, values.end());
    return values;
  };
  Names results = writeLoop(carried, numTrips, writeTrip);
  for (int64_t i : pickOrder(numAhead))
    if (chance(50))
      emit("tile.async_wait $", {results[1 + i]});
  add({results[0], sumType});
  return true;
}
