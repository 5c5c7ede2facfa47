//===- Passes.td - Passes that lower tiles -----------------*- tablegen -*-===//

#ifndef TILE_CONVERSION_PASSES_TD
#define TILE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTileToNVVMPass : Pass<"convert-tile-to-nvvm"> {
  let summary = "Turns each kernel into the code of one thread";
  let description = [{
    A tile becomes the elements that one thread holds, and each op becomes the
    instructions of its plan. The pass chooses nothing: every layout, offset and
    barrier must be there already, and an error names the pass that is missing.

    The kernel gains a parameter for each tensor map, and a `tile.manifest` that
    says how to launch it. Scalars, memrefs and control flow stay as they are.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::math::MathDialect", "::tile::TileDialect"
  ];
}

def ConvertKernelToLLVMPass : Pass<"tile-convert-kernel-to-llvm"> {
  let summary = "Lowers what is left of each kernel to the LLVM dialect";
  let description = [{
    Applies upstream's conversions to the kernels that `convert-tile-to-nvvm`
    has lowered, and to no other function. Before that it replaces the
    arithmetic that LLVM would leave undefined or make inexact: division by
    zero, long shifts, floats beyond an integer's range, rounding modes, and
    `arith.remf`. The result is what the simulator runs. `gpu.printf` stays.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::math::MathDialect", "::tile::TileDialect"
  ];
}

#endif // TILE_CONVERSION_PASSES_TD
