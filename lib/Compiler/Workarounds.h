//===- Workarounds.h - Code that others miscompile --------------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_WORKAROUNDS_H
#define TILE_LIB_COMPILER_WORKAROUNDS_H

#include "tile/Support/LLVM.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tile {

/// PTX for a register `zero` whose value neither LLVM nor ptxas knows. No block
/// has 16 MiB of shared memory.
constexpr llvm::StringLiteral kOpaqueZero =
    ".reg .b32 zero; mov.u32 zero, %dynamic_smem_size; shr.u32 zero, zero, 24;";

/// Tells LLVM that a warp executes mma.sync and wgmma together, lest it copy
/// one into both arms of a branch that parts the lanes. This comes before the
/// optimiser.
void markProductsConvergent(llvm::Module &module);

/// Rewrites what LLVM's NVPTX back end gets wrong. The optimiser may form it,
/// so this comes after that.
void avoidBackendFaults(llvm::Module &module);

/// Gives each wgmma registers of A that were written for it alone, where LLVM
/// or ptxas would get others wrong. This too comes after the optimiser.
void copyWgmmaRegisters(llvm::Module &module);

/// `ptx` in which ptxas can find no constant among the words of fp8 it widens.
std::string hideFp8Constants(StringRef ptx);

/// `ptx` with the instructions that ptxas 13.0 gets wrong written another way.
/// LLVM forms them late, from many sources, so they are caught in its output.
std::string avoidPtxasFaults(StringRef ptx);

/// `ptx` with scheduling barriers where ptxas would reorder work and wgmma.
std::string keepWgmmaOrder(StringRef ptx);

} // namespace tile

#endif // TILE_LIB_COMPILER_WORKAROUNDS_H
