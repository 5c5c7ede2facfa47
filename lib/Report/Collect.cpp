//===- Collect.cpp - From a kernel's ops to their plans -------------------===//

#include "Collector.h"
#include "tile/Dialect/Tile/Analysis/Launch.h"
#include "tile/Dialect/Tile/Analysis/TmaPlans.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Plan/ArrayLimit.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

unsigned tile::getLine(Location location) {
  auto position = LocationAttr(location).findInstanceOf<FileLineColLoc>();
  return position ? position.getLine() : 0;
}

/// Makes `step` that of stores of part of a byte.
static void markAtomic(ReportedStep &step) {
  step.count *= 2;
  step.notes.emplace_back(
      "A thread is not known to own whole bytes, so each store is two atomics "
      "on the word around it. Lanes that share a word take turns, which the "
      "figures leave out.");
}

static std::string describeSwizzle(unsigned bytes) {
  return bytes ? formatv("a swizzle of {0} bytes", bytes).str() : "no swizzle";
}

static std::string getMmaName(MmaInput input) {
  constexpr StringRef kTypes[] = {"f16", "bf16", "tf32", "i8", "fp8"};
  return formatv("mma.m16n8k{0}.{1}", 256 / getBitWidth(input),
                 kTypes[unsigned(input)]);
}

Collector::Collector(KernelReport &report, Operation *source,
                     Operation *prepared)
    : report(report), analysis(prepared) {
  // Where ops share a location, none of them can speak for it.
  source->walk([&](Operation *op) {
    if (auto [entry, isNew] = origins.try_emplace(op->getLoc(), op); !isNew)
      entry->second = nullptr;
  });
}

std::string Collector::getName(Operation *op) const {
  Operation *origin = origins.lookup(op->getLoc());
  return (origin ? origin : op)->getName().getStringRef().str();
}

Operation *Collector::getAllocation(Value buffer) const {
  SmallVector<BufferSource, 1> sources = analysis.getSources(buffer);
  return sources.empty() ? nullptr : sources.front().allocation.getOperation();
}

/// The loops around `op`. One that fills buffers and reads none does not count:
/// it holds the first trips' copies of a pipelined loop.
static unsigned countLoops(Operation *op) {
  Operation *loop = op->getParentOfType<LoopLikeOpInterface>();
  auto stopAtRead = [](Operation *inner) {
    return WalkResult(failure(isa<LocalLoadOp, TmaStoreOp, WgmmaOp>(inner)));
  };
  if (loop && isa<CpAsyncOp, TmaLoadOp>(op) &&
      !loop->walk(stopAtRead).wasInterrupted())
    op = loop;
  unsigned count = 0;
  while ((op = op->getParentOfType<LoopLikeOpInterface>()))
    ++count;
  return count;
}

ReportedStep &Collector::addStep(Operation *op, const Twine &instruction,
                                 unsigned bits, size_t count) {
  report.steps.push_back({op->getLoc(), getName(op), instruction.str(),
                          llvm::divideCeil(bits, 8u), int64_t(count)});
  depths.push_back(countLoops(op));
  return report.steps.back();
}

void Collector::addGlobalStep(GlobalAccessOp op, const ThreadLayout &threads,
                              const GlobalAccessPlan &plan,
                              const Twine &instruction) {
  GlobalView view = analysis.getGlobalView(op);
  ReportedStep &step = addStep(
      op, instruction, plan.vectorSize * view.elementBits, plan.firsts.size());
  step.sectors = plan.sectors;
  step.idealSectors = plan.idealSectors;
  std::optional<ArrayLimit> limit = findArrayLimit(threads, view);
  const std::string &cause = limit && limit->vectorSize == plan.vectorSize
                                 ? limit->cause
                                 : plan.refusal;
  if (!cause.empty())
    step.notes.push_back("No wider, because " + cause + ".");
  if (plan.testsAlignment)
    step.notes.emplace_back("The window's alignment is tested at run time; if "
                            "it fails, single elements are moved instead.");
}

void Collector::addSharedStep(Operation *op, const SharedAccessPlan &plan,
                              Direction direction) {
  ReportedStep &step = addStep(op, plan.getName(direction), plan.bitsPerLane,
                               plan.firsts.size());
  if (plan.usesAtomics)
    markAtomic(step);
  step.wavefronts = {uint64_t(plan.wavefronts), uint64_t(plan.idealWavefronts)};
  if (plan.kind == SharedAccessKind::Plain && plan.bitsPerLane < kMaxVectorBits)
    for (const std::string &refusal : plan.refusals)
      step.notes.push_back("Refused " + refusal + ".");
}

void Collector::addElementStep(Operation *op, Direction direction,
                               unsigned elementBits, ElementAccesses accesses) {
  ReportedStep &step = addStep(
      op, SharedAccessPlan{.bitsPerLane = elementBits}.getName(direction),
      elementBits, accesses.count);
  step.wavefronts = accesses.wavefronts;
  if (direction == Direction::Store && elementBits < 8) {
    markAtomic(step);
    step.wavefronts += accesses.wavefronts;
  }
}

void Collector::addUse(Value buffer, TileAccess access) {
  uses[getAllocation(buffer)].push_back(
      {report.steps.size() - 1, std::move(access)});
}

void Collector::visitGlobal(GlobalAccessOp op, Direction direction) {
  GlobalView view = analysis.getGlobalView(op);
  ThreadLayout threads = getThreadLayout(op.getLocal().getType());
  auto masked = dyn_cast<MaskedAccessOp>(*op);
  GlobalAccessPlan plan = planGlobalAccess(threads, view, direction);
  StringRef reduction = getAtomicReduction(op);
  unsigned bits = plan.vectorSize * view.elementBits;
  addGlobalStep(op, threads, plan,
                reduction.empty() ? getAccessName("global", direction, bits)
                                  : "atom.global." + reduction.str());
  if (plan.usesAtomics)
    markAtomic(report.steps.back());
  if (masked && masked.getRowTile())
    report.steps.back().notes.emplace_back(
        "The sectors suppose that the chosen rows follow one another.");
}

void Collector::visitWindowStore(LocalStoreOp op, const SharedView &view) {
  ThreadLayout threads = getThreadLayout(op.getValue().getType());
  const TileShape &window = view.window.shape;
  auto locate = [&](Bits element) -> std::optional<int64_t> {
    SmallVector<int64_t, 4> indices = threads.shape.unpack(element);
    for (auto [index, first, extent] :
         llvm::zip(indices, *op.getFrom(), window.getExtents())) {
      index -= first;
      if (index < 0 || index >= extent)
        return std::nullopt;
    }
    return view.getTypicalOffset(window.pack(indices));
  };
  addElementStep(op, Direction::Store, view.elementBits,
                 countElementAccesses(threads, Direction::Store,
                                      view.elementBits, locate));
  report.steps.back().notes.emplace_back(
      "A part of the tile is stored an element at a time. The figures are the "
      "busiest warp's.");
}

void Collector::visitShared(Operation *op, Value tile, Value buffer,
                            Direction direction) {
  ThreadLayout threads = getThreadLayout(tile.getType());
  SharedView view = cantFail(analysis.getSharedView(buffer));
  if (threads.shape == view.window.shape) {
    SharedAccessPlan plan =
        planSharedAccess(threads, view, direction, report.target);
    addSharedStep(op, plan, direction);
    addUse(buffer, TileAccess::get(plan, threads, view, direction));
  } else {
    visitWindowStore(cast<LocalStoreOp>(op), view);
  }
  if (!isa_and_nonnull<ExtractSliceOp, ConcatOp>(origins.lookup(op->getLoc())))
    return;
  report.steps.back().conversion = ConversionStrategy::Shared;
  report.steps.back().notes.insert(
      report.steps.back().notes.begin(),
      "The pieces are not a choice of registers, so they go through shared "
      "memory; tile-layout slice says why.");
}

void Collector::visitCpAsync(CpAsyncOp op) {
  CopyPlan plan = cantFail(planCopy(op, analysis));
  GlobalView source = analysis.getGlobalView(op);
  ThreadLayout threads = getCopyThreads(op, analysis);
  TileAccess access = TileAccess::get(
      plan, threads, source, cantFail(analysis.getSharedView(op.getBuffer())));
  unsigned bits = source.elementBits;
  if (plan.isAsync) {
    addGlobalStep(op, threads, plan.access, getMnemonic(access.instruction));
  } else {
    addGlobalStep(op, threads, plan.access,
                  getAccessName("global", Direction::Load, bits));
    SharedAccessPlan store{
        .bitsPerLane = plan.access.usesAtomics ? bits : std::max(bits, 8u)};
    ReportedStep &step =
        addStep(op, store.getName(Direction::Store), store.bitsPerLane,
                plan.access.firsts.size() * bits / store.bitsPerLane);
    step.notes.emplace_back("The copy is not asynchronous: cp.async moves at "
                            "least 4 bytes.");
    if (plan.access.usesAtomics)
      markAtomic(step);
  }
  report.steps.back().wavefronts = {uint64_t(plan.wavefronts),
                                    uint64_t(plan.idealWavefronts)};
  addUse(op.getBuffer(), std::move(access));
}

static std::string describe(const TmaPlan &plan, bool isStore) {
  std::string issuer = "One thread";
  if (!plan.shares.empty())
    issuer += formatv(" in each of {0} {1}", bit(plan.shares.size()),
                      isStore ? "warpgroups" : "blocks");
  std::string boxes =
      llvm::join(llvm::map_range(plan.grids,
                                 [](const TmaGrid &grid) {
                                   return TileShape(grid.box).str();
                                 }),
                 " and ");
  return formatv("{0} has TMA move {1} of {2}, with {3}.", issuer,
                 plan.isBulk ? "rows" : "boxes", boxes,
                 describeSwizzle(plan.swizzleBytes));
}

void Collector::visitTma(GlobalAccessOp op) {
  Expected<TmaPlan> plan = planTma(op, analysis);
  if (!plan) {
    addStep(op, "plain copy", 0, 1)
        .notes.push_back("Not by TMA: " + toString(plan.takeError()) + ".");
    return;
  }
  servedByTma.insert(getAllocation(op.getLocal()));
  StringRef name = plan->isBulk ? "cp.async.bulk"
                   : getAtomicReduction(op).empty()
                       ? "cp.async.bulk.tensor"
                       : "cp.reduce.async.bulk.tensor";
  addStep(op, name, 0, plan->getNumBoxes() >> plan->shares.size())
      .notes.push_back(describe(*plan, isa<TmaStoreOp>(op)));
}

void Collector::visitDot(DotOp op) {
  DotPlan plan = planDot(op);
  ReportedStep &step = addStep(op, plan.mma ? getMmaName(*plan.mma) : "fma", 0,
                               plan.numInstructions);
  if (!plan.refusal.empty())
    step.notes.push_back("Plain arithmetic, because " + plan.refusal + ".");
}

void Collector::visitWgmma(WgmmaOp op) {
  WgmmaPlan plan = cantFail(planWgmma(op, analysis));
  ReportedStep &step =
      addStep(op,
              formatv("wgmma.m64n{0}k{1}.{2}", plan.patches.front().numColumns,
                      plan.termsPerStep,
                      getWgmmaTypeName(op.getA().getType().getElementType(),
                                       op.getUnsignedA())),
              0, plan.numSteps * plan.patches.size());
  for (OpOperand &operand : op->getOpOperands().take_front(2)) {
    char name = "AB"[operand.getOperandNumber()];
    if (!isa<SharedType>(operand.get().getType())) {
      step.notes.push_back(formatv("{0} is in registers.", name));
      continue;
    }
    WgmmaDescriptor descriptor =
        cantFail(describeWgmmaOperand(operand, analysis));
    step.notes.push_back(formatv("{0} is read from its buffer{1}, with {2}.",
                                 name,
                                 descriptor.isTransposed ? " transposed" : "",
                                 describeSwizzle(descriptor.swizzleBytes)));
  }
}

void Collector::visitAllocation(AllocOp op) {
  SharedType type = op.getType();
  StringRef purpose =
      isa_and_nonnull<ExtractSliceOp, ConcatOp>(origins.lookup(op.getLoc()))
          ? "scratch"
          : "buffer";
  for (Operation *user : op->getUsers())
    if (isa<ScratchOp, MbarrierInitOp>(user))
      purpose = isa<ScratchOp>(user) ? "scratch" : "mbarriers";
  report.buffers.push_back({op.getLoc(), int64_t(op.getOffset().value_or(0)),
                            getAllocationBytes(type), purpose,
                            formatv("{0}", type)});
}

void Collector::visit(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<LoadOp, MaskedLoadOp, GatherOp>(
          [&](auto load) { visitGlobal(load, Direction::Load); })
      .Case<StoreOp, MaskedStoreOp, ScatterOp, AtomicAddOp, AtomicReduceOp>(
          [&](auto store) { visitGlobal(store, Direction::Store); })
      .Case<ReduceOp, ScanOp>([&](auto combine) {
        visitCombine(op, combine.getSources().getTypes(), combine.getDim());
      })
      .Case([&](ReshapeOp reshape) { visitReshape(reshape); })
      .Case([&](LocalLoadOp load) {
        visitShared(op, load.getResult(), load.getBuffer(), Direction::Load);
      })
      .Case([&](LocalStoreOp store) {
        visitShared(op, store.getValue(), store.getBuffer(), Direction::Store);
      })
      .Case([&](CpAsyncOp copy) { visitCpAsync(copy); })
      .Case<TmaLoadOp, TmaStoreOp>([&](auto copy) { visitTma(copy); })
      .Case([&](DotOp dot) { visitDot(dot); })
      .Case([&](WgmmaOp dot) { visitWgmma(dot); })
      .Case([&](ConvertLayoutOp conversion) { visitConversion(conversion); })
      .Case([&](AllocOp allocation) { visitAllocation(allocation); });
}

void Collector::diagnoseSteps() {
  // The pieces of an op that was split have one cause, so one search serves.
  DenseSet<std::pair<Location, StringRef>> diagnosed;
  for (auto &[allocation, list] : uses) {
    std::vector<TileAccess> all;
    for (const Use &use : list)
      all.push_back(use.access);
    for (const Use &use : list) {
      ReportedStep &step = report.steps[use.step];
      if (step.wavefronts.getExcess() &&
          diagnosed.insert({step.location, step.instruction}).second)
        step.diagnosis =
            diagnose(use.access, {all, servedByTma.contains(allocation)});
    }
  }
}

void Collector::mergeSteps() {
  auto getKey = [](const ReportedStep &step) {
    return std::tuple(step.location, StringRef(step.instruction), step.bytes,
                      step.conversion ? int(*step.conversion) : -1);
  };
  using Key = decltype(getKey(report.steps.front()));
  DenseMap<Key, unsigned> deepest;
  for (auto [step, depth] : llvm::zip_equal(report.steps, depths))
    deepest[getKey(step)] = std::max(deepest.lookup(getKey(step)), depth);

  std::vector<ReportedStep> merged;
  DenseMap<Key, size_t> indices;
  for (auto [step, depth] : llvm::zip_equal(report.steps, depths)) {
    auto [entry, isNew] = indices.try_emplace(getKey(step), merged.size());
    if (isNew)
      merged.push_back({step.location, step.op, step.instruction, step.bytes});
    ReportedStep &sum = merged[entry->second];
    sum.conversion = step.conversion;
    // Trips that were peeled off a loop are other executions of the same line.
    if (depth == deepest.at(entry->first)) {
      sum.count += step.count;
      sum.sectors += step.sectors;
      sum.idealSectors += step.idealSectors;
      sum.wavefronts += step.wavefronts;
    }
    if (!sum.diagnosis)
      sum.diagnosis = step.diagnosis;
    if (sum.diagnosis) {
      sum.diagnosis->numInstructions = sum.count;
      sum.diagnosis->total = sum.wavefronts;
    }
    for (const std::string &note : step.notes)
      if (!llvm::is_contained(sum.notes, note))
        sum.notes.push_back(note);
  }
  report.steps = std::move(merged);
}

KernelReport KernelReport::get(FunctionOpInterface source,
                               FunctionOpInterface prepared,
                               const Target &target) {
  ProducerWarpOp producer;
  prepared.walk([&](ProducerWarpOp op) { producer = op; });
  KernelReport report = {source.getName().str(), target,
                         countLaunchedThreads(getNumWarps(prepared), producer)};
  if (auto bytes = prepared->getAttrOfType<IntegerAttr>(kSharedBytesAttrName))
    report.sharedBytes = bytes.getValue().getZExtValue();
  Collector collector(report, source, prepared);
  prepared.walk([&](Operation *op) { collector.visit(op); });
  collector.diagnoseSteps();
  collector.mergeSteps();
  llvm::sort(report.buffers, [](const auto &a, const auto &b) {
    return std::tuple(a.offset, getLine(a.location), a.bytes) <
           std::tuple(b.offset, getLine(b.location), b.bytes);
  });
  return report;
}
