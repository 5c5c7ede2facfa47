//===- ConvertLayout.cpp - Lowers conversions between layouts -------------===//

#include "Patterns.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/Slice.h"

using namespace mlir;
using namespace tile;

static Lowered lowerConvertLayout(ConvertLayoutOp op,
                                  Operands<ConvertLayoutOp> operands,
                                  Emitter &emitter, const KernelLowering &) {
  Type type = op.getSource().getType();
  ThreadLayout layout = getThreadLayout(op.getType());
  std::optional<SmallVector<Bits>> chosen =
      matchRegisters(getThreadLayout(type), layout,
                     SmallVector<int64_t>(layout.shape.getRank()));
  if (!chosen)
    return emitError(op.getLoc(), "cannot move a tile between threads yet");
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  Fragment result(emitter, source.getElementType());
  for (auto [offset, from] :
       llvm::zip_equal(layout.getLiveRegisters(), *chosen))
    result.copy(offset, source, from);
  return result.pack(op.getType());
}

void tile::populateConvertLayoutPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerConvertLayout);
}
