//===- WindowAccess.h - A tile's accesses to global memory ------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_WINDOWACCESS_H
#define TILE_LIB_CONVERSION_TILETONVVM_WINDOWACCESS_H

#include "Fragment.h"
#include "GlobalMemory.h"
#include "MemoryAccess.h"

namespace tile {

/// The instructions of an op between a tile and a memref, with or without rows
/// and a mask.
class WindowAccess {
public:
  /// Checks that the rows and the mask lie in the threads that need them.
  static mlir::LogicalResult check(GlobalAccessOp op);

  /// `operands` are all of the op's, lowered.
  WindowAccess(GlobalAccessOp op, ArrayRef<mlir::ValueRange> operands,
               Emitter &emitter, const KernelAnalysis &analysis);

  SmallVector<mlir::Value> load(mlir::Value fill);
  void store(const Fragment &fragment);
  void combine(const Fragment &fragment, StringRef reduction);

private:
  using Visitor = function_ref<void(const MemoryAccess &, ArrayRef<Bits>)>;

  /// The thread's elements, and where the window puts them: in its first row if
  /// rows are chosen. An instance serves one block of code.
  struct Places {
    Elements held;
    Elements placed;
  };
  Places getPlaces();
  /// A sub-byte vector has so many elements that the code which moves them one
  /// by one loops over its parts, each a word. Any other vector is one part.
  unsigned getPartSize(const GlobalAccessPlan &plan) const;
  /// The places in which the first part of each vector stands for `part`.
  Places getPlaces(const GlobalAccessPlan &plan, Int part);
  Places getPlaces(const BitMatrix &map, Int index);

  /// The access of `size` elements from register `first` on, which takes place
  /// if that one does.
  MemoryAccess getAccess(Places &places, Bits first, unsigned size);

  /// The registers of a vector of `size` elements.
  SmallVector<Bits> getVector(Bits first, unsigned size) const;

  /// The words of a vector, read an element at a time to replace `stale`.
  SmallVector<mlir::Value> loadElements(const GlobalAccessPlan &plan,
                                        Bits first, mlir::ValueRange stale,
                                        mlir::Value fill);

  void storeVectors(const GlobalAccessPlan &plan, const Fragment &fragment);
  /// Stores sub-byte elements at any alignment and edge, if each thread holds
  /// a byte's worth of neighbours.
  void storePacked(const GlobalAccessPlan &plan, const Fragment &fragment);
  /// Stores a byte's worth of sub-byte neighbours: at once if they turn out to
  /// be one byte of the memref, and else each by atomics.
  void storeByte(Places &places, ArrayRef<Bits> registers, Int isActive,
                 const Fragment &fragment);
  /// Calls `visit` with each instruction of `plan` and its registers.
  void forEach(const GlobalAccessPlan &plan, Visitor visit);

  GlobalAccessPlan planVectors(Direction direction) const {
    return planGlobalAccess(threads, view, direction);
  }
  GlobalAccessPlan planElements(Direction direction) const {
    return planGlobalAccess(threads, view, direction, /*maxVectorSize=*/1);
  }

  Int isAligned(const GlobalAccessPlan &plan);

  /// Whether each vector lies wholly inside the memref or wholly outside.
  Int hasCleanEdges(const GlobalAccessPlan &plan);

  GlobalAccessOp op;
  Emitter &emitter;
  const KernelAnalysis &analysis;
  ThreadLayout threads;
  GlobalView view;
  GlobalWindow window;
  GlobalWindow::Bounds bounds;
  std::optional<Fragment> rows, mask;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_WINDOWACCESS_H
