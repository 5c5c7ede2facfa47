//===- PlanRunner.h - Runs a conversion's plan on coordinates ---*- C++ -*-===//
//
// Every register starts out holding its own coordinate, and the plan's steps
// move them as PTX defines its instructions.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TEST_UNIT_CONVERSION_PLANRUNNER_H
#define TILE_TEST_UNIT_CONVERSION_PLANRUNNER_H

#include "tile/Hardware/Wavefronts.h"
#include "tile/Plan/Conversion.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/bit.h"
#include "gtest/gtest.h"

namespace tile::test {

inline Target getHopper() { return llvm::cantFail(Target::get("sm_90a")); }

class PlanRunner {
public:
  PlanRunner(const ConversionPlan &plan, const ThreadLayout &source)
      : plan(plan), threads(source.getNumThreads()) {
    for (Bits reg : source.getLiveRegisters())
      for (auto [index, thread] : llvm::enumerate(threads))
        thread[reg] = reg ^ source.getThreads().apply(index);
    if (plan.exchange)
      run(*plan.exchange);
    if (plan.trip)
      run(*plan.trip);
    if (plan.exchangeAfterTrip)
      run(*plan.exchangeAfterTrip);
  }

  /// Whether each thread ends up with the elements that `layout` gives it.
  bool holds(const ThreadLayout &layout) const {
    BitMatrix starts = layout.getThreads();
    for (Bits reg : layout.getLiveRegisters())
      for (auto [index, thread] : llvm::enumerate(threads))
        if (Bits element = reg ^ starts.apply(index);
            layout.shape.contains(element) &&
            thread.lookup_or(reg, kExcess) != element)
          return false;
    return true;
  }

  /// What the first warp executed.
  int64_t numSharedInstructions = 0;
  Wavefronts wavefronts;

private:
  static constexpr Bits kExcess = bit(40);
  using Registers = llvm::DenseMap<Bits, Bits>;

  void run(ArrayRef<RegisterSwap> swaps) {
    for (auto [index, thread] : llvm::enumerate(threads)) {
      Bits direction = 0;
      for (const RegisterSwap &swap : swaps)
        direction ^=
            llvm::popcount(index & swap.threadBits) % 2 * swap.direction;
      Registers swapped;
      for (auto [reg, element] : thread)
        swapped[reg ^ direction] = element;
      thread = swapped;
    }
  }

  void run(const WarpExchange &exchange) {
    run(exchange.swapsBefore);
    std::vector<Registers> moved(threads.size());
    SmallVector<Bits> members = exchange.word.enumerate();
    for (auto [index, thread] : llvm::enumerate(moved)) {
      for (const WarpExchange::Move &move : exchange.moves) {
        Bits lane = exchange.sourceLanes.apply(index) ^ move.lane;
        Bits sender = move.isShuffle ? index / 32 * 32 + lane : index;
        for (Bits member : members)
          thread[move.to ^ member] =
              threads[sender].lookup_or(move.from ^ member, kExcess);
      }
    }
    threads = moved;
    run(exchange.swapsAfter);
  }

  /// The offset that element `index` of the vector of `lane` goes to, given the
  /// offset that each lane supplies.
  Bits getPlace(SharedAccessKind kind, ArrayRef<Bits> supplied, unsigned lane,
                unsigned index) const {
    if (kind == SharedAccessKind::Plain)
      return supplied[lane] + index;
    unsigned perWord = 32 / plan.elementBits, perHalf = perWord / 2;
    unsigned matrix = index / perWord, inWord = index % perWord;
    if (kind == SharedAccessKind::Matrix)
      return supplied[8 * matrix + lane / 4] + lane % 4 * perWord + inWord;
    return supplied[8 * matrix + lane % 4 * 2 + inWord / perHalf] +
           lane / 4 * perHalf + inWord % perHalf;
  }

  void count(const SharedAccessPlan &access, bool loads,
             ArrayRef<Bits> supplied) {
    bool isPlain = access.kind == SharedAccessKind::Plain;
    WarpAccess executed;
    executed.instruction =
        isPlain ? (loads ? SharedInstruction::Load : SharedInstruction::Store)
                : SharedInstruction::LoadMatrix;
    executed.bytes = isPlain ? access.bitsPerLane / 8 : 16;
    if (!isPlain)
      executed.activeLanes = getMatrixLanes(access.bitsPerLane / 32);
    for (unsigned lane = 0; lane < 32; ++lane) {
      executed.shared[lane] = supplied[lane] * plan.elementBits / 8;
      EXPECT_EQ(executed.shared[lane] % executed.bytes, 0u);
      if (lane & access.idleThreadBits)
        executed.activeLanes &= ~bit(lane);
    }
    ++numSharedInstructions;
    wavefronts += countWavefronts(executed);
  }

  /// Calls `visit(thread, register, offset)` for all that moves in `round`.
  void forEachElement(const SharedTrip &trip, bool loads, Bits round,
                      function_ref<void(unsigned, Bits, Bits)> visit) {
    const SharedAccessPlan &access = loads ? trip.load : trip.store;
    SmallVector<Bits> members = access.vector.enumerate();
    for (unsigned base = 0; base < threads.size(); base += 32) {
      for (Bits first : access.firsts) {
        auto getOffset = [&](unsigned lane) {
          return trip.offsets.apply(first ^
                                    access.addresses.apply(base + lane)) ^
                 round << trip.roundBits;
        };
        if ((base & access.idleThreadBits) || getOffset(0) >> trip.roundBits)
          continue;
        SmallVector<Bits, 32> supplied;
        for (unsigned lane = 0; lane < 32; ++lane)
          supplied.push_back(getOffset(lane));
        if (base == 0)
          count(access, loads, supplied);
        for (unsigned lane = 0; lane < 32; ++lane)
          for (auto [index, member] : llvm::enumerate(members))
            if (!(lane & access.idleThreadBits))
              visit(base + lane, first ^ member,
                    getPlace(access.kind, supplied, lane, index));
      }
    }
  }

  void run(const SharedTrip &trip) {
    size_t size = plan.scratchBytes * 8 / plan.elementBits;
    std::vector<Registers> loaded(threads.size());
    std::vector<int> owners(size, -1);
    bool isSound = true;
    auto touch = [&](int thread, Bits offset) {
      int owner = std::exchange(owners.at(offset), thread / 32);
      isSound &= !trip.staysInWarps || owner == -1 || owner == thread / 32;
    };
    for (Bits round : trip.rounds) {
      std::vector<std::optional<Bits>> scratch(size);
      forEachElement(
          trip, false, round, [&](int thread, Bits reg, Bits offset) {
            touch(thread, offset);
            isSound &= !scratch[offset];
            scratch[offset] = threads[thread].lookup_or(reg, kExcess);
          });
      forEachElement(trip, true, round, [&](int thread, Bits reg, Bits offset) {
        touch(thread, offset);
        isSound &= scratch[offset].has_value();
        loaded[thread][reg] = scratch[offset].value_or(kExcess);
      });
    }
    EXPECT_TRUE(isSound) << "a race, or a load of unwritten scratch";
    threads = loaded;
  }

  const ConversionPlan &plan;
  std::vector<Registers> threads;
};

} // namespace tile::test

#endif // TILE_TEST_UNIT_CONVERSION_PLANRUNNER_H
