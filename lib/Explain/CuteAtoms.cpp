//===- CuteAtoms.cpp - Instructions as CuTe describes them ----------------===//
//
// The layouts restate the fragment tables of the PTX ISA.
//
//===----------------------------------------------------------------------===//

#include "tile/Explain/CuteAtoms.h"

#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/Dtype.h"

#include "llvm/Support/Regex.h"

using namespace tile;

using Groups = SmallVector<StringRef>;

static bool match(StringRef pattern, StringRef text, Groups &groups) {
  return llvm::Regex(pattern).match(text, &groups);
}

/// The patterns admit only a few digits.
static int64_t toInteger(StringRef digits) {
  int64_t value = 0;
  digits.getAsInteger(10, value);
  return value;
}

static CuteLayout getThreadValue(ArrayRef<CuteLeaf> threads,
                                 ArrayRef<CuteLeaf> values) {
  auto getMode = [](ArrayRef<CuteLeaf> leaves) {
    SmallVector<CuteLeaf> kept(llvm::make_filter_range(
        leaves, [](CuteLeaf leaf) { return leaf.size > 1; }));
    return CuteLayout::getFlat(kept);
  };
  return CuteLayout::getTuple({getMode(threads), getMode(values)});
}

static Expected<CopyAtom> getMatrixAtom(StringRef name, bool loads,
                                        int64_t count, bool transposes,
                                        unsigned elementBits) {
  unsigned unitBits = transposes ? 16 : 32;
  if (elementBits > unitBits)
    return makeError("{0} moves units of {1} bits, and would split elements of "
                     "{2}",
                     name, unitBits, elementBits);
  int64_t row = kMaxVectorBits / elementBits, unit = unitBits / elementBits;
  // Lanes beyond the last matrix repeat the addresses of earlier ones.
  CuteLayout rows =
      getThreadValue({{8 * count, row}, {4 / count, 0}}, {{row, 1}});
  CuteLayout registers =
      transposes
          ? getThreadValue({{4, 2 * row}, {8, unit}},
                           {{unit, 1}, {2, row}, {count, 8 * row}})
          : getThreadValue({{kWarpSize, unit}}, {{unit, 1}, {count, 8 * row}});
  if (loads)
    return CopyAtom{name.str(), rows, registers, SharedInstruction::LoadMatrix};
  return CopyAtom{name.str(), registers, rows, SharedInstruction::StoreMatrix};
}

static Expected<CopyAtom>
getVectorAtom(StringRef name, std::optional<SharedInstruction> instruction,
              int64_t bits, unsigned elementBits) {
  int64_t least = instruction == SharedInstruction::CpAsyncCg ? kMaxVectorBits
                  : instruction                               ? 32
                                                              : 8;
  least = std::max<int64_t>(least, elementBits);
  if (!llvm::isPowerOf2_64(bits) || bits < least || bits > kMaxVectorBits)
    return makeError("expected {0} to move a power of two from {1} to {2} "
                     "bits, got {3}",
                     name, least, kMaxVectorBits, bits);
  CuteLayout vector = getThreadValue({}, {{bits / elementBits, 1}});
  return CopyAtom{name.str(), vector, vector, instruction};
}

/// An atom that moves one value of the C++ type `unit`.
static Expected<CopyAtom>
getTypedAtom(StringRef name, std::optional<SharedInstruction> instruction,
             StringRef unit, unsigned elementBits) {
  std::optional<Dtype> type = llvm::expectedToOptional(parseDtype(unit));
  // CUDA's int2 and uint4 are vectors, not narrow integers.
  if (!type || type->bits < 8)
    return makeError("unknown type '{0}' in {1}; write an integer of its "
                     "width, such as uint128_t",
                     unit.trim(), name);
  return getVectorAtom(name, instruction, type->bits, elementBits);
}

Expected<CopyAtom> tile::getCopyAtom(StringRef name, unsigned elementBits) {
  using enum SharedInstruction;
  Groups groups;
  if (match("SM(75|90)_U32x([124])_(LD|ST)SM_N", name, groups) ||
      match("SM(75|90)_U16x([248])_(LD|ST)SM_T", name, groups)) {
    bool transposes = groups[0].ends_with("T");
    return getMatrixAtom(groups[0], groups[3] == "LD",
                         toInteger(groups[2]) / (transposes ? 2 : 1),
                         transposes, elementBits);
  }
  if (match(R"(^(ld|st)matrix.*\.x([124])(\.|$))", name, groups))
    return getMatrixAtom(name, groups[1] == "ld", toInteger(groups[2]),
                         name.contains(".trans"), elementBits);
  if (match("SM80_CP_ASYNC_CACHE(ALWAYS|GLOBAL)(_ZFILL)? *<([^,>]*)[^>]*>",
            name, groups))
    return getTypedAtom(groups[0],
                        groups[1] == "ALWAYS" ? CpAsyncCa : CpAsyncCg,
                        groups[3], elementBits);
  if (match(R"(^cp\.async\.(ca|cg)(\.([0-9]{1,4}))?$)", name, groups))
    return getVectorAtom(name, groups[1] == "ca" ? CpAsyncCa : CpAsyncCg,
                         groups[3].empty() ? kMaxVectorBits
                                           : 8 * toInteger(groups[3]),
                         elementBits);
  if (match("UniversalCopy *<([^,>]*)[^>]*>", name, groups))
    return getTypedAtom(groups[0], {}, groups[1], elementBits);
  if (match("UniversalCopy|DefaultCopy|AutoVectorizingCopy", name, groups))
    return getVectorAtom(name, {}, std::max(8u, elementBits), elementBits);
  return makeError(
      "unknown copy atom '{0}'; expected one such as SM75_U32x4_LDSM_N, "
      "SM90_U16x8_STSM_T, SM80_CP_ASYNC_CACHEALWAYS<uint128_t>, "
      "UniversalCopy<uint64_t>, ldmatrix.x4.trans or cp.async.ca.16",
      name);
}

/// The width of the inputs in a list of types such as "F32E4M3E4M3F32".
static std::optional<unsigned> getInputBits(StringRef types) {
  Groups groups;
  if (!match("^[FS][0-9]+(E[45]M[23]|(BF|TF|[FSU])([0-9]{1,2}))", types,
             groups))
    return std::nullopt;
  return groups[3].empty() ? 8 : toInteger(groups[3]);
}

static bool exists(const MmaAtom &atom) {
  auto [m, n, k] = atom.extents;
  int64_t rowBits = k * atom.inputBits;
  if (!llvm::isPowerOf2_32(atom.inputBits) || atom.inputBits > 64)
    return false;
  if (m == 64)
    return n > 0 && n % 8 == 0 && n <= 256 && rowBits == 256;
  if (atom.inputBits == 64)
    return n == 8 &&
           (m == 8 ? k == 4 : m == 16 && (k == 4 || k == 8 || k == 16));
  return n == 8 && (m == 8 ? rowBits == 128 && atom.inputBits <= 8
                           : m == 16 && (rowBits == 128 || rowBits == 256));
}

Expected<MmaAtom> tile::getMmaAtom(StringRef name, unsigned elementBits) {
  Groups groups;
  if (!match("SM[0-9]+_([0-9]{1,3})x([0-9]{1,3})x([0-9]{1,3})_([A-Z0-9_]+)",
             name, groups) &&
      !match("m([0-9]{1,3})n([0-9]{1,3})k([0-9]{1,3})()", name, groups))
    return makeError("unknown mma atom '{0}'; expected one such as "
                     "SM80_16x8x16_F32F16F16F32_TN or m16n8k16",
                     name);
  MmaAtom atom = {
      groups[0].str(),
      {toInteger(groups[1]), toInteger(groups[2]), toInteger(groups[3])},
      getInputBits(groups[4]).value_or(elementBits)};
  if (!exists(atom))
    return makeError("sm_80 to sm_90 have no dense {0} on inputs of {1} bits; "
                     "m16n8k16 takes 16 bits, m16n8k8 32 and m16n8k32 8",
                     atom.name, atom.inputBits);
  return atom;
}

std::array<unsigned, 2> MmaAtom::getDims(MmaOperand operand) {
  return {operand == MmaOperand::B ? 1u : 0u,
          operand == MmaOperand::C ? 1u : 2u};
}

Expected<CuteLayout> MmaAtom::getLayout(MmaOperand operand) const {
  if (operand == MmaOperand::B && extents[0] == 64)
    return makeError("{0} reads B from shared memory, so no thread holds it",
                     name);
  int64_t rows = extents[getDims(operand)[0]];
  int64_t columns = extents[getDims(operand)[1]];
  // Four lanes share a row, each with `run` neighbours. A warp has 16 rows.
  int64_t run = operand == MmaOperand::C ? 2 : std::max(1u, 32 / inputBits);
  int64_t numWarps = llvm::divideCeil(rows, 16);
  return getThreadValue({{4, run * rows}, {8, 1}, {numWarps, 16}},
                        {{run, rows},
                         {rows / numWarps / 8, 8},
                         {columns / run / 4, 4 * run * rows}});
}
