//===- GlobalOps.cpp - Loads, stores and copies ---------------------------===//

#include "OpRules.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/IR/Verify.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static bool isGlobal(Attribute space) {
  if (auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space))
    return named.getValue() == gpu::AddressSpace::Global;
  auto number = dyn_cast_if_present<IntegerAttr>(space);
  return !space || (number && number.getValue().isOne());
}

Error tile::verifyIsGlobal(MemRefType memref) {
  if (isGlobal(memref.getMemorySpace()))
    return Error::success();
  return makeError("expected a memref in global memory, got the memory space "
                   "{0}; shared memory comes from tile.alloc",
                   memref.getMemorySpace());
}

static Error verifyReduction(GlobalAccessOp op) {
  auto name = op->getAttrOfType<StringAttr>("reduce");
  if (!name || !isa<AtomicReduceOp, AsyncStoreOp, TmaStoreOp>(op))
    return Error::success();
  constexpr StringRef kNames[] = {"add",  "min", "max", "umin",
                                  "umax", "and", "or",  "xor"};
  if (!llvm::is_contained(kNames, name.getValue()))
    return makeError(
        "expected reduce to be \"{0}\" or \"{1}\", got \"{2}\"; use "
        "one of those",
        llvm::join(ArrayRef(kNames).drop_back(), "\", \""),
        ArrayRef(kNames).back(), name.getValue());
  Type element = op.getMemref().getType().getElementType();
  bool takesFloats = name == "add" || name == "min" || name == "max";
  if (element.isIndex() || element.isInteger(32) || element.isInteger(64) ||
      (takesFloats && element.isFloat() &&
       element.getIntOrFloatBitWidth() >= 16))
    return Error::success();
  return makeError("expected elements of i32, i64{0} for reduce = \"{1}\", got "
                   "{2}; GPUs have no other atomics, so convert the array",
                   takesFloats ? ", index, f16, bf16, f32 or f64" : " or index",
                   name.getValue(), element);
}

Error tile::detail::verifyAccess(GlobalAccessOp op) {
  if (Error error = verifyTilesAndOptions(op))
    return error;
  MemRefType memref = op.getMemref().getType();
  auto local = cast<ShapedType>(op.getLocal().getType());
  if (!memref.isStrided())
    return makeError("expected a strided memref, got {0}; describe it with "
                     "strided<[...]>",
                     Type(memref));
  if (Error error = verifyIsGlobal(memref))
    return error;
  if (op.getIndices().size() != memref.getShape().size())
    return makeError("expected {0} indices, got {1}; give one for each "
                     "dimension of the memref",
                     memref.getRank(), op.getIndices().size());
  if (local.getRank() > memref.getRank())
    return makeError("expected a tile of rank at most {0}, the memref's, got "
                     "{1}; drop dimensions of the tile",
                     memref.getRank(), local.getRank());
  if (Error error = verifySameElementType(memref, local))
    return error;
  return verifyReduction(op);
}

/// Checks a copy and the options that it has for copying with threads.
static Error verifyCopy(GlobalAccessOp op, std::optional<StringRef> via,
                        std::optional<StringRef> cache, Attribute layout) {
  if (Error error = verifyAccess(op))
    return error;
  if (Error error = verifyChoice("via", via, {"cp_async", "tma"}))
    return error;
  if (Error error = verifyChoice("cache", cache, {"ca", "cg"}))
    return error;
  if (!layout)
    return Error::success();
  auto buffer = cast<SharedType>(op.getLocal().getType());
  if (Error error = verifyThreadLayout(layout, buffer.getShape(), op))
    return makeError("has an invalid layout: {0}", toString(std::move(error)));
  return Error::success();
}

static Error verifyMbarriers(SharedType type) {
  if (type.getRank() == 1 && type.getElementType().isInteger(64))
    return Error::success();
  return makeError("expected mbarriers in a 1-D buffer of i64, got {0}; "
                   "allocate them as !tile.shared<Nxi64>",
                   Type(type));
}

void LoadOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(getMemrefMutable(), effects);
  addKeepEffect(*this, effects);
}

LogicalResult LoadOp::verify() { return report(*this, verifyAccess(*this)); }

LogicalResult StoreOp::verify() { return report(*this, verifyAccess(*this)); }

LogicalResult AsyncCopyOp::verify() {
  return report(*this,
                verifyCopy(*this, getVia(), getCache(), getLayoutAttr()));
}

LogicalResult AsyncStoreOp::verify() {
  return report(*this,
                verifyCopy(*this, getVia(), getCache(), getLayoutAttr()));
}

LogicalResult AsyncWaitOp::verify() {
  if (getTokens().empty())
    return emitOpError("expected at least 1 token, got 0; name the copies to "
                       "wait for");
  // Other tokens may be those of no copy, which CSE merges.
  llvm::SmallDenseSet<Value> seen;
  for (Value token : getTokens())
    if (token.getDefiningOp<GlobalAccessOp>() && !seen.insert(token).second)
      return emitOpError("expected each token at most once, got one twice; "
                         "drop the second");
  return report(*this, verifyTilesAndOptions(*this));
}

void NoTokenOp::getEffects(Effects &effects) { addKeepEffect(*this, effects); }

LogicalResult CpAsyncOp::verify() {
  return report(*this,
                verifyCopy(*this, std::nullopt, getCache(), getLayoutAttr()));
}

LogicalResult TmaLoadOp::verify() {
  if (Error error = verifyAccess(*this))
    return report(*this, std::move(error));
  return report(*this, verifyMbarriers(getMbarriers().getType()));
}

LogicalResult TmaStoreOp::verify() {
  return report(*this,
                verifyCopy(*this, std::nullopt, std::nullopt, getOwnersAttr()));
}

LogicalResult WaitGroupOp::verify() {
  if (getRead() && getKind() != CopyGroup::TmaStore)
    return emitOpError("expected 'read' only on a wait for tma_store, got it "
                       "on one for ")
           << stringifyCopyGroup(getKind()) << "; leave it out";
  return success();
}

LogicalResult MbarrierInitOp::verify() {
  return report(*this, verifyMbarriers(getMbarriers().getType()));
}

LogicalResult MbarrierArriveOp::verify() {
  return report(*this, verifyMbarriers(getMbarriers().getType()));
}

LogicalResult MbarrierWaitOp::verify() {
  return report(*this, verifyMbarriers(getMbarriers().getType()));
}
