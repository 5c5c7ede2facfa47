//===- TileDialect.td - The tile dialect -------------------*- tablegen -*-===//

#ifndef TILE_DIALECT_TD
#define TILE_DIALECT_TD

include "mlir/IR/OpBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::tile";
  let summary = "Tiles spread over GPU threads and shared memory";
  let description = [{
    The body of a kernel describes one thread block. A *tile* is a builtin
    `tensor` held in the block's registers, and a *buffer* is a `!tile.shared`.
    Either may carry a layout. Layouts never change values, and one that is
    left out is the compiler's to choose.

    Elements are `i1`, `i2`, `i4`, `i8`, `i16`, `i32`, `i64`, `index`,
    `f4E2M1FN`, `f8E4M3FN`, `f8E5M2`, `f8E8M0FNU`, `f16`, `bf16`, `f32` or `f64`.
    Those of 2 and 4 bits are packed, in memrefs too, with the lower index in the
    lower bits; `i1` takes a byte. Indices, offsets and strides count elements.

    | Attribute | On | Meaning |
    |---|---|---|
    | `tile.num_warps` | function | The warps of a block; 4 if absent |
    | `tile.warp_size` | function | 32 or 64 lanes; 32 if absent |
    | `tile.may_alias` | function | A written argument may overlap another |
    | `tile.align` | memref argument | The base and every stride but the unit one are multiples of this many bytes |
    | `tile.multiple_of` | integer argument | The value is a multiple of this |
    | `tile.keep` | op | No pass removes the op or changes its layouts, and LLVM cannot cancel a kept conversion |
    | `tile.stages` | `scf.for` | The stages of the rings that the loop is pipelined with; 1 turns pipelining off |
    | `tile.specialize_warps` | function | `false` keeps a producer warp from being added, and `true` demands one |
    | `tile.target` | module | The GPU to compile for; `sm_80` if absent |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributes();
    void registerTypes();
  }];
}

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits>;

#endif // TILE_DIALECT_TD
