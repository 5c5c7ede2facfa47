//===- Accesses.cpp - Runs accesses and copies ----------------------------===//

#include "BlockRunner.h"

#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

Window BlockRunner::getWindow(Operation *op, const Strided &array,
                              ValueRange indices, Value local) {
  Indices start(array.sizes.size(), 0);
  llvm::transform(indices, start.begin(),
                  [&](Value index) { return getInteger(index); });
  auto steered = dyn_cast<MaskedAccessOp>(op);
  if (!steered)
    return Window(array, start, getShape(local));
  Indices offsets;
  if (Value rows = steered.getRowTile())
    for (uint64_t bits : getTile(rows).bits)
      offsets.push_back(Format(rows.getType()).toSigned(bits));
  ArrayRef<uint64_t> mask;
  if (Value tile = steered.getMaskTile())
    mask = getTile(tile).bits;
  return Window(array, start, getShape(local), offsets, mask);
}

FailureOr<Access> BlockRunner::touch(Operation *op, Value value,
                                     ValueRange indices, Value local,
                                     bool isWrite) {
  const View &view = getView(value);
  if (view.strayOp) {
    InFlightDiagnostic error =
        fault(op, "uses a view that is out of bounds: " + view.strayReason);
    error.attachNote(view.strayOp->getLoc())
        << "the view is made here; keep it inside its source";
    return error;
  }
  Access access(view.memory, getWindow(op, view.array, indices, local),
                isWrite);
  StringRef reduction = isWrite ? getAtomicReduction(op) : StringRef();
  for (const std::shared_ptr<Copy> &copy : inFlight) {
    for (const Access &other : copy->accesses) {
      bool commutes = !reduction.empty() && other.isWrite &&
                      reduction == getAtomicReduction(copy->op);
      if (commutes || (!isWrite && !other.isWrite))
        continue;
      std::optional<int64_t> element = access.findOverlap(other);
      if (!element)
        continue;
      InFlightDiagnostic error = fault(
          op, formatv("{0} {1} before the wait for a copy that {2} it",
                      isWrite ? "writes" : "reads", access.describe(*element),
                      other.isWrite ? "writes" : "reads"));
      error.attachNote(copy->op->getLoc())
          << "the copy starts here; pass its token to tile.async_wait first";
      return error;
    }
  }
  return access;
}

/// Checks the elements of `buffer` that `used`, of the same shape, includes.
LogicalResult BlockRunner::checkWritten(Operation *op, const Access &buffer,
                                        const Window &used) {
  llvm::BitVector unwritten(used.getNumElements());
  buffer.window.forEach([&](int64_t element, int64_t position) {
    if (!buffer.memory->isWritten(position))
      unwritten.set(element);
  });
  if (unwritten.none())
    return success();
  std::optional<int64_t> first;
  used.forEach([&](int64_t element, int64_t) {
    if (!first && unwritten[element])
      first = element;
  });
  if (!first)
    return success();
  InFlightDiagnostic error = fault(op, "reads " + buffer.describe(*first) +
                                           ", which nothing has written");
  error.attachNote(buffer.memory->getAllocation().getLoc())
      << "the buffer is allocated here; store or copy to it first";
  return error;
}

FailureOr<Tile> BlockRunner::getElements(Operation *op, Value value) {
  if (!isa<SharedType>(value.getType()))
    return getTile(value);
  FailureOr<Access> buffer = touch(op, value, {}, value, /*isWrite=*/false);
  if (failed(buffer) || failed(checkWritten(op, *buffer, buffer->window)))
    return failure();
  Tile tile = getFilled(value, nullptr);
  buffer->read(tile);
  return tile;
}

LogicalResult BlockRunner::runLoad(Operation *op, Value memref,
                                   ValueRange indices, Value fill) {
  Value result = op->getResult(0);
  FailureOr<Access> access =
      touch(op, memref, indices, result, /*isWrite=*/false);
  if (failed(access))
    return failure();
  Tile tile = getFilled(result, fill);
  access->read(tile);
  return define(result, std::move(tile));
}

/// Writes `tile`, or combines it with what is there if `op` is an atomic.
static void write(Operation *op, const Access &access, const Tile &tile,
                  bool tracksErrors) {
  StringRef reduction = getAtomicReduction(op);
  if (reduction.empty())
    return access.write(tile);
  access.window.forEach([&](int64_t element, int64_t position) {
    if (reduction == "add")
      access.memory->add(position, tile.bits[element], tile.getError(element),
                         tracksErrors);
    else
      access.memory->combine(position, reduction, tile.bits[element],
                             tile.getError(element));
  });
}

LogicalResult BlockRunner::runStore(Operation *op, Value value, Value memref,
                                    ValueRange indices) {
  FailureOr<Access> access =
      touch(op, memref, indices, value, /*isWrite=*/true);
  if (failed(access))
    return failure();
  if (isa<ScatterOp>(op))
    if (std::optional<int64_t> element = access->findRepeat())
      return fault(op, "writes " + access->describe(*element) +
                           " twice; give each row a place of its own, or use "
                           "tile.atomic_add");
  write(op, *access, getTile(value), launch.tracksErrors);
  return success();
}

LogicalResult BlockRunner::run(LocalStoreOp op) {
  if (!op.getFrom())
    return runStore(op, op.getValue(), op.getBuffer(), {});
  Value buffer = op.getBuffer();
  FailureOr<Access> access = touch(op, buffer, {}, buffer, /*isWrite=*/true);
  if (failed(access))
    return failure();
  Strided part =
      getRowMajor(op.getValue()).slice(*op.getFrom(), getShape(buffer));
  access->write(gather(getTile(op.getValue()), part));
  return success();
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

LogicalResult BlockRunner::startCopy(Operation *op,
                                     SmallVector<Access, 2> accesses) {
  auto copy = std::make_shared<Copy>(Copy{op, nullptr, std::move(accesses)});
  if (!copy->accesses.empty())
    inFlight.push_back(copy);
  return define(op->getResult(0), copy);
}

LogicalResult BlockRunner::run(AsyncCopyOp op) {
  if (op.getCondition() && !getInteger(op.getCondition()))
    return startCopy(op, {});
  Value buffer = op.getBuffer();
  FailureOr<Access> to = touch(op, buffer, {}, buffer, /*isWrite=*/true);
  if (failed(to))
    return failure();
  FailureOr<Access> from =
      touch(op, op.getMemref(), op.getIndices(), buffer, /*isWrite=*/false);
  if (failed(from))
    return failure();
  Tile tile = getFilled(buffer, op.getFill());
  from->read(tile);
  to->write(tile);
  return startCopy(op, {*from, *to});
}

LogicalResult BlockRunner::run(AsyncStoreOp op) {
  if (op.getCondition() && !getInteger(op.getCondition()))
    return startCopy(op, {});
  Value buffer = op.getBuffer();
  FailureOr<Access> from = touch(op, buffer, {}, buffer, /*isWrite=*/false);
  if (failed(from))
    return failure();
  FailureOr<Access> to =
      touch(op, op.getMemref(), op.getIndices(), buffer, /*isWrite=*/true);
  if (failed(to) || failed(checkWritten(op, *from, to->window)))
    return failure();
  Tile tile = getFilled(buffer, nullptr);
  from->read(tile);
  write(op, *to, tile, launch.tracksErrors);
  return startCopy(op, {*from, *to});
}

LogicalResult BlockRunner::run(AsyncWaitOp op) {
  for (Value token : op.getTokens()) {
    const auto &copy = std::get<std::shared_ptr<Copy>>(values.at(token));
    if (!copy)
      continue;
    if (copy->wait) {
      InFlightDiagnostic error = fault(op, "waits on a token a second time");
      error.attachNote(copy->op->getLoc()) << "its copy starts here";
      error.attachNote(copy->wait->getLoc())
          << "the first wait is here; drop one of the two";
      return error;
    }
    copy->wait = op;
    llvm::erase(inFlight, copy);
  }
  return success();
}
