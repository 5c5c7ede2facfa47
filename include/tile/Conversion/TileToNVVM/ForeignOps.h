//===- ForeignOps.h - Lowering other dialects' ops --------------*- C++ -*-===//
//
// `convert-tile-to-nvvm` turns each tile into several values: the part that one
// thread holds. A pattern takes its operands one-to-many, and replaces its op
// with `replaceOpWithMultiple`. How elements are packed into those values may
// change, so it goes through the functions here.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_TILETONVVM_FOREIGNOPS_H
#define TILE_CONVERSION_TILETONVVM_FOREIGNOPS_H

#include "mlir/IR/DialectInterface.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tile/Support/LLVM.h"

namespace tile {

/// Gives `convert-tile-to-nvvm` the patterns for a dialect's `ForeignOp`s. They
/// build the code of one thread, in which all tiles have their layouts.
class ConvertTileToNVVMInterface
    : public mlir::DialectInterface::Base<ConvertTileToNVVMInterface> {
public:
  explicit ConvertTileToNVVMInterface(mlir::Dialect *dialect) : Base(dialect) {}

  virtual void populatePatterns(const mlir::TypeConverter &converter,
                                mlir::RewritePatternSet &patterns) const = 0;
};

/// The thread's elements of a `tile` that was lowered to `values`, one for each
/// of its layout's `getLiveRegisters()`.
SmallVector<mlir::Value> unpackElements(mlir::OpBuilder &builder,
                                        mlir::Location location,
                                        mlir::RankedTensorType tile,
                                        mlir::ValueRange values);

/// The reverse: the values that stand for a `tile` of these `elements`.
SmallVector<mlir::Value> packElements(mlir::OpBuilder &builder,
                                      mlir::Location location,
                                      mlir::RankedTensorType tile,
                                      mlir::ValueRange elements);

/// The index along `dim` of each of those elements, as an i32. Where the extent
/// is no power of two an index may lie past it; that element holds anything.
SmallVector<mlir::Value> getElementIndices(mlir::OpBuilder &builder,
                                           mlir::Location location,
                                           mlir::RankedTensorType tile,
                                           unsigned dim);

} // namespace tile

#endif // TILE_CONVERSION_TILETONVVM_FOREIGNOPS_H
