//===- Accesses.cpp - Accesses given as layouts ---------------------------===//

#include "tile/Explain/Accesses.h"

#include "Plannable.h"
#include "tile/Explain/Diagnosis.h"
#include "tile/Layout/Subspace.h"

using namespace tile;
using namespace tile::detail;
namespace json = llvm::json;
using enum SharedInstruction;

/// The figure of Triton's `bank_conflicts`: the excess of ld.shared for each
/// wavefront that is needed. It differs from the hardware's in two ways. Its
/// vectors lie in the same order in all registers, and it misses lanes that
/// meet in a bank on different parts of a word. Padding is beyond it.
static std::optional<int64_t> countTritonConflicts(const ThreadLayout &threads,
                                                   const SharedView &view) {
  if (!view.layout.getPadding().empty() || threads.shape.hasExcess())
    return std::nullopt;
  BitMatrix all = threads.registers.concat(threads.getThreads());
  unsigned vectorBits = 0;
  for (Bits next : view.getRun(kMaxVectorBits)) {
    auto disturbs = [&](Bits column) {
      return column != next && (view.getLinearOffset(column) & bit(vectorBits));
    };
    if (!llvm::is_contained(threads.registers, next) ||
        llvm::any_of(all, disturbs))
      break;
    ++vectorBits;
  }
  unsigned lineBits = llvm::Log2_32(8 * kLineBytes / view.elementBits);
  Subspace phase(threads.lanes.slice(0, lineBits - vectorBits));
  Subspace oneBank(view.layout.getOffsets().slice(lineBits));
  return lowBits(phase.intersect(oneBank).getDimension());
}

namespace {
struct PlannedAccess {
  TileAccess access;
  std::string name;
  SmallVector<std::string> refusals;
};
} // namespace

static PlannedAccess planRegisters(const AccessRequest &request,
                                   const SharedView &view) {
  SharedInstruction instruction = request.instruction;
  Direction direction = instruction == Load || instruction == LoadMatrix
                            ? Direction::Load
                            : Direction::Store;
  SharedAccessPlan plan =
      instruction == Load || instruction == Store
          ? planPlainSharedAccess(request.threads, view, direction)
          : planSharedAccess(request.threads, view, direction, request.target);
  return {TileAccess::get(plan, request.threads, view, direction),
          plan.getName(direction),
          {plan.refusals.begin(), plan.refusals.end()}};
}

/// The dimension along which a thread's first two elements are neighbours, or
/// else the last.
static unsigned getVectorDim(const ThreadLayout &threads) {
  const TileShape &shape = threads.shape;
  for (unsigned dim = 0; dim < shape.getRank(); ++dim)
    if (!threads.registers.empty() && shape[dim] > 1 &&
        threads.registers[0] == shape.pack(dim, 1))
      return dim;
  return shape.getRank() - 1;
}

static Expected<PlannedAccess> planCpAsync(const AccessRequest &request,
                                           const SharedView &view) {
  const ThreadLayout &threads = request.threads;
  if (threads.shape.getRank() == 0)
    return makeError("expected a tile of at least one dimension for cp.async");
  Expected<GlobalView> source =
      getPitchedView(threads.shape, view.elementBits, getVectorDim(threads),
                     request.pitchBytes);
  if (!source)
    return source.takeError();
  CopyPlan plan =
      planCopy(threads, *source, view, request.instruction == CpAsyncCa);
  if (!plan.isAsync)
    return makeError("{0}", plan.refusal);
  TileAccess access = TileAccess::get(plan, threads, *source, view);
  if (access.instruction != request.instruction)
    return makeError("cp.async.cg moves 16 bytes, but {0}",
                     plan.access.refusal);
  PlannedAccess planned = {access, getMnemonic(access.instruction).str()};
  if (!plan.access.refusal.empty())
    planned.refusals.push_back("a wider copy: " + plan.access.refusal);
  return planned;
}

Expected<Explanation> tile::explainAccess(const AccessRequest &asked) {
  AccessRequest request = asked;
  const ThreadLayout &threads = request.threads = toNvidiaWarps(asked.threads);
  if (Error error = checkPlannable(threads))
    return error;
  if (request.buffer.getShape() != threads.shape)
    return makeError("expected a buffer of the tile's shape, {0}, got {1}",
                     threads.shape.str(), request.buffer.getShape().str());
  SharedView view = SharedView::getWhole(request.buffer, request.dtype.bits);
  bool copies =
      request.instruction == CpAsyncCa || request.instruction == CpAsyncCg;
  Expected<PlannedAccess> planned =
      copies ? planCpAsync(request, view) : planRegisters(request, view);
  if (!planned)
    return planned.takeError();

  Diagnosis diagnosis = diagnose(planned->access);
  Explanation answer = {{}, diagnosis.toJson()};
  Document &document = answer.document;
  document.title =
      formatv("{0} of a {1} tile of {2}, {3} a lane", planned->name,
              threads.shape.str(), request.dtype.name,
              countOf(planned->access.bytes, "byte"));
  noteWideWarps(document, asked.threads);
  diagnosis.describe(document);
  document.addList("Refused:", planned->refusals);

  answer.json["instruction"] = planned->name;
  answer.json["bytes"] = planned->access.bytes;
  answer.json["refusals"] = json::Array(planned->refusals);
  std::optional<int64_t> conflicts = countTritonConflicts(threads, view);
  answer.json["triton_bank_conflicts"] = conflicts;
  if (conflicts && !copies)
    document.addParagraph("Triton's bank_conflicts for these layouts is " +
                          Twine(*conflicts) + ".");
  return answer;
}
