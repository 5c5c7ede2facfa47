//===- ConvertLayout.cpp - Lowers conversions between layouts -------------===//

#include "Patterns.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Layout/Subspace.h"
#include "tile/Plan/Conversion.h"

#include <map>

using namespace mlir;
using namespace tile;

//===----------------------------------------------------------------------===//
// Exchanges
//===----------------------------------------------------------------------===//

/// Whether an odd number of the thread index's `bits` are set.
static Int hasOddParity(Emitter &emitter, Bits bits) {
  BitMatrix parity =
      BitMatrix::identity(llvm::bit_width(bits)).map([&](Bits unit) {
        return (unit & bits) != 0;
      });
  return emitter.getThread().apply(parity).ne(0);
}

/// Swaps all of the span of `registers`. What no one reads is left to DCE.
static Fragment emitSwaps(Emitter &emitter, Fragment fragment,
                          ArrayRef<RegisterSwap> swaps,
                          const BitMatrix &registers) {
  for (const auto &[direction, threadBits, word] : swaps) {
    Int isSwapped = hasOddParity(emitter, threadBits);
    Fragment swapped(emitter, fragment.getElementType());
    for (Bits first : Subspace(word).complement(registers).enumerate()) {
      SmallVector<Bits> own = getRegisters(first, word);
      swapped.setWords(
          own, fragment.selectWords(
                   isSwapped, getRegisters(first ^ direction, word), own));
    }
    fragment = std::move(swapped);
  }
  return fragment;
}

static Fragment emitMoves(Emitter &emitter, const Fragment &fragment,
                          const WarpExchange &exchange) {
  // A lane that is its own up to a constant needs no register to name it.
  BitMatrix lanes = exchange.sourceLanes;
  bool isButterfly =
      lanes.slice(0, kLaneBits) == BitMatrix::identity(kLaneBits) &&
      !lanes.slice(kLaneBits).getSupport();
  Int sender = isButterfly ? emitter.i32(0) : emitter.getThread().apply(lanes);

  Fragment moved(emitter, fragment.getElementType());
  for (const WarpExchange::Move &move : exchange.moves) {
    SmallVector<Bits> from = getRegisters(move.from, exchange.word);
    SmallVector<Bits> to = getRegisters(move.to, exchange.word);
    if (!move.isShuffle) {
      for (auto [target, origin] : llvm::zip_equal(to, from))
        moved.copy(target, fragment, origin);
      continue;
    }
    SmallVector<Value> words = fragment.getWords(from);
    for (Value &word : words)
      word = emitter.shuffle(isButterfly ? NVVM::ShflKind::bfly
                                         : NVVM::ShflKind::idx,
                             word, sender ^ move.lane);
    moved.setWords(to, words);
  }
  return moved;
}

static Fragment emitExchange(Emitter &emitter, const Fragment &fragment,
                             const WarpExchange &exchange) {
  Fragment offered =
      emitSwaps(emitter, fragment, exchange.swapsBefore, exchange.sent);
  return emitSwaps(emitter, emitMoves(emitter, offered, exchange),
                   exchange.swapsAfter, exchange.received);
}

//===----------------------------------------------------------------------===//
// Trips
//===----------------------------------------------------------------------===//

namespace {
/// One side of a trip as accesses of a plain array, the scratch. Its registers
/// are named by their offsets in the trip.
class ScratchAccess {
public:
  ScratchAccess(const SharedTrip &trip, const SharedAccessPlan &access);

  /// Calls `emit` on each group of instructions that some warp runs in `round`,
  /// with whether this warp does, and with the shift of their registers.
  void forEachGroup(
      Emitter &emitter, Bits round,
      llvm::function_ref<void(const SharedAccessPlan &, Int, Bits)> emit) const;

private:
  unsigned roundBits;
  /// What the thread index adds to the round of an instruction.
  BitMatrix warpRounds;
  /// By the round in which the first warp runs them.
  std::map<Bits, SharedAccessPlan> groups;
};
} // namespace

ScratchAccess::ScratchAccess(const SharedTrip &trip,
                             const SharedAccessPlan &access)
    : roundBits(trip.roundBits) {
  BitMatrix offsets = trip.offsets.compose(access.addresses);
  warpRounds = offsets.map([&](Bits offset) { return offset >> roundBits; });
  SharedAccessPlan empty = access;
  empty.firsts.clear();
  empty.vector = trip.offsets.compose(access.vector);
  empty.addresses =
      offsets.map([&](Bits offset) { return offset & lowBits(roundBits); });
  for (Bits first : access.firsts) {
    Bits offset = trip.offsets.apply(first);
    groups.try_emplace(offset >> roundBits, empty)
        .first->second.firsts.push_back(offset & lowBits(roundBits));
  }
}

void ScratchAccess::forEachGroup(
    Emitter &emitter, Bits round,
    llvm::function_ref<void(const SharedAccessPlan &, Int, Bits)> emit) const {
  for (Bits delay : warpRounds.dropRedundantColumns().enumerate())
    if (auto group = groups.find(round ^ delay); group != groups.end())
      emit(group->second, emitter.getThread().apply(warpRounds).eq(delay),
           group->first << roundBits);
}

/// Calls `visit` with the coordinate and the offset of each register that
/// `access` moves.
static void forEachRegister(const SharedTrip &trip,
                            const SharedAccessPlan &access,
                            llvm::function_ref<void(Bits, Bits)> visit) {
  for (Bits first : access.firsts)
    for (Bits reg : getRegisters(first, access.vector))
      visit(reg, trip.offsets.apply(reg));
}

/// Like `emitSharedLoad`, but other threads keep what `fragment` has.
static void emitLoadIf(Emitter &emitter, Int condition,
                       const SharedAccessPlan &plan, const Buffer &scratch,
                       Fragment &fragment, Bits shift) {
  if (condition.getConstant() == 1)
    return emitSharedLoad(emitter, plan, scratch, fragment, shift);
  SmallVector<Bits> registers;
  for (Bits first : plan.firsts)
    registers.append(getRegisters(first ^ shift, plan.vector));
  SmallVector<Value> kept = fragment.getWords(registers);
  auto load = [&] {
    Fragment loaded(emitter, fragment.getElementType());
    emitSharedLoad(emitter, plan, scratch, loaded, shift);
    return loaded.getWords(registers);
  };
  fragment.setWords(registers,
                    emitter.emitChoice(condition, ValueRange(kept).getTypes(),
                                       load, [&] { return kept; }));
}

static Fragment emitTrip(Emitter &emitter, const Fragment &fragment,
                         const SharedTrip &trip, const Buffer &scratch) {
  Type type = fragment.getElementType();
  Fragment stored(emitter, type), loaded(emitter, type), result(emitter, type);
  forEachRegister(trip, trip.store, [&](Bits reg, Bits offset) {
    stored.copy(offset, fragment, reg);
  });
  auto synchronize = [&] {
    if (trip.staysInWarps)
      emitter.syncWarp();
    else
      emitter.barrier();
  };

  ScratchAccess stores(trip, trip.store), loads(trip, trip.load);
  for (Bits round : trip.rounds) {
    if (round != trip.rounds.front())
      synchronize();
    stores.forEachGroup(
        emitter, round,
        [&](const SharedAccessPlan &plan, Int runs, Bits shift) {
          emitter.emitIf(runs, [&] {
            emitSharedStore(emitter, plan, scratch, stored, shift);
          });
        });
    synchronize();
    loads.forEachGroup(emitter, round,
                       [&](const SharedAccessPlan &plan, Int runs, Bits shift) {
                         emitLoadIf(emitter, runs, plan, scratch, loaded,
                                    shift);
                       });
  }
  forEachRegister(trip, trip.load, [&](Bits reg, Bits offset) {
    result.copy(reg, loaded, offset);
  });
  return result;
}

//===----------------------------------------------------------------------===//
// The op
//===----------------------------------------------------------------------===//

/// The scratch of `op` as an array of the elements of one round.
static FailureOr<Buffer> getScratch(ConvertLayoutOp op, ValueRange lowered,
                                    const ConversionPlan &plan,
                                    const KernelLowering &kernel) {
  FailureOr<Buffer> bytes = kernel.getBuffer(op, op.getScratch(), lowered);
  if (failed(bytes))
    return failure();
  const SharedView &view = bytes->view;
  const TileShape &shape = view.window.shape;
  if (view.window != Window::getWhole(shape) ||
      view.layout != SharedLayout::getDense(shape, {}))
    return emitError(op.getLoc(),
                     "expected a whole buffer without a layout as scratch; "
                     "leave the scratch to the compiler");
  TileShape round({int64_t(bit(plan.trip->roundBits))});
  return Buffer{
      SharedView::getWhole(SharedLayout::getDense(round, {}), plan.elementBits),
      bytes->base,
      {},
      bytes->name};
}

/// Passes the words of `fragment` through moves that LLVM cannot see through,
/// and that ptxas drops. LLVM would else cancel the selects and permutes of one
/// conversion against those of the next.
static void hideFromLLVM(Emitter &emitter, Fragment &fragment,
                         ArrayRef<Bits> registers) {
  SmallVector<Value> words = fragment.getWords(registers);
  for (Value &word : words)
    word = emitter
               .emitPTX(PtxEffect::Ordered, word.getType(), "mov.b32 $0, $1;",
                        "=r,r", word)
               .getRes();
  fragment.setWords(registers, words);
}

/// The bits of each element of `fragment`, cut or extended to those of `type`.
static Fragment resizeElements(Emitter &emitter, const Fragment &fragment,
                               const ThreadLayout &layout, Type type) {
  Fragment resized(emitter, type);
  for (Bits offset : layout.getLiveRegisters())
    resized.set(offset,
                emitter.fromBits(emitter.toBits(fragment.get(offset)), type));
  return resized;
}

static Lowered lowerConvertLayout(ConvertLayoutOp op,
                                  Operands<ConvertLayoutOp> operands,
                                  Emitter &emitter,
                                  const KernelLowering &kernel) {
  Type sourceType = op.getSource().getType();
  ThreadLayout source = getThreadLayout(sourceType);
  ThreadLayout destination = getThreadLayout(op.getType());
  Type element = op.getType().getElementType();
  unsigned available =
      op.getScratch() ? op.getScratch().getType().getNumElements() : 0;
  ConversionPlan plan = planConversion(
      source, destination, getStorageBits(element), kernel.target, available);
  if (plan.strategy == ConversionStrategy::None)
    return SmallVector<Value>(operands.getSource());
  if (plan.scratchBytes > available)
    return reportUnprepared(
        op,
        formatv("it needs at least {0} bytes of scratch and "
                "has {1}",
                plan.scratchBytes, available),
        "tile-expand-conversions");

  Fragment fragment =
      Fragment::unpack(emitter, sourceType, operands.getSource());
  bool widens = plan.elementBits != getStorageBits(element);
  if (widens)
    fragment = resizeElements(emitter, fragment, source,
                              emitter.builder.getIntegerType(plan.elementBits));
  if (plan.exchange)
    fragment = emitExchange(emitter, fragment, *plan.exchange);
  if (plan.trip) {
    FailureOr<Buffer> scratch =
        getScratch(op, operands.getScratch(), plan, kernel);
    if (failed(scratch))
      return failure();
    fragment = emitTrip(emitter, fragment, *plan.trip, *scratch);
  }
  if (plan.exchangeAfterTrip)
    fragment = emitExchange(emitter, fragment, *plan.exchangeAfterTrip);
  if (widens)
    fragment = resizeElements(emitter, fragment, destination, element);
  if (isKept(op) && plan.strategy >= ConversionStrategy::Shuffle)
    hideFromLLVM(emitter, fragment, destination.getLiveRegisters());
  return fragment.pack(op.getType());
}

void tile::populateConvertLayoutPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerConvertLayout);
}
