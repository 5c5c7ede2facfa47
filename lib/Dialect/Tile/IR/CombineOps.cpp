//===- CombineOps.cpp - Reductions and scans ------------------------------===//

#include "OpRules.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// Checks that `result` holds the elements of `source` in `shape`, or is one of
/// them if that is empty.
static Error verifyResult(ShapedType source, Type result,
                          ArrayRef<int64_t> shape) {
  if (auto tile = dyn_cast<RankedTensorType>(result); tile && !shape.empty())
    return verifyResultShape(source, tile, shape);
  if (shape.empty() && result == source.getElementType())
    return Error::success();
  return makeError("expected a result of type {0}, got {1}; change it",
                   shape.empty()
                       ? source.getElementType()
                       : RankedTensorType::get(shape, source.getElementType()),
                   result);
}

static Error verifyTypes(Operation *op, TypeRange sources, int64_t dim) {
  if (Error error = verifyTilesAndOptions(op))
    return error;
  if (sources.size() != op->getNumResults())
    return makeError(
        "expected {0} results, got {1}; there is one for each tile",
        sources.size(), op->getNumResults());
  if (sources.empty())
    return makeError("expected at least 1 tile, got 0; name those to combine");
  ArrayRef<int64_t> shape = cast<ShapedType>(sources.front()).getShape();
  if (Error error = verifyDim(dim, shape.size()))
    return error;

  SmallVector<int64_t> resultShape(shape);
  if (isa<ReduceOp>(op))
    resultShape.erase(resultShape.begin() + dim);
  for (auto [type, result] : llvm::zip_equal(sources, op->getResultTypes())) {
    auto source = cast<ShapedType>(type);
    if (source.getShape() != shape)
      return makeError("expected every tile to be {0}, got {1}; broadcast it",
                       formatShape(shape), formatShape(source.getShape()));
    if (Error error = verifyResult(source, result, resultShape))
      return error;
  }
  return Error::success();
}

static bool isScalarArithmetic(Operation &op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return !op.getNumRegions() && isMemoryEffectFree(&op) &&
         llvm::all_of(op.getOperandTypes(), isScalar) &&
         llvm::all_of(op.getResultTypes(), isScalar);
}

static LogicalResult verifyCombiner(Operation *op, TypeRange sources) {
  SmallVector<Type> elements;
  for (Type type : sources)
    elements.push_back(cast<ShapedType>(type).getElementType());
  auto twice = llvm::to_vector(llvm::concat<Type>(elements, elements));

  Block &body = op->getRegion(0).front();
  if (!llvm::equal(body.getArgumentTypes(), twice))
    return op->emitOpError("expected a combiner that takes (")
           << twice << "), got (" << body.getArgumentTypes()
           << "); list an element of each tile, and then again";
  auto yield = dyn_cast<YieldOp>(body.back());
  if (!yield || !llvm::equal(yield.getOperandTypes(), elements))
    return body.back().emitError("expected a tile.yield of (")
           << elements << "); yield an element of each tile";
  for (Operation &inner : body)
    if (!isScalarArithmetic(inner))
      return inner.emitOpError(
          "cannot stand in a combiner, which may hold only "
          "pure ops on scalars; move it out, or use "
          "arith.select for a branch");
  return success();
}

//===----------------------------------------------------------------------===//
// ReduceOp
//===----------------------------------------------------------------------===//

void ReduceOp::getEffects(Effects &effects) {
  addScratchEffects(*this, effects);
}

Speculation::Speculatability ReduceOp::getSpeculatability() {
  return speculateIfPure(*this);
}

LogicalResult ReduceOp::verify() {
  return report(*this, verifyTypes(*this, getSources().getTypes(), getDim()));
}

LogicalResult ReduceOp::verifyRegions() {
  return verifyCombiner(*this, getSources().getTypes());
}

//===----------------------------------------------------------------------===//
// ScanOp
//===----------------------------------------------------------------------===//

void ScanOp::getEffects(Effects &effects) { addScratchEffects(*this, effects); }

Speculation::Speculatability ScanOp::getSpeculatability() {
  return speculateIfPure(*this);
}

LogicalResult ScanOp::verify() {
  return report(*this, verifyTypes(*this, getSources().getTypes(), getDim()));
}

LogicalResult ScanOp::verifyRegions() {
  return verifyCombiner(*this, getSources().getTypes());
}
