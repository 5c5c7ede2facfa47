//===- Block.cpp - Runs one block of a kernel -----------------------------===//

#include "BlockRunner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

Datum interpreter::makeScalar(uint64_t bits) {
  return std::make_shared<const Tile>(1, bits);
}

LogicalResult interpreter::runBlock(const Launch &launch, Grid blockId) {
  Data data(launch.arguments.begin(), launch.arguments.end());
  return BlockRunner(launch, blockId).run(launch.kernel->getRegion(0), data);
}

ArrayRef<int64_t> interpreter::getShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

Strided interpreter::getRowMajor(Value value) {
  return Strided::getRowMajor(getShape(value));
}

Tile interpreter::gather(const Tile &source, const Strided &part) {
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
            memref::DimOp, memref::SubViewOp, memref::TransposeOp,
            memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
            memref::CollapseShapeOp, memref::ExpandShapeOp, StageOp,
            TransposeOp, ConcatOp, DotOp, IotaOp, BroadcastOp, JoinOp, SplitOp,
            LocalStoreOp, AsyncCopyOp, AsyncStoreOp, AsyncWaitOp, PrintOp>(
          [&](auto op) { return run(op); })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [&](auto op) { return runAffine(op, op.getMap()); })
      .Case<AtomicAddOp, AtomicReduceOp>([&](auto op) {
        return runStore(op, op.getValue(), op.getMemref(), op.getIndices());
      })
      .Case<ReduceOp, ScanOp>([&](auto op) {
        return runCombination(op, op.getSources(), op.getDim());
      })
      .Case<ConvertLayoutOp, ExpandDimsOp, ReshapeOp, memref::CastOp,
            memref::AssumeAlignmentOp, memref::MemorySpaceCastOp,
            tensor::CastOp>([&](Operation *op) {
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
      .Case<gpu::ClusterIdOp, gpu::ClusterDimOp, gpu::ClusterBlockIdOp,
            gpu::ClusterDimBlocksOp>([&](auto op) {
        auto dim = unsigned(op.getDimension());
        int64_t size = launch.cluster[dim];
        return define(
            op.getResult(),
            makeScalar(isa<gpu::ClusterIdOp>(*op)        ? blockId[dim] / size
                       : isa<gpu::ClusterBlockIdOp>(*op) ? blockId[dim] % size
                       : isa<gpu::ClusterDimOp>(*op) ? launch.grid[dim] / size
                                                     : size));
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
      .Case([&](BitcastOp op) {
        return define(op.getResult(),
                      evaluateBitcast(op, getTile(op.getSource())));
      })
      .Case([&](DequantizeOp op) {
        auto operands = llvm::map_to_vector(
            op->getOperands(), [&](Value tile) { return &getTile(tile); });
        return define(op.getResult(), evaluateDequantize(op, operands));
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
