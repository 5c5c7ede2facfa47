//===- HostView.cpp - A memref as the host sees it ------------------------===//

#include "tile/Dialect/Tile/Analysis/HostView.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Dialect/Tile/IR/Subviews.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using Kind = HostExpr::Kind;

HostExpr tile::combine(Kind kind, HostExpr left, HostExpr right) {
  HostExpr zero, one{Kind::Constant, 1};
  if (kind == Kind::Add && (left == zero || right == zero))
    return left == zero ? right : left;
  if (kind == Kind::Mul && (left == zero || right == zero))
    return zero;
  if (kind == Kind::Mul && (left == one || right == one))
    return left == one ? right : left;
  return {kind, 0, 0, {std::move(left), std::move(right)}};
}

static std::optional<unsigned> getArgumentIndex(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return argument.getArgNumber();
  return std::nullopt;
}

namespace {
class Tracer {
public:
  std::optional<HostView> traceMemref(Value memref);

private:
  std::optional<HostExpr> traceInteger(OpFoldResult integer);

  /// An expression is a tree, so shared values could make it exponential.
  int stepsLeft = 200;
};
} // namespace

std::optional<HostExpr> Tracer::traceInteger(OpFoldResult integer) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return HostExpr{Kind::Constant, *constant};
  auto value = cast<Value>(integer);
  if (std::optional<unsigned> index = getArgumentIndex(value))
    return HostExpr{Kind::Scalar, *index};
  Operation *op = value.getDefiningOp();
  if (!op || --stepsLeft < 0)
    return std::nullopt;

  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    std::optional<HostView> view = traceMemref(dim.getSource());
    std::optional<int64_t> index = dim.getConstantIndex();
    if (!view || !index || uint64_t(*index) >= view->sizes.size())
      return std::nullopt;
    return view->sizes[*index];
  }
  // The host computes in 64 bits, where narrower arithmetic would wrap.
  if (!value.getType().isIndex() && !value.getType().isInteger(64))
    return std::nullopt;
  if (isa<arith::IndexCastOp, arith::ExtSIOp>(op))
    return traceInteger(op->getOperand(0));

  Kind kind = TypeSwitch<Operation *, Kind>(op)
                  .Case([](arith::AddIOp) { return Kind::Add; })
                  .Case([](arith::SubIOp) { return Kind::Sub; })
                  .Case([](arith::MulIOp) { return Kind::Mul; })
                  .Case([](arith::DivSIOp) { return Kind::Div; })
                  .Case([](arith::RemSIOp) { return Kind::Rem; })
                  .Case([](arith::MinSIOp) { return Kind::Min; })
                  .Case([](arith::MaxSIOp) { return Kind::Max; })
                  .Default(Kind::Constant);
  // Unsigned division agrees with the host's on sizes, which are not negative.
  if (isa<arith::DivUIOp, arith::RemUIOp>(op) &&
      op->getOperand(0).getDefiningOp<memref::DimOp>() &&
      getConstantIntValue(op->getOperand(1)) > 0)
    kind = isa<arith::DivUIOp>(op) ? Kind::Div : Kind::Rem;
  if (kind == Kind::Constant)
    return std::nullopt;
  std::optional<HostExpr> left = traceInteger(op->getOperand(0));
  std::optional<HostExpr> right = traceInteger(op->getOperand(1));
  if (!left || !right)
    return std::nullopt;
  return combine(kind, *left, *right);
}

static HostView getArgumentView(MemRefType type, unsigned index) {
  auto describe = [&](int64_t fixed, Kind kind, unsigned dim) {
    return ShapedType::isDynamic(fixed) ? HostExpr{kind, index, dim}
                                        : HostExpr{Kind::Constant, fixed};
  };
  auto [strides, offset] = type.getStridesAndOffset();
  HostView view{index, describe(offset, Kind::Offset, 0)};
  for (auto [dim, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    view.sizes.push_back(describe(size, Kind::Size, dim));
    view.strides.push_back(describe(stride, Kind::Stride, dim));
  }
  return view;
}

std::optional<HostView> Tracer::traceMemref(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided() || --stepsLeft < 0)
    return std::nullopt;
  if (std::optional<unsigned> index = getArgumentIndex(memref))
    return getArgumentView(type, *index);
  if (auto cast = memref.getDefiningOp<memref::CastOp>())
    return traceMemref(cast.getSource());
  auto subview = memref.getDefiningOp<memref::SubViewOp>();
  std::optional<HostView> source =
      subview ? traceMemref(subview.getSource()) : std::nullopt;
  if (!source)
    return std::nullopt;

  HostView view{source->argument, source->offset};
  llvm::SmallBitVector dropped = getDroppedDims(subview);
  for (auto [dim, stride] : llvm::enumerate(source->strides)) {
    auto offset = traceInteger(subview.getMixedOffsets()[dim]);
    auto size = traceInteger(subview.getMixedSizes()[dim]);
    auto step = traceInteger(subview.getMixedStrides()[dim]);
    if (!offset || !size || !step)
      return std::nullopt;
    view.offset =
        combine(Kind::Add, view.offset, combine(Kind::Mul, *offset, stride));
    if (dropped[dim])
      continue;
    view.sizes.push_back(*size);
    view.strides.push_back(combine(Kind::Mul, *step, stride));
  }
  return view;
}

std::optional<HostView> tile::getHostView(Value memref) {
  return Tracer().traceMemref(memref);
}
