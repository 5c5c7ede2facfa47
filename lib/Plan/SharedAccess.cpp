//===- SharedAccess.cpp - Between registers and a buffer ------------------===//

#include "tile/Plan/SharedAccess.h"

#include "Instructions.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/GlobalAccess.h"

using namespace tile;

std::string SharedAccessPlan::getName(Direction direction) const {
  if (kind == SharedAccessKind::Plain)
    return getAccessName("shared", direction, bitsPerLane);
  return formatv("{0}matrix.x{1}{2}",
                 direction == Direction::Load ? "ld" : "st", bitsPerLane / 32,
                 kind == SharedAccessKind::Matrix ? "" : ".trans");
}

/// Whether none of `directions` moves an element within a run of `2^numBits`.
static bool startRuns(const SharedView &view, const BitMatrix &directions,
                      unsigned numBits) {
  return llvm::none_of(directions, [&](Bits direction) {
    return view.getLinearOffset(direction) & lowBits(numBits);
  });
}

/// The register directions beside `run`, each moved to the start of its run.
static BitMatrix getOtherRegisters(const ThreadLayout &threads,
                                   const SharedView &view,
                                   const BitMatrix &run) {
  return Subspace(run).complement(threads.registers).map([&](Bits direction) {
    return direction ^ run.apply(view.getLinearOffset(direction));
  });
}

/// Whether all instructions of a plan meet the banks in the same way.
static bool isUniform(const SharedView &view) {
  const TileShape &shape = view.window.shape;
  const SharedLayout &layout = view.layout;
  return !shape.hasExcess() && layout.getPadding().empty() &&
         view.getLinearBits() == lowBits(shape.getNumBits()) &&
         bit(layout.getOffsets().size()) * view.elementBits >= 8 * kLineBytes;
}

static void addWavefronts(SharedAccessPlan &plan, const SharedView &view,
                          Direction direction) {
  bool loads = direction == Direction::Load;
  WarpAccess access = getBareAccess(plan.kind, direction, plan.bitsPerLane);
  LaneMask lanes = access.activeLanes;

  ArrayRef<Bits> samples = plan.firsts;
  if (isUniform(view))
    samples = samples.take_front();
  for (Bits first : samples) {
    // A lane that has only excess to load reads the view's first element.
    LaneMask active = getActiveLanes(view.window.shape, plan.addresses, first,
                                     plan.idleThreadBits);
    access.activeLanes = loads ? lanes : lanes & active;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      Bits element =
          active & bit(lane) ? first ^ plan.addresses.apply(lane) : 0;
      access.shared[lane] =
          view.getTypicalOffset(element) * view.elementBits / 8;
    }
    Wavefronts count = countWavefronts(access);
    int64_t times =
        (plan.usesAtomics ? 2 : 1) * plan.firsts.size() / samples.size();
    plan.wavefronts += count.actual * times;
    plan.idealWavefronts += count.ideal * times;
  }
}

SharedAccessPlan tile::planPlainSharedAccess(const ThreadLayout &threads,
                                             const SharedView &view,
                                             Direction direction,
                                             unsigned maxBits) {
  SharedAccessPlan plan;
  plan.addresses = threads.getThreads();
  Subspace registers(threads.registers);
  StringRef limit = "the buffer has no longer aligned run of elements";
  for (Bits next : view.getRun(maxBits)) {
    if (!registers.contains(next)) {
      limit = "the next elements in the buffer belong to another thread";
      break;
    }
    if (!startRuns(view, plan.addresses, plan.vector.size() + 1)) {
      limit = "a longer vector would lie in another order for some threads";
      break;
    }
    plan.vector.append(next);
  }
  plan.bitsPerLane = view.elementBits << plan.vector.size();
  if (plan.bitsPerLane < maxBits)
    plan.refusals.push_back(
        formatv("{0} a lane: {1}", formatWidth(2 * plan.bitsPerLane), limit));
  plan.usesAtomics = direction == Direction::Store && plan.bitsPerLane < 8;

  plan.firsts = getFirsts(threads, plan.vector,
                          getOtherRegisters(threads, view, plan.vector));
  if (direction == Direction::Store)
    plan.idleThreadBits = threads.getReplicaThreadBits();
  addWavefronts(plan, view, direction);
  return plan;
}

namespace {
/// One matrix: the registers that a lane packs in a word, the directions of the
/// eight rows, and the register directions that are left.
struct Matrix {
  BitMatrix word;
  BitMatrix rows;
  BitMatrix others;
};
} // namespace

/// Lane `l` holds word `l % 4` of row `l / 4`.
static Expected<Matrix> matchMatrix(const ThreadLayout &threads,
                                    const SharedView &view,
                                    const BitMatrix &row) {
  if (view.elementBits > 32)
    return makeError("its elements are at most 32 bits");
  BitMatrix word = row.slice(0, row.size() - 2);
  if (!Subspace(threads.registers).contains(word) ||
      threads.lanes.slice(0, 2) != row.slice(word.size()))
    return makeError("four neighbouring lanes do not hold the four words of a "
                     "16-byte row");
  return Matrix{word, threads.lanes.slice(2),
                getOtherRegisters(threads, view, word)};
}

/// Lane `l` holds element `l / 4` of rows `2 * (l % 4)` and the next.
static Expected<Matrix> matchTransposedMatrix(const ThreadLayout &threads,
                                              const SharedView &view,
                                              const BitMatrix &row) {
  if (view.elementBits != 16)
    return makeError("it moves only 16-bit elements");
  BitMatrix registers = threads.registers.dropRedundantColumns();
  if (registers.empty() || threads.lanes.slice(2) != row)
    return makeError("every fourth lane does not hold the eight elements of a "
                     "16-byte row");
  BitMatrix word = registers.slice(0, 1);
  return Matrix{word, word.concat(threads.lanes.slice(0, 2)),
                registers.slice(1)};
}

static Expected<SharedAccessPlan> planMatrixAccess(SharedAccessKind kind,
                                                   const ThreadLayout &threads,
                                                   const SharedView &view,
                                                   Direction direction,
                                                   const Target &target) {
  bool stores = direction == Direction::Store;
  if (stores && !target.hasStmatrix())
    return makeError("{0} lacks it", target.name);
  BitMatrix row = view.getRun(kMatrixRowBits);
  if ((view.elementBits << row.size()) != kMatrixRowBits)
    return makeError("the buffer has no aligned 16-byte rows");
  Expected<Matrix> matrix = kind == SharedAccessKind::Matrix
                                ? matchMatrix(threads, view, row)
                                : matchTransposedMatrix(threads, view, row);
  if (!matrix)
    return matrix.takeError();
  if (!startRuns(view,
                 matrix->rows.concat(matrix->others).concat(threads.warps),
                 row.size()))
    return makeError("some rows lie in another order than the first");

  // Lanes beyond the last matrix repeat the addresses of earlier ones.
  BitMatrix matrices = matrix->others.slice(0, kMaxMatrixBits);
  SharedAccessPlan plan;
  plan.kind = kind;
  plan.vector = matrix->word.concat(matrices);
  plan.bitsPerLane = 32 << matrices.size();
  plan.firsts =
      getFirsts(threads, plan.vector, matrix->others.slice(matrices.size()));
  plan.addresses = matrix->rows.concat(matrices)
                       .concat({0, 0})
                       .slice(0, kLaneBits)
                       .concat(threads.warps);
  if (stores) {
    plan.idleThreadBits = threads.getReplicaThreadBits();
    Bits reach = plan.addresses.getSupport();
    if ((plan.idleThreadBits & lowBits(kLaneBits)) ||
        !llvm::all_of(plan.firsts, [&](Bits first) {
          return threads.shape.contains(first | reach);
        }))
      return makeError("it cannot leave out the lanes with nothing to write");
  }
  addWavefronts(plan, view, direction);
  return plan;
}

SharedAccessPlan tile::planSharedAccess(const ThreadLayout &threads,
                                        const SharedView &view,
                                        Direction direction,
                                        const Target &target) {
  SharedAccessPlan best = planPlainSharedAccess(threads, view, direction);
  if (threads.getWarpSize() != kWarpSize)
    return best;
  for (SharedAccessKind kind :
       {SharedAccessKind::Matrix, SharedAccessKind::MatrixTransposed}) {
    Expected<SharedAccessPlan> plan =
        planMatrixAccess(kind, threads, view, direction, target);
    if (plan && plan->getCost() <= best.getCost())
      return std::move(*plan);
    best.refusals.push_back(
        formatv("{0}matrix{1}: {2}", direction == Direction::Load ? "ld" : "st",
                kind == SharedAccessKind::Matrix ? "" : ".trans",
                plan ? "it costs more" : toString(plan.takeError())));
  }
  return best;
}
