//===- TileDialect.cpp - The dialect and its tile.* attributes ------------===//

#include "tile/Dialect/Tile/IR/TileDialect.h"

#include "Bytecode.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/InliningUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

#include "tile/Dialect/Tile/IR/TileDialect.cpp.inc"

namespace {
struct TileInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// A layout suits only the threads that it was written for.
  bool isLegalToInline(Operation *op, Region *destination, bool,
                       IRMapping &) const final {
    Operation *caller = destination->getParentOp();
    return getNumWarps(op) == getNumWarps(caller) &&
           getWarpSize(op) == getWarpSize(caller);
  }
};
} // namespace

void TileDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/Tile/IR/TileOps.cpp.inc"
      >();
  addInterfaces<TileBytecodeInterface, TileInliner>();
}

Operation *TileDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

/// The value of an integer attribute that is not negative, else -1.
static int64_t getCount(Attribute attribute) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer || integer.getValue().isNegative() ||
      integer.getValue().getActiveBits() > 62)
    return -1;
  return integer.getValue().getZExtValue();
}

static bool isPowerOfTwo(int64_t count) {
  return count > 0 && llvm::isPowerOf2_64(count);
}

static LogicalResult expectValue(Operation *op, NamedAttribute attribute,
                                 bool isValid, const Twine &expected) {
  if (isValid)
    return success();
  InFlightDiagnostic error = emitError(op->getLoc());
  error << "expected " << attribute.getName().getValue() << " to be "
        << expected << ", got ";
  if (auto integer = dyn_cast<IntegerAttr>(attribute.getValue()))
    return error << toString(integer.getValue(), 10, /*Signed=*/true);
  return error << attribute.getValue();
}

static LogicalResult expectOwner(Operation *op, NamedAttribute attribute,
                                 bool isValid, StringRef expected) {
  if (isValid)
    return success();
  return emitError(op->getLoc())
         << "expected " << attribute.getName().getValue() << " on " << expected
         << ", got it on '" << op->getName() << "'; move it there";
}

static LogicalResult verifyKernelAttribute(Operation *op,
                                           NamedAttribute attribute) {
  if (failed(expectOwner(op, attribute, isa<FunctionOpInterface>(op),
                         "a function")))
    return failure();
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  int64_t count = getCount(value);
  if (name == kNumWarpsAttrName) {
    int64_t limit = kMaxThreadsPerBlock / (getWarpSize(op) == 64 ? 64 : 32);
    return expectValue(op, attribute, isPowerOfTwo(count) && count <= limit,
                       "a power of two from 1 to " + Twine(limit));
  }
  if (name == kWarpSizeAttrName)
    return expectValue(op, attribute, count == 32 || count == 64, "32 or 64");
  if (name == kMayAliasAttrName || name == kSynchronizedAttrName)
    return expectValue(op, attribute, isa<UnitAttr>(value), "without a value");
  if (name == kSpecializeWarpsAttrName)
    return expectValue(op, attribute, isa<BoolAttr>(value), "true or false");
  if (name == kManifestAttrName)
    return expectValue(op, attribute, isa<DictionaryAttr>(value),
                       "a dictionary");
  if (name == kBuffersAttrName)
    return expectValue(op, attribute, isa<ArrayAttr>(value), "an array");
  return expectValue(op, attribute, count >= 0, "a number of bytes");
}

static LogicalResult verifyStages(Operation *op, NamedAttribute attribute) {
  if (failed(expectOwner(op, attribute, isa<scf::ForOp>(op), "an scf.for")))
    return failure();
  auto stages = dyn_cast<IntegerAttr>(attribute.getValue());
  if (stages && stages.getValue().sgt(kMaxStages))
    return emitError(op->getLoc())
           << "expected at most " << kMaxStages << " stages, got "
           << toString(stages.getValue(), 10, /*Signed=*/true)
           << "; lower tile.stages";
  return expectValue(op, attribute, getCount(attribute.getValue()) >= 1,
                     "an integer of at least 1");
}

LogicalResult TileDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  if (llvm::is_contained({kNumWarpsAttrName, kWarpSizeAttrName,
                          kMayAliasAttrName, kManifestAttrName,
                          kBuffersAttrName, kSharedBytesAttrName,
                          kSpecializeWarpsAttrName, kSynchronizedAttrName},
                         name))
    return verifyKernelAttribute(op, attribute);
  if (name == kKeepAttrName || name == kMayFallBackAttrName)
    return expectValue(op, attribute, isa<UnitAttr>(value), "without a value");
  if (name == kBufferAttrName)
    return expectValue(op, attribute, getCount(value) >= 0, "a buffer's index");
  if (name == kStagesAttrName)
    return verifyStages(op, attribute);
  if (name == kTargetAttrName)
    return success(
        succeeded(expectOwner(op, attribute,
                              op->hasTrait<OpTrait::IsIsolatedFromAbove>(),
                              "a module")) &&
        succeeded(expectValue(op, attribute, isa<StringAttr>(value),
                              "a string such as \"sm_90a\"")));
  if (name == kAlignAttrName || name == kMultipleOfAttrName)
    return expectOwner(op, attribute, false, "an argument of a kernel");
  return emitError(op->getLoc())
         << "unknown attribute '" << name
         << "'; expected tile.num_warps, tile.warp_size, tile.may_alias, "
            "tile.specialize_warps, tile.keep, tile.stages or tile.target";
}

LogicalResult TileDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned index,
                                                    NamedAttribute attribute) {
  StringRef name = attribute.getName();
  bool isAlign = name == kAlignAttrName;
  if (!isAlign && name != kMultipleOfAttrName)
    return emitError(op->getLoc())
           << "unknown attribute '" << name << "' on argument " << index
           << "; expected tile.align or tile.multiple_of";

  // Lowering changes the types of the arguments.
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (function && !op->hasAttr(kManifestAttrName)) {
    Type type = function.getArgumentTypes()[index];
    if (isAlign ? !isa<MemRefType>(type) : !type.isIntOrIndex())
      return emitError(op->getLoc())
             << "expected " << name << " on "
             << (isAlign ? "a memref" : "an integer") << ", but argument "
             << index << " is " << type
             << "; memrefs take tile.align and integers tile.multiple_of";
  }
  int64_t count = getCount(attribute.getValue());
  if (isAlign)
    return expectValue(op, attribute, isPowerOfTwo(count) && count <= 1 << 20,
                       "a power of two from 1 to 1048576");
  return expectValue(op, attribute, count >= 1, "an integer of at least 1");
}
