//===- Patterns.cpp - What the patterns share -----------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace tile;

FailureOr<Buffer> KernelLowering::getBuffer(Operation *user, Value buffer,
                                            ValueRange values) const {
  Expected<SharedView> view = analysis.getSharedView(buffer);
  if (!view)
    return emitError(user->getLoc(), toString(view.takeError()));
  SmallVector<BufferSource, 1> sources = analysis.getSources(buffer);
  return Buffer{std::move(*view), values.front(), values.drop_front(),
                sources.size() == 1
                    ? bufferNames.lookup(sources.front().allocation)
                    : Attribute()};
}

FailureOr<Buffer> KernelLowering::getScratch(ScratchOp op, ValueRange values,
                                             int64_t bytes) const {
  auto allocation =
      op.getScratch() ? op.getScratch().getDefiningOp<AllocOp>() : nullptr;
  if (!allocation || allocation.getType().getNumElements() < bytes)
    return reportUnprepared(op,
                            "it needs " + Twine(bytes) + " bytes of scratch",
                            "tile-expand-conversions");
  return getBuffer(op, allocation, values);
}

LogicalResult LoweringPatterns::replace(Operation *op, Lowered values,
                                        const TypeConverter &converter,
                                        ConversionPatternRewriter &rewriter) {
  if (failed(values))
    return failure();
  ValueRange left = *values;
  SmallVector<ValueRange> results;
  for (Type type : op->getResultTypes()) {
    SmallVector<Type> parts;
    if (failed(converter.convertType(type, parts)))
      return failure();
    results.push_back(left.take_front(parts.size()));
    left = left.drop_front(parts.size());
  }
  rewriter.replaceOpWithMultiple(op, results);
  return success();
}

SmallVector<Value> tile::getScalars(ArrayRef<ValueRange> lowered) {
  return llvm::to_vector_of<Value>(llvm::map_range(lowered, getScalar));
}

LogicalResult tile::reportUnprepared(Operation *op, const Twine &problem,
                                     StringRef pass) {
  return emitError(op->getLoc())
         << "cannot lower '" << op->getName() << "': " << problem << "; run --"
         << pass << " first, or all of --tile-lower-to-nvvm";
}
