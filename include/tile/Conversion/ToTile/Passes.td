//===- Passes.td - The way in from upstream MLIR -----------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def ConvertToTilePass : Pass<"convert-to-tile"> {
  let summary = "Turns tile-sized vector and linalg ops into tile ops";
  let description = [{
    Reads each vector, and each tensor of a `linalg` op, as a tile that the whole
    block holds. It converts the functions that have a tile op or
    `tile.num_warps`, and each `gpu.func ... kernel` that reads no thread id.

    1. `affine` ops become `arith` and `scf`. A window of an array that the kernel
       never writes is read from the memref, even through
       `bufferization.to_tensor`, so that the array need not fit in a tile.
    2. Each op is replaced in program order. Its permutation or indexing maps
       label the dimensions of its operands, and a transpose, a reshape and a
       broadcast bring a tile from one list of labels to another.
    3. A sum of products groups its labels as batch, M, N and K, and becomes one
       `tile.dot` on the operands as they were before any widening. Any other
       `linalg` body is evaluated on tiles, and reduced with `tile.reduce`.

    An op that has no counterpart is an error.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::tile::TileDialect"
  ];
}
