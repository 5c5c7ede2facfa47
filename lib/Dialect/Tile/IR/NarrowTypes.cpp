//===- NarrowTypes.cpp - Elements of at most 8 bits -----------------------===//

#include "tile/Dialect/Tile/IR/NarrowTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

bool tile::isFp8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(type);
}

bool tile::isSmallFloat(Type type) {
  return isFp8(type) || isa<Float8E8M0FNUType, Float4E2M1FNType>(type);
}

bool tile::hasSmallFloats(Operation *op) {
  auto isSmall = [](Type type) {
    return isSmallFloat(getElementTypeOrSelf(type));
  };
  return llvm::any_of(op->getOperandTypes(), isSmall) ||
         llvm::any_of(op->getResultTypes(), isSmall);
}

bool tile::computesOnSmallFloats(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::ExtFOp,
              arith::SelectOp, arith::TruncFOp>(op) &&
         hasSmallFloats(op);
}

Type tile::getWorkingFloat(Operation *op) {
  if (isa<math::FmaOp>(op) ||
      (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
       isa<Float8E8M0FNUType>(getElementTypeOrSelf(op->getResult(0)))))
    return Float64Type::get(op->getContext());
  return Float32Type::get(op->getContext());
}
