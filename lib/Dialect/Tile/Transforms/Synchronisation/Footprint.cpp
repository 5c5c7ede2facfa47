//===- Footprint.cpp - The memory that an op touches ----------------------===//

#include "Footprint.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/Subviews.h"

#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::ordering;

using Place = Footprint::Place;
using Span = Footprint::Span;

bool ordering::isBranch(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp>(op) ||
         (isa<scf::ExecuteRegionOp>(op) && op->getRegion(0).hasOneBlock());
}

SmallVector<Value, 2> ordering::getAccessedMemory(Operation *op) {
  // A kept view has effects only so that it is not removed.
  if (isa<StageOp, SubviewOp, TransposeOp, RegionBranchOpInterface>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return {};
  SmallVector<Value, 2> memory;
  for (Value operand : op->getOperands())
    if (isa<SharedType, BaseMemRefType>(operand.getType()))
      memory.push_back(operand);
  if (!memory.empty() && isMemoryEffectFree(op))
    memory.clear();
  return memory;
}

bool ordering::mayWrite(Operation *op, Value memory) {
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  return !effects || isa<ScratchOp>(op) ||
         effects.getEffectOnValue<MemoryEffects::Write>(memory);
}

bool ordering::areLikeAtomics(Operation *first, Operation *second) {
  StringRef reduction = getAtomicReduction(first);
  return !reduction.empty() && reduction == getAtomicReduction(second);
}

/// Whether two indices of `value`, if it is a memref, may name one element. The
/// sizes and strides that a launch gives are taken not to make it so.
static bool mayOverlapItself(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type || type.getLayout().isIdentity() ||
      failed(type.getStridesAndOffset(strides, offset)))
    return false;
  SmallVector<std::pair<uint64_t, uint64_t>> axes;
  for (auto [stride, size] : llvm::zip_equal(strides, type.getShape())) {
    if (size == 0 || size == 1)
      continue;
    if ((ShapedType::isDynamic(stride) || ShapedType::isDynamic(size)) &&
        type.getRank() > 1 && value.getDefiningOp<memref::ReinterpretCastOp>())
      return true;
    if (!ShapedType::isDynamic(stride))
      axes.push_back({std::abs(stride), std::max<int64_t>(size, 2) - 1});
  }
  llvm::sort(axes);
  uint64_t reach = 0;
  for (auto [stride, last] : axes) {
    if (stride <= reach)
      return true;
    reach = llvm::SaturatingMultiplyAdd(stride, last, reach);
  }
  return false;
}

Footprints::Footprints(Operation *kernel, const KernelAnalysis &analysis)
    : analysis(analysis), forms(analysis),
      argumentsMayAlias(kernel->hasAttr(kMayAliasAttrName)), kernel(kernel) {
  auto noteOverlaps = [&](ValueRange values) {
    for (Value memref : llvm::make_filter_range(values, mayOverlapItself))
      overlappingRoots.insert_range(analysis.getRoots(memref));
  };
  noteOverlaps(kernel->getRegion(0).getArguments());
  kernel->walk([&](Operation *op) {
    noteOverlaps(op->getResults());
    if (auto allocation = dyn_cast<AllocOp>(op))
      allocationBytes[allocation] = getAllocationBytes(allocation.getType());
  });
}

Footprint Footprints::get(Operation *op, Value memory) {
  return isa<SharedType>(memory.getType()) ? getOfBuffer(op, memory)
                                           : getOfMemref(op, memory);
}

/// Turns `span` of a view that starts at `offset` into a span of its source.
void Footprints::narrow(Span &span, OpFoldResult offset, int64_t step) {
  IndexForm first = forms.get(offset);
  first.add(span.first, step);
  span.first = first;
  span.step = span.count > 1 ? span.step * step : 1;
}

/// The spans of a view of which only some bits of the origin are known.
static SmallVector<Span, 3> getSpans(const Window &window) {
  SmallVector<Span, 3> spans;
  for (const llvm::KnownBits &origin : window.origin) {
    unsigned numKnown =
        std::min((origin.Zero | origin.One).countr_one(), kMaxCoordinateBits);
    int64_t modulus = int64_t(1) << numKnown;
    spans.push_back({{int64_t(origin.One.getZExtValue() % modulus), modulus}});
  }
  for (auto [viewDim, dim] : llvm::enumerate(window.dims)) {
    spans[dim].count = window.shape[viewDim];
    spans[dim].step = spans[dim].count > 1 ? window.steps[viewDim] : 1;
  }
  return spans;
}

Footprint Footprints::getOfBuffer(Operation *op, Value buffer) {
  SmallVector<Span, 3> spans;
  for (int64_t extent : cast<SharedType>(buffer.getType()).getShape())
    spans.push_back({.count = extent});
  if (auto wait = dyn_cast<MbarrierWaitOp>(op))
    spans.back() = {forms.get(wait.getSlot())};
  if (auto load = dyn_cast<TmaLoadOp>(op); load && buffer != load.getBuffer())
    spans.back() = {forms.get(load.getSlot())};

  Value base = buffer;
  while (true) {
    if (auto stage = base.getDefiningOp<StageOp>()) {
      spans.insert(spans.begin(), {forms.get(stage.getIndex())});
    } else if (auto view = base.getDefiningOp<SubviewOp>()) {
      for (auto [span, offset, step] :
           llvm::zip_equal(spans, view.getMixedOffsets(), view.getSteps()))
        narrow(span, offset, step);
    } else if (auto transpose = base.getDefiningOp<TransposeOp>()) {
      SmallVector<Span, 3> permuted = spans;
      for (auto [span, dim] :
           llvm::zip_equal(permuted, transpose.getPermutation()))
        spans[dim] = span;
    } else {
      break;
    }
    base = base.getDefiningOp()->getOperand(0);
  }

  Footprint footprint{buffer};
  if (base.getDefiningOp<AllocOp>())
    footprint.places.push_back({base, base, spans});
  else
    for (BufferSource &source : analysis.getSources(buffer))
      footprint.places.push_back(
          {source.allocation, source.allocation, getSpans(source.window)});
  if (footprint.places.empty())
    footprint.places.emplace_back();
  return footprint;
}

Footprint Footprints::getOfMemref(Operation *op, Value memref) {
  ValueRange indices;
  ArrayRef<int64_t> shape;
  if (auto access = dyn_cast<GlobalAccessOp>(op)) {
    indices = access.getIndices();
    shape = cast<ShapedType>(access.getLocal().getType()).getShape();
  } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
    indices = load.getIndices();
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    indices = store.getIndices();
  }
  SmallVector<Span, 3> spans;
  for (Value index : indices)
    spans.push_back({forms.get(index)});
  for (auto [span, extent] : llvm::zip(llvm::reverse(spans), reverse(shape)))
    span.count = extent;
  if (auto masked = dyn_cast<MaskedAccessOp>(op);
      masked && masked.getRowTile() && !spans.empty())
    spans[spans.size() - shape.size()] = {{.modulus = 1}};

  Value base = memref;
  while (!spans.empty()) {
    auto view = base.getDefiningOp<memref::SubViewOp>();
    if (!view || !view.hasUnitStride())
      break;
    llvm::SmallBitVector dropped = getDroppedDims(view);
    for (auto [dim, offset] : llvm::enumerate(view.getMixedOffsets())) {
      if (dropped[dim])
        spans.insert(spans.begin() + dim, Span());
      narrow(spans[dim], offset, 1);
    }
    base = view.getSource();
  }

  Footprint footprint{memref};
  auto roots = analysis.getRoots(memref);
  if (llvm::any_of(roots,
                   [&](Value root) { return overlappingRoots.contains(root); }))
    spans.clear();
  for (Value root : roots) {
    bool isDistinct = !argumentsMayAlias && isa<BlockArgument>(root) &&
                      root.getParentBlock() == &kernel->getRegion(0).front();
    footprint.places.push_back({isDistinct ? root : Value(), base, spans});
  }
  if (footprint.places.empty())
    footprint.places.push_back({Value(), base, spans});
  return footprint;
}

static bool mayMeet(const Span &earlier, const Span &later, const Lag &lag) {
  Distance distance = Distance::get(earlier.first, later.first, lag);
  int64_t grain = distance.step;
  for (const Span *span : {&earlier, &later})
    if (span->count > 1)
      grain = std::gcd(grain, span->step);
  return (!grain || distance.constant % grain == 0) &&
         distance.mayLieIn(-(later.count - 1) * later.step,
                           (earlier.count - 1) * earlier.step);
}

bool Footprints::mayOverlap(const Footprint &earlier, const Footprint &later,
                            const Lag &lag) const {
  bool isShared = earlier.isShared();
  if (isShared != later.isShared())
    return false;
  auto overlap = [&](const Place &a, const Place &b) {
    // Each execution of an alloc gives the same bytes.
    if (a.base && a.base == b.base && (isShared || !lag.changes(a.base)))
      return llvm::all_of(llvm::zip(a.spans, b.spans), [&](auto spans) {
        return mayMeet(std::get<0>(spans), std::get<1>(spans), lag);
      });
    if (!a.root || !b.root || a.root == b.root)
      return true;
    if (!isShared)
      return false;
    auto startA = a.root.getDefiningOp<AllocOp>().getOffset();
    auto startB = b.root.getDefiningOp<AllocOp>().getOffset();
    return startA && startB &&
           *startA < *startB + allocationBytes.lookup(b.root) &&
           *startB < *startA + allocationBytes.lookup(a.root);
  };
  for (const Place &a : earlier.places)
    for (const Place &b : later.places)
      if (overlap(a, b))
        return true;
  return false;
}

bool Footprints::isSameIndex(Value earlier, Value later, const Lag &lag) {
  return (earlier == later && !lag.changes(earlier)) ||
         Distance::get(forms.get(earlier), forms.get(later), lag).isZero();
}
