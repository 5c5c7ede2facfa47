//===- TileAccess.h - The addresses of a planned access ---------*- C++ -*-===//

#ifndef TILE_EXPLAIN_TILEACCESS_H
#define TILE_EXPLAIN_TILEACCESS_H

#include "tile/Hardware/Wavefronts.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/SharedAccess.h"

namespace tile {

/// The instructions with which threads move a tile to or from a buffer. They
/// are stated in elements, so the same ones can be priced on another layout or
/// pitch.
struct TileAccess {
  SharedInstruction instruction = SharedInstruction::Load;
  /// What a lane's address points at.
  unsigned bytes = 0;
  /// There is an instruction for each `first`, in which thread `t` gives the
  /// address of the element `first ^ addresses(t)`.
  SmallVector<Bits> firsts;
  BitMatrix addresses;
  /// Threads with one of these index bits set stay out.
  Bits idleThreadBits = 0;
  SharedView buffer;
  /// What a cp.async reads.
  std::optional<GlobalView> source;
  /// Set where each thread moves its own elements, so that others could.
  std::optional<ThreadLayout> threads;
  /// Whether a lane with only excess reads the first element, or stays out.
  bool excessReadsFirst = false;

  static TileAccess get(const SharedAccessPlan &plan,
                        const ThreadLayout &threads, const SharedView &buffer,
                        Direction direction);
  static TileAccess get(const CopyPlan &plan, const ThreadLayout &threads,
                        const GlobalView &source, const SharedView &buffer);

  /// Each instruction moves what the lowest `vectorBits` register bits span.
  static TileAccess getVectors(SharedInstruction instruction,
                               const ThreadLayout &threads, unsigned vectorBits,
                               const SharedView &buffer);

  bool isCopy() const {
    return instruction == SharedInstruction::CpAsyncCa ||
           instruction == SharedInstruction::CpAsyncCg;
  }

  /// The instruction for `first`, in the first warp.
  WarpAccess getInstruction(Bits first) const;
  WarpAccess getFirstInstruction() const {
    return getInstruction(firsts.front());
  }

  /// The cost of all instructions of the first warp.
  Wavefronts count() const;

  /// The same instructions on another layout of the allocation, if that keeps
  /// the bytes of each lane together and aligned.
  std::optional<TileAccess> withLayout(const SharedLayout &layout) const;

  /// The same vectors moved by `others`, if each lies within one of them.
  std::optional<TileAccess> withThreads(const ThreadLayout &others) const;
};

/// A window at the start of an array whose rows, along `contiguousDim`, are
/// `pitchBytes` apart, or else an unknown multiple of 128 bytes.
Expected<GlobalView> getPitchedView(const TileShape &shape,
                                    unsigned elementBits,
                                    unsigned contiguousDim,
                                    std::optional<int64_t> pitchBytes);

/// The dimension that counts the rows of `view`, if it has any.
std::optional<unsigned> getRowDim(const GlobalView &view);

} // namespace tile

#endif // TILE_EXPLAIN_TILEACCESS_H
