//===- Block.cpp - Runs one block of a kernel -----------------------------===//

#include "Block.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

namespace {
using Data = SmallVector<Datum, 4>;

class BlockRunner {
public:
  BlockRunner(const Launch &launch, Grid blockId)
      : launch(launch), blockId(blockId) {}

  /// Runs the entry block of `region`, and replaces `data`, its arguments, with
  /// the operands of its terminator.
  LogicalResult run(Region &region, Data &data);

private:
  LogicalResult dispatch(Operation *op);
  LogicalResult runElementwise(Operation *op);
  LogicalResult run(arith::ConstantOp op);
  LogicalResult run(scf::ForOp op);
  LogicalResult run(scf::WhileOp op);
  LogicalResult run(scf::IndexSwitchOp op);
  LogicalResult runBranch(Operation *op, Region &region);
  LogicalResult run(memref::DimOp op);
  LogicalResult run(memref::SubViewOp op);
  LogicalResult run(StageOp op);
  LogicalResult run(TransposeOp op);
  LogicalResult run(ConcatOp op);
  LogicalResult run(DotOp op);
  LogicalResult run(IotaOp op);
  LogicalResult run(BroadcastOp op);
  LogicalResult run(JoinOp op);
  LogicalResult run(SplitOp op);
  LogicalResult runCombination(Operation *op, ValueRange sources, unsigned dim);
  LogicalResult run(AtomicAddOp op);
  LogicalResult run(LocalStoreOp op);
  LogicalResult run(AsyncCopyOp op);
  LogicalResult run(AsyncStoreOp op);
  LogicalResult run(AsyncWaitOp op);
  LogicalResult run(PrintOp op);
  LogicalResult runLoad(Operation *op, Value memref, ValueRange indices,
                        Value fill);
  LogicalResult runStore(Operation *op, Value value, Value memref,
                         ValueRange indices);

  /// Checks that `op` may touch the window of `view` that has the shape of
  /// `local` and starts at `indices`, or at zero if there are none.
  FailureOr<Access> touch(Operation *op, Value view, ValueRange indices,
                          Value local, bool isWrite);
  Window getWindow(Operation *op, const Strided &array, ValueRange indices,
                   Value local);
  LogicalResult checkWritten(Operation *op, const Access &buffer,
                             const Window &used);

  /// The elements of a tile, or of a buffer that `op` reads.
  FailureOr<Tile> getElements(Operation *op, Value value);
  Tile getFilled(Value local, Value fill);
  LogicalResult startCopy(Operation *op, SmallVector<Access, 2> accesses);
  InFlightDiagnostic fault(Operation *op, const Twine &message);

  const Tile &getTile(Value value) {
    return *std::get<std::shared_ptr<const Tile>>(values.at(value));
  }
  const View &getView(Value value) { return std::get<View>(values.at(value)); }
  int64_t getInteger(Value value) {
    return Format(value.getType()).toSigned(getTile(value).bits[0]);
  }
  Indices getIntegers(ArrayRef<OpFoldResult> integers);
  Data getData(ValueRange range) {
    return llvm::map_to_vector<4>(
        range, [&](Value value) { return values.at(value); });
  }

  /// These succeed, so that an op's last step can be returned.
  LogicalResult define(Value value, Datum datum) {
    values.insert_or_assign(value, std::move(datum));
    return success();
  }
  LogicalResult define(Value value, Tile tile) {
    return define(value, std::make_shared<const Tile>(std::move(tile)));
  }
  LogicalResult define(ValueRange range, ArrayRef<Datum> data) {
    for (auto [value, datum] : llvm::zip_equal(range, data))
      values.insert_or_assign(value, datum);
    return success();
  }

  const Launch &launch;
  Grid blockId;
  DenseMap<Value, Datum> values;
  std::vector<std::shared_ptr<Copy>> inFlight;
};
} // namespace

Datum interpreter::makeScalar(uint64_t bits) {
  return std::make_shared<const Tile>(1, bits);
}

LogicalResult interpreter::runBlock(const Launch &launch, Grid blockId) {
  Data data(launch.arguments.begin(), launch.arguments.end());
  return BlockRunner(launch, blockId).run(launch.kernel->getRegion(0), data);
}

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static Strided getRowMajor(Value value) {
  return Strided::getRowMajor(getShape(value));
}

/// The elements of `source` that `part` selects.
static Tile gather(const Tile &source, const Strided &part) {
  Window window(part);
  Tile result(window.getNumElements());
  window.forEach([&](int64_t element, int64_t position) {
    result.copyElement(element, source, position);
  });
  return result;
}

Indices BlockRunner::getIntegers(ArrayRef<OpFoldResult> integers) {
  return llvm::map_to_vector<4>(integers, [&](OpFoldResult integer) {
    if (auto value = dyn_cast<Value>(integer))
      return getInteger(value);
    return cast<IntegerAttr>(cast<Attribute>(integer)).getInt();
  });
}

InFlightDiagnostic BlockRunner::fault(Operation *op, const Twine &message) {
  // Not `op->emitError`, whose note would print the whole op.
  return emitError(op->getLoc()) << formatv("in block ({0}, {1}, {2}), ",
                                            blockId[0], blockId[1], blockId[2])
                                 << op->getName() << ' ' << message;
}

LogicalResult BlockRunner::dispatch(Operation *op) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<arith::ConstantOp, scf::ForOp, scf::WhileOp, scf::IndexSwitchOp,
            memref::DimOp, memref::SubViewOp, StageOp, TransposeOp, ConcatOp,
            DotOp, IotaOp, BroadcastOp, JoinOp, SplitOp, AtomicAddOp,
            LocalStoreOp, AsyncCopyOp, AsyncStoreOp, AsyncWaitOp, PrintOp>(
          [&](auto op) { return run(op); })
      .Case<ReduceOp, ScanOp>([&](auto op) {
        return runCombination(op, op.getSources(), op.getDim());
      })
      .Case<ConvertLayoutOp, ExpandDimsOp, ReshapeOp, memref::CastOp,
            memref::AssumeAlignmentOp, tensor::CastOp>([&](Operation *op) {
        return define(op->getResult(0), values.at(op->getOperand(0)));
      })
      .Case([&](arith::SelectOp op) {
        if (!op.getType().isIntOrIndexOrFloat() &&
            !isa<TensorType>(op.getType()))
          return define(op.getResult(), values.at(getInteger(op.getCondition())
                                                      ? op.getTrueValue()
                                                      : op.getFalseValue()));
        return runElementwise(op);
      })
      .Case([&](scf::IfOp op) {
        return runBranch(op,
                         op->getRegion(getInteger(op.getCondition()) ? 0 : 1));
      })
      .Case([&](scf::ExecuteRegionOp op) {
        return runBranch(op, op.getRegion());
      })
      .Case([&](gpu::BlockIdOp op) {
        return define(op.getResult(),
                      makeScalar(blockId[unsigned(op.getDimension())]));
      })
      .Case([&](gpu::GridDimOp op) {
        return define(op.getResult(),
                      makeScalar(launch.grid[unsigned(op.getDimension())]));
      })
      .Case([&](gpu::BarrierOp) { return success(); })
      .Case([&](tensor::SplatOp op) {
        return define(op.getResult(), getFilled(op, op.getInput()));
      })
      .Case([&](memref::LoadOp op) {
        return runLoad(op, op.getMemref(), op.getIndices(), nullptr);
      })
      .Case<LoadOp, MaskedLoadOp, GatherOp>([&](auto op) {
        return runLoad(op, op.getMemref(), op.getIndices(), op.getFill());
      })
      .Case<memref::StoreOp, StoreOp, MaskedStoreOp, ScatterOp>([&](auto op) {
        return runStore(op, op.getValue(), op.getMemref(), op.getIndices());
      })
      .Case([&](ExtractSliceOp op) {
        Strided part = getRowMajor(op.getSource())
                           .slice(op.getOffsets(), getShape(op), op.getSteps());
        return define(op.getResult(), gather(getTile(op.getSource()), part));
      })
      .Case([&](AllocOp op) {
        return define(op.getResult(),
                      View{std::make_shared<Memory>(op), getRowMajor(op)});
      })
      .Case([&](SubviewOp op) {
        return define(op.getResult(),
                      getView(op.getSource())
                          .slice(op, getIntegers(op.getMixedOffsets()),
                                 getShape(op), op.getSteps()));
      })
      .Case([&](LocalLoadOp op) {
        FailureOr<Tile> tile = getElements(op, op.getBuffer());
        return failed(tile) ? failure()
                            : define(op.getResult(), std::move(*tile));
      })
      .Case([&](NoTokenOp op) {
        return define(op.getResult(), std::shared_ptr<Copy>());
      })
      .Default([&](Operation *op) { return runElementwise(op); });
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

LogicalResult BlockRunner::run(Region &region, Data &data) {
  Block &block = region.front();
  (void)define(block.getArguments(), data);
  for (Operation &op : block.without_terminator())
    if (failed(dispatch(&op)))
      return failure();
  data = getData(block.getTerminator()->getOperands());
  return success();
}

LogicalResult BlockRunner::runBranch(Operation *op, Region &region) {
  Data data;
  if (!region.empty() && failed(run(region, data)))
    return failure();
  return define(op->getResults(), data);
}

LogicalResult BlockRunner::run(scf::IndexSwitchOp op) {
  const int64_t *found = llvm::find(op.getCases(), getInteger(op.getArg()));
  return runBranch(op,
                   found == op.getCases().end()
                       ? op.getDefaultRegion()
                       : op.getCaseRegions()[found - op.getCases().begin()]);
}

LogicalResult BlockRunner::run(scf::ForOp op) {
  auto get = [&](Value value) -> __int128 {
    if (op.getUnsignedCmp())
      return getTile(value).bits[0];
    return getInteger(value);
  };
  __int128 lower = get(op.getLowerBound()), upper = get(op.getUpperBound());
  __int128 step = get(op.getStep());
  if (step <= 0 && lower < upper)
    return fault(op, formatv("would never end: expected a positive step, got "
                             "{0}; count upward",
                             int64_t(step)));
  Format format(op.getInductionVar().getType());
  Data data = getData(op.getInitArgs());
  for (__int128 i = lower; i < upper; i += step) {
    data.insert(data.begin(), makeScalar(format.truncate(i)));
    if (failed(run(op.getRegion(), data)))
      return failure();
  }
  return define(op.getResults(), data);
}

LogicalResult BlockRunner::run(scf::WhileOp op) {
  Data data = getData(op.getInits());
  while (succeeded(run(op.getBefore(), data))) {
    data.erase(data.begin());
    if (!getInteger(op.getConditionOp().getCondition()))
      return define(op.getResults(), data);
    if (failed(run(op.getAfter(), data)))
      break;
  }
  return failure();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

LogicalResult BlockRunner::runElementwise(Operation *op) {
  SmallVector<const Tile *, 3> operands;
  for (Value operand : op->getOperands())
    if (auto *tile = std::get_if<0>(&values.at(operand)))
      operands.push_back(tile->get());
  if (!isElementwise(op) || operands.size() != op->getNumOperands())
    return emitError(op->getLoc())
           << "the interpreter does not know " << op->getName()
           << "; it runs kernels on whole tiles, before they are lowered, so "
              "use the simulator for per-thread code";
  for (OpResult result : op->getResults()) {
    FailureOr<Tile> tile =
        evaluateElementwise(result, operands, launch.tracksErrors);
    if (failed(tile))
      return failure();
    (void)define(result, std::move(*tile));
  }
  return success();
}

static uint64_t getBits(Attribute number) {
  if (auto integer = dyn_cast<IntegerAttr>(number))
    return integer.getValue().getZExtValue();
  return cast<FloatAttr>(number).getValue().bitcastToAPInt().getZExtValue();
}

LogicalResult BlockRunner::run(arith::ConstantOp op) {
  if (isa<IntegerAttr, FloatAttr>(op.getValue()))
    return define(op.getResult(), makeScalar(getBits(op.getValue())));
  auto dense = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!dense)
    return emitError(op.getLoc(), "the interpreter cannot read this kind of "
                                  "constant; write it as dense<...>");
  Tile tile(dense.size(), getBits(*dense.value_begin<Attribute>()));
  if (!dense.isSplat())
    llvm::transform(dense.getValues<Attribute>(), tile.bits.begin(), getBits);
  return define(op.getResult(), std::move(tile));
}

Tile BlockRunner::getFilled(Value local, Value fill) {
  Tile tile(ShapedType::getNumElements(getShape(local)));
  if (fill) {
    const Tile &scalar = getTile(fill);
    for (size_t i = 0; i < tile.bits.size(); ++i)
      tile.copyElement(i, scalar, 0);
  }
  return tile;
}

LogicalResult BlockRunner::run(TransposeOp op) {
  if (isa<SharedType>(op.getType())) {
    View view = getView(op.getSource());
    view.array = view.array.permute(op.getPermutation());
    return define(op.getResult(), std::move(view));
  }
  Strided permuted = getRowMajor(op.getSource()).permute(op.getPermutation());
  return define(op.getResult(), gather(getTile(op.getSource()), permuted));
}

LogicalResult BlockRunner::run(ConcatOp op) {
  Tile result = getFilled(op, nullptr);
  Indices offsets(op.getType().getRank(), 0);
  for (Value piece : op.getPieces()) {
    const Tile &source = getTile(piece);
    Window(getRowMajor(op), offsets, getShape(piece))
        .forEach([&](int64_t element, int64_t position) {
          result.copyElement(position, source, element);
        });
    offsets[op.getDim()] += getShape(piece)[op.getDim()];
  }
  return define(op.getResult(), std::move(result));
}

LogicalResult BlockRunner::run(IotaOp op) {
  Tile result = getFilled(op, nullptr);
  Strided array = getRowMajor(op);
  Format format(op.getType());
  for (auto [element, bits] : llvm::enumerate(result.bits))
    bits = format.truncate(element / array.strides[op.getDim()] %
                           array.sizes[op.getDim()]);
  return define(op.getResult(), std::move(result));
}

LogicalResult BlockRunner::run(BroadcastOp op) {
  Strided array = getRowMajor(op.getSource());
  for (auto [size, stride] : llvm::zip_equal(array.sizes, array.strides))
    if (size == 1)
      stride = 0;
  array.sizes.assign(getShape(op));
  return define(op.getResult(), gather(getTile(op.getSource()), array));
}

LogicalResult BlockRunner::run(JoinOp op) {
  Tile result = getFilled(op, nullptr);
  const Tile *halves[] = {&getTile(op.getFirst()), &getTile(op.getSecond())};
  for (size_t i = 0; i < result.bits.size(); ++i)
    result.copyElement(i, *halves[i % 2], i / 2);
  return define(op.getResult(), std::move(result));
}

LogicalResult BlockRunner::run(SplitOp op) {
  for (OpResult half : op->getResults()) {
    Strided array = getRowMajor(op.getSource());
    array.offset = half.getResultNumber();
    array.sizes.back() = 1;
    (void)define(half, gather(getTile(op.getSource()), array));
  }
  return success();
}

LogicalResult BlockRunner::runCombination(Operation *op, ValueRange sources,
                                          unsigned dim) {
  auto combine = [&](SmallVector<Tile> &tiles) {
    Data data;
    for (Tile &tile : tiles)
      data.push_back(std::make_shared<const Tile>(std::move(tile)));
    if (failed(run(op->getRegion(0), data)))
      return failure();
    tiles.clear();
    for (const Datum &datum : data)
      tiles.push_back(*std::get<0>(datum));
    return success();
  };
  FailureOr<SmallVector<Tile>> results = evaluateCombination(
      op, dim,
      llvm::map_to_vector(sources,
                          [&](Value source) { return &getTile(source); }),
      combine, launch.tracksErrors);
  if (failed(results))
    return failure();
  for (auto [result, tile] : llvm::zip_equal(op->getResults(), *results))
    (void)define(result, std::move(tile));
  return success();
}

LogicalResult BlockRunner::run(DotOp op) {
  FailureOr<Tile> a = getElements(op, op.getA());
  if (failed(a))
    return failure();
  FailureOr<Tile> b = getElements(op, op.getB());
  if (failed(b))
    return failure();
  return define(op.getResult(), evaluateDot(op, *a, *b, getTile(op.getC()),
                                            launch.tracksErrors));
}

LogicalResult BlockRunner::run(PrintOp op) {
  FailureOr<Tile> tile = getElements(op, op.getValue());
  if (failed(tile))
    return failure();
  printTable(op, *tile, blockId, launch.output);
  return success();
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

LogicalResult BlockRunner::run(memref::DimOp op) {
  ArrayRef<int64_t> sizes = getView(op.getSource()).array.sizes;
  int64_t dim = getInteger(op.getIndex());
  if (uint64_t(dim) >= sizes.size())
    return fault(op, formatv("expected a dimension below the rank of {0}, got "
                             "{1}; count dimensions from 0",
                             sizes.size(), dim));
  return define(op.getResult(), makeScalar(sizes[dim]));
}

LogicalResult BlockRunner::run(memref::SubViewOp op) {
  View view = getView(op.getSource())
                  .slice(op, getIntegers(op.getMixedOffsets()),
                         getIntegers(op.getMixedSizes()),
                         getIntegers(op.getMixedStrides()));
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (unsigned dim = dropped.size(); dim-- > 0;)
    if (dropped[dim])
      view.array.dropDimension(dim);
  return define(op.getResult(), std::move(view));
}

LogicalResult BlockRunner::run(StageOp op) {
  Indices sizes(getShape(op.getSource())), offsets(sizes.size(), 0);
  sizes[0] = 1;
  offsets[0] = getInteger(op.getIndex());
  View view = getView(op.getSource()).slice(op, offsets, sizes);
  view.array.dropDimension(0);
  return define(op.getResult(), std::move(view));
}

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
  for (const std::shared_ptr<Copy> &copy : inFlight) {
    for (const Access &other : copy->accesses) {
      if (!isWrite && !other.isWrite)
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
  access->write(getTile(value));
  return success();
}

LogicalResult BlockRunner::run(AtomicAddOp op) {
  FailureOr<Access> access = touch(op, op.getMemref(), op.getIndices(),
                                   op.getValue(), /*isWrite=*/true);
  if (failed(access))
    return failure();
  const Tile &tile = getTile(op.getValue());
  access->window.forEach([&](int64_t element, int64_t position) {
    access->memory->add(position, tile.bits[element], tile.getError(element),
                        launch.tracksErrors);
  });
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
  to->write(tile);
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
