//===- SetupPasses.td - Passes that come first -------------*- tablegen -*-===//

#ifndef TILE_SETUP_PASSES_TD
#define TILE_SETUP_PASSES_TD

include "mlir/Pass/PassBase.td"

def SetTargetPass : Pass<"tile-set-target"> {
  let summary = "Sets the GPU that later passes compile for";
  let description = [{
    Sets `tile.target` on the operation that it runs on, and removes it from
    the modules within.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"sm_80"}],
           "sm_80, sm_86, sm_89 or sm_90a">
  ];
  let dependentDialects = ["::tile::TileDialect"];
}

def SimplifyKernelsPass : Pass<"tile-simplify-kernels"> {
  let summary = "Folds constants and removes repeated and dead ops";
  let description = [{
    Upstream's folders and CSE, applied to kernels and to no other function.
    Later passes then see one value where the source spelt out several.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def DecomposeOpsPass : Pass<"tile-decompose-ops"> {
  let summary = "Writes ops that others can express with those others";
  let description = [{
    - `tile.expand_dims` is a reshape, `tile.join` concatenates two reshapes, and
      `tile.split` reshapes two slices.
    - `tile.dequantize`, `arith.scaling_extf` and `arith.scaling_truncf` are
      casts, broadcasts and arithmetic.
    - Arithmetic on floats of at most 8 bits is done in a wider type.
    - The operands of a dot are widened to the narrowest type that holds both
      and that the target multiplies.
    - A chain of exact casts from elements of at most 8 bits becomes one cast.

    `gpu.cluster_id`, `gpu.cluster_block_id`, `gpu.cluster_dim` and
    `gpu.cluster_dim_blocks` become quotients and remainders of `gpu.block_id`
    and `gpu.grid_dim` by the kernel's `known_cluster_size`, or by 1. So they
    work on every target, and the analyses know their bits.
  }];
  let dependentDialects = ["::tile::TileDialect", "::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect"];
}

#endif // TILE_SETUP_PASSES_TD
