//===- Requirements.cpp - What lowering asks of a kernel ------------------===//

#include "Requirements.h"

#include "Frame.h"
#include "TensorMaps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "tile/Runtime/ElementType.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;

static constexpr uint64_t kMaxParameterBytes = 32764;
static constexpr int64_t kMaxStaticSharedBytes = 49152;
static constexpr unsigned kMaxPrintfArguments = 32;

/// ptxas takes the first four for its own words, although it accepts the names
/// of instructions. The next is a label in upstream's wait for an mbarrier. A
/// kernel may call the others.
static bool isReservedName(StringRef name) {
  return llvm::is_contained({"A7", "WARP_SZ", "function_name", "inlined_at",
                             "DONE", "__assertfail", "vprintf"},
                            name) ||
         name.starts_with("__nv_");
}

/// `symbol` is a kernel or a global.
static LogicalResult checkName(SymbolOpInterface symbol) {
  StringRef name = symbol.getName();
  bool isKernel = isa<gpu::GPUFuncOp>(*symbol);
  StringRef kind = isKernel ? "kernel" : "global";
  // LLVM replaces the other signs in the name of a private global.
  bool isSpelt =
      (!isKernel && symbol.isPrivate()) ||
      llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (name.empty() || llvm::isDigit(name.front()) || name == "_" || !isSpelt)
    return emitError(symbol.getLoc(), "PTX cannot name a ")
           << kind << " '" << name
           << "'; use letters, digits and '_', and do not start with a digit";
  if (isReservedName(name))
    return emitError(symbol.getLoc(), "CUDA reserves the name '")
           << name << "'; rename the " << kind;
  return success();
}

/// Lowering sets the block's size, which matters only to code that can tell.
static LogicalResult checkBlockSize(Operation *op, gpu::GPUFuncOp kernel) {
  std::optional<ArrayRef<int32_t>> known = kernel.getKnownBlockSize();
  int32_t numThreads = getNumWarps(kernel) * kWarpSize;
  if (!known || llvm::equal(*known, std::array{numThreads, 1, 1}))
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName() << "' expects the known_block_size of ["
         << *known << "], but the kernel's warps make a block of ["
         << numThreads << ", 1, 1]; drop known_block_size, or set "
         << kNumWarpsAttrName << " to match";
}

/// NVPTX has no library to compute on wider numbers with.
static LogicalResult checkNumber(Operation *op, Type type) {
  type = getElementTypeOrSelf(type);
  if (isa<FloatType>(type)
          ? !errorToBool(verifyElements(1, type))
          : !type.isInteger() ||
                (!type.isInteger(0) && type.getIntOrFloatBitWidth() <= 64))
    return success();
  return emitError(op->getLoc(), "cannot compute on ")
         << type
         << " in a kernel; use an integer of at most 64 bits, or a float type "
            "that a tile can hold";
}

/// Upstream copies any other memref with a library that GPUs lack.
static bool isCopiedAsBytes(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  return array && (array.getLayout().isIdentity() ||
                   (array.hasStaticShape() && array.getNumElements() > 0 &&
                    memref::isStaticShapeAndContiguousRowMajor(array)));
}

/// The feature of sm_90a that an op on barriers or groups stands for, if any.
/// Copies and dots say more of theirs when they are planned.
static StringRef findHopperFeature(Operation *op) {
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case<CommitGroupOp, WaitGroupOp>([](auto group) -> StringRef {
        if (group.getKind() == CopyGroup::CpAsync)
          return "";
        return group.getKind() == CopyGroup::Wgmma ? "wgmma" : "TMA";
      })
      .Case([](MbarrierArriveOp arrival) -> StringRef {
        return arrival.getCluster() ? "clusters" : "";
      })
      .Case([](MbarrierWaitOp) { return "mbarrier.try_wait"; })
      .Case([](ProxyFenceOp) { return "the async proxy"; })
      // Upstream does not record what these need.
      .Case([](NVVM::ElectSyncOp) { return "elect.sync"; })
      .Case([](NVVM::StMatrixOp) { return "stmatrix"; })
      .Case([](NVVM::SetMaxRegisterOp) { return "setmaxnreg"; })
      .Case<NVVM::ClusterArriveOp, NVVM::FenceScClusterOp>(
          [](auto) { return "clusters"; })
      .Default([](Operation *) { return ""; });
}

static LogicalResult checkInstruction(Operation *op, const Target &target) {
  if (StringRef feature = findHopperFeature(op);
      !feature.empty() && !target.hasTma())
    return emitError(op->getLoc())
           << "'" << op->getName() << "' needs " << feature << ", which "
           << target.name << " lacks; compile for sm_90a";
  auto instruction = dyn_cast<NVVM::RequiresSMInterface>(op);
  if (!instruction)
    return success();
  NVVM::NVVMCheckSMVersion needed = instruction.getRequiredMinSMVersion();
  if (needed.isCompatibleWith(
          NVVM::NVVMCheckSMVersion::getTargetSMVersionFromStr(target.name)))
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName() << "' needs sm_"
         << needed.smVersionList.front() << (needed.archAccelerated ? "a" : "")
         << ", but the target is " << target.name
         << "; replace the op, or compile for a target that has it";
}

static LogicalResult checkOp(Operation *op, gpu::GPUFuncOp kernel,
                             const Target &target) {
  if (isa<gpu::BlockDimOp, gpu::GlobalIdOp, gpu::ThreadIdOp>(op))
    return checkBlockSize(op, kernel);
  if (auto use = dyn_cast<memref::GetGlobalOp>(op))
    return checkName(SymbolTable::lookupNearestSymbolFrom<SymbolOpInterface>(
        op, use.getNameAttr()));
  if (isa<gpu::PrintfOp>(op) && op->getNumOperands() > kMaxPrintfArguments)
    return emitError(op->getLoc())
           << "expected at most " << kMaxPrintfArguments
           << " values for CUDA's printf, got " << op->getNumOperands()
           << "; print them in several parts";
  if (isa<memref::CopyOp>(op) &&
      !llvm::all_of(op->getOperandTypes(), isCopiedAsBytes))
    return emitError(op->getLoc(),
                     "cannot lower 'memref.copy' of a memref that may not be "
                     "contiguous; use tile.load and tile.store");
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()))
    return checkInstruction(op, target);
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (failed(checkNumber(op, type)))
        return failure();
  return success();
}

/// The `memref.global`s in shared memory count toward the block's limit too.
static LogicalResult checkStaticSharedBytes(gpu::GPUFuncOp kernel,
                                            const Target &target) {
  DenseSet<Attribute> seen;
  int64_t bytes = 0;
  kernel.walk([&](memref::GetGlobalOp op) {
    MemRefType type = op.getType();
    auto space = dyn_cast_if_present<IntegerAttr>(type.getMemorySpace());
    bool isShared = space
                        ? space.getValue() == 3
                        : gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
    // Clamping keeps the sum from overflowing, and is past any limit.
    if (isShared && seen.insert(op.getNameAttr()).second)
      bytes += std::min<int64_t>(type.getNumElements(), INT32_MAX) *
               DataLayout::closest(op).getTypeSize(type.getElementType());
  });
  if (!bytes)
    return success();
  auto buffers = kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName);
  int64_t left = target.sharedBytesPerBlock - (buffers ? buffers.getInt() : 0);
  // The buffers start at the next multiple of their alignment.
  int64_t limit = std::min<int64_t>(
      kMaxStaticSharedBytes,
      llvm::alignDown(std::max<int64_t>(left, 0), kSharedAlignment));
  if (bytes <= limit)
    return success();
  return emitError(kernel.getLoc())
         << "the kernel's memref.globals take " << bytes
         << " bytes of shared memory, but beside its buffers " << target.name
         << " allows them " << limit
         << "; make them smaller, or use tile.alloc for them";
}

LogicalResult tile::checkRequirements(gpu::GPUFuncOp kernel,
                                      const Target &target) {
  if (failed(checkName(cast<SymbolOpInterface>(*kernel))) ||
      failed(checkStaticSharedBytes(kernel, target)))
    return failure();
  if (getBlocksPerCluster(kernel) > 1 && !target.hasTma())
    return emitError(kernel.getLoc())
           << "clusters need sm_90a, but the target is " << target.name
           << "; compile for sm_90a, or drop known_cluster_size";
  WalkResult result = kernel.walk(
      [&](Operation *op) { return WalkResult(checkOp(op, kernel, target)); });
  return failure(result.wasInterrupted());
}

LogicalResult tile::checkViews(Operation *kernel,
                               const KernelAnalysis &analysis) {
  // Upstream takes a product that it folds to -2^63 for the mark of a dynamic
  // number, and then crashes.
  auto isMark = [](const llvm::KnownBits &number) {
    return number.isConstant() && number.getConstant().isMinSignedValue();
  };
  WalkResult result = kernel->walk([&](memref::SubViewOp op) -> WalkResult {
    KnownMemref view = analysis.getKnownMemref(op);
    // The root's own offset is yet to be added.
    bool isFar =
        view.offset.isConstant() && !view.offset.getConstant().isSignedIntN(63);
    if (!isFar && llvm::none_of(view.strides, isMark))
      return success();
    return emitError(
        op.getLoc(),
        "the offset or a stride of this view overflows; keep it within its "
        "array, and give a dimension of one element the step 1");
  });
  return failure(result.wasInterrupted());
}

LogicalResult tile::checkParameterBytes(gpu::GPUFuncOp kernel,
                                        const Manifest &manifest) {
  uint64_t bytes = 0;
  auto add = [&](uint64_t count, uint64_t size) {
    if (count)
      bytes = llvm::alignTo(bytes, size) + count * size;
  };
  for (const Parameter &parameter : manifest.parameters) {
    if (parameter.kind == Parameter::Kind::Memref)
      add(3 + 2 * parameter.sizes.size(), sizeof(uint64_t));
    else
      add(1,
          llvm::divideCeil(
              cantFail(ElementType::get(parameter.elementType)).bitWidth, 8));
  }
  add(manifest.tensorMaps.size(), kTensorMapBytes);
  if (bytes <= kMaxParameterBytes)
    return success();
  return emitError(kernel.getLoc())
         << "expected at most " << kMaxParameterBytes
         << " bytes of kernel parameters, got " << bytes << " for "
         << manifest.parameters.size() << " arguments and "
         << manifest.tensorMaps.size()
         << " tensor maps; pass scalars in an array, or split the kernel";
}

bool tile::mayLackBarriers(Operation *kernel, const KernelAnalysis &analysis) {
  if (kernel->hasAttr(kSynchronizedAttrName))
    return false;
  // Arrays that may overlap share the null key.
  DenseMap<Value, unsigned> numAccesses;
  SmallVector<Value> written;
  bool hasBuffer = false;
  kernel->walk([&](Operation *op) {
    hasBuffer |= isa<AllocOp>(op);
    if (!isa<GlobalAccessOp, memref::LoadOp, memref::StoreOp>(op))
      return;
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()))
        continue;
      for (Value root : analysis.getRoots(operand)) {
        Value key = kernel->hasAttr(kMayAliasAttrName) ? Value() : root;
        numAccesses[key] += op->getParentOfType<LoopLikeOpInterface>() ? 2 : 1;
        if (hasEffect<MemoryEffects::Write>(op, operand))
          written.push_back(key);
      }
    }
  });
  return hasBuffer || llvm::any_of(written, [&](Value array) {
           return numAccesses[array] > 1;
         });
}
