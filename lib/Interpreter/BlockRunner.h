//===- BlockRunner.h - The state of a running block -------------*- C++ -*-===//

#ifndef TILE_LIB_INTERPRETER_BLOCKRUNNER_H
#define TILE_LIB_INTERPRETER_BLOCKRUNNER_H

#include "Block.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tile::interpreter {

/// That of a tile or a buffer; empty for a scalar.
ArrayRef<int64_t> getShape(mlir::Value value);
Strided getRowMajor(mlir::Value value);

/// The elements of `source` that `part` selects.
Tile gather(const Tile &source, const Strided &part);

using Data = SmallVector<Datum, 4>;

class BlockRunner {
public:
  BlockRunner(const Launch &launch, Grid blockId)
      : launch(launch), blockId(blockId) {}

  /// Runs the entry block of `region`, and replaces `data`, its arguments, with
  /// the operands of its terminator.
  llvm::LogicalResult run(mlir::Region &region, Data &data);

private:
  llvm::LogicalResult dispatch(mlir::Operation *op);
  llvm::LogicalResult runElementwise(mlir::Operation *op);
  llvm::LogicalResult run(mlir::arith::ConstantOp op);
  llvm::LogicalResult run(mlir::scf::ForOp op);
  llvm::LogicalResult run(mlir::scf::WhileOp op);
  llvm::LogicalResult run(mlir::scf::IndexSwitchOp op);
  llvm::LogicalResult runBranch(mlir::Operation *op, mlir::Region &region);
  llvm::LogicalResult run(mlir::memref::DimOp op);
  llvm::LogicalResult run(mlir::memref::SubViewOp op);
  llvm::LogicalResult run(mlir::memref::TransposeOp op);
  llvm::LogicalResult run(mlir::memref::ExtractStridedMetadataOp op);
  llvm::LogicalResult run(mlir::memref::ReinterpretCastOp op);
  llvm::LogicalResult run(mlir::memref::CollapseShapeOp op);
  llvm::LogicalResult run(mlir::memref::ExpandShapeOp op);
  llvm::LogicalResult runAffine(mlir::Operation *op, mlir::AffineMap map);
  llvm::LogicalResult run(StageOp op);
  llvm::LogicalResult run(TransposeOp op);
  llvm::LogicalResult run(ConcatOp op);
  llvm::LogicalResult run(DotOp op);
  llvm::LogicalResult run(IotaOp op);
  llvm::LogicalResult run(BroadcastOp op);
  llvm::LogicalResult run(JoinOp op);
  llvm::LogicalResult run(SplitOp op);
  llvm::LogicalResult runCombination(mlir::Operation *op,
                                     mlir::ValueRange sources, unsigned dim);
  llvm::LogicalResult run(LocalStoreOp op);
  llvm::LogicalResult run(AsyncCopyOp op);
  llvm::LogicalResult run(AsyncStoreOp op);
  llvm::LogicalResult run(AsyncWaitOp op);
  llvm::LogicalResult run(PrintOp op);
  llvm::LogicalResult runLoad(mlir::Operation *op, mlir::Value memref,
                              mlir::ValueRange indices, mlir::Value fill);
  llvm::LogicalResult runStore(mlir::Operation *op, mlir::Value value,
                               mlir::Value memref, mlir::ValueRange indices);

  /// Makes the result of `op` the `array` in the memory of its first operand.
  llvm::LogicalResult reinterpret(mlir::Operation *op, Strided array);

  /// Checks that `op` may touch the window of `view` that has the shape of
  /// `local` and starts at `indices`, or at zero if there are none.
  mlir::FailureOr<Access> touch(mlir::Operation *op, mlir::Value view,
                                mlir::ValueRange indices, mlir::Value local,
                                bool isWrite);
  Window getWindow(mlir::Operation *op, const Strided &array,
                   mlir::ValueRange indices, mlir::Value local);
  llvm::LogicalResult checkWritten(mlir::Operation *op, const Access &buffer,
                                   const Window &used);

  /// The elements of a tile, or of a buffer that `op` reads.
  mlir::FailureOr<Tile> getElements(mlir::Operation *op, mlir::Value value);
  Tile getFilled(mlir::Value local, mlir::Value fill);
  llvm::LogicalResult startCopy(mlir::Operation *op,
                                SmallVector<Access, 2> accesses);
  mlir::InFlightDiagnostic fault(mlir::Operation *op, const Twine &message);

  const Tile &getTile(mlir::Value value) {
    return *std::get<std::shared_ptr<const Tile>>(values.at(value));
  }
  const View &getView(mlir::Value value) {
    return std::get<View>(values.at(value));
  }
  int64_t getInteger(mlir::Value value) {
    return Format(value.getType()).toSigned(getTile(value).bits[0]);
  }
  Indices getIntegers(ArrayRef<mlir::OpFoldResult> integers);
  Data getData(mlir::ValueRange range) {
    return llvm::map_to_vector<4>(
        range, [&](mlir::Value value) { return values.at(value); });
  }

  /// These succeed, so that an op's last step can be returned.
  llvm::LogicalResult define(mlir::Value value, Datum datum) {
    values.insert_or_assign(value, std::move(datum));
    return llvm::success();
  }
  llvm::LogicalResult define(mlir::Value value, Tile tile) {
    return define(value, std::make_shared<const Tile>(std::move(tile)));
  }
  llvm::LogicalResult define(mlir::ValueRange range, ArrayRef<Datum> data) {
    for (auto [value, datum] : llvm::zip_equal(range, data))
      values.insert_or_assign(value, datum);
    return llvm::success();
  }

  const Launch &launch;
  Grid blockId;
  llvm::DenseMap<mlir::Value, Datum> values;
  std::vector<std::shared_ptr<Copy>> inFlight;
};

} // namespace tile::interpreter

#endif // TILE_LIB_INTERPRETER_BLOCKRUNNER_H
