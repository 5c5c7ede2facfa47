//===- CuteAtoms.h - Instructions as CuTe describes them --------*- C++ -*-===//

#ifndef TILE_EXPLAIN_CUTEATOMS_H
#define TILE_EXPLAIN_CUTEATOMS_H

#include "tile/Hardware/Wavefronts.h"
#include "tile/Layout/CuteLayout.h"

namespace tile {

/// One copy instruction. Both layouts take (lane, value) to a number that names
/// the element within the instruction.
struct CopyAtom {
  std::string name;
  CuteLayout source;
  CuteLayout destination;
  /// Empty for a plain load and store, either of which may be shared.
  std::optional<SharedInstruction> instruction;

  /// Whether the side that a tiled copy is specified by, the registers' side,
  /// is the source.
  bool isSpecifiedBySource() const {
    return instruction != SharedInstruction::LoadMatrix;
  }
  const CuteLayout &getReference() const {
    return isSpecifiedBySource() ? source : destination;
  }
};

/// The atom that CUTLASS or PTX calls `name`, such as "SM75_U32x4_LDSM_N" or
/// "ldmatrix.x4", in elements of `elementBits`.
Expected<CopyAtom> getCopyAtom(StringRef name, unsigned elementBits);

enum class MmaOperand : uint8_t { A, B, C };

/// One matrix instruction. An operand is (M, K), (N, K) or (M, N).
struct MmaAtom {
  std::string name;
  /// M, N and K.
  std::array<int64_t, 3> extents;
  unsigned inputBits;

  /// Which of M, N and K are the rows and the columns of `operand`.
  static std::array<unsigned, 2> getDims(MmaOperand operand);

  /// The map from (thread, value) to a column-major index of `operand`.
  Expected<CuteLayout> getLayout(MmaOperand operand) const;
};

/// The atom called `name`, such as "SM80_16x8x16_F32F16F16F32_TN" or
/// "m16n8k16". Its inputs have `elementBits` unless the name says otherwise.
Expected<MmaAtom> getMmaAtom(StringRef name, unsigned elementBits);

} // namespace tile

#endif // TILE_EXPLAIN_CUTEATOMS_H
