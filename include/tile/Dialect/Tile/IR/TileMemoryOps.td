//===- TileMemoryOps.td - Ops on global and shared memory --*- tablegen -*-===//

#ifndef TILE_MEMORY_OPS_TD
#define TILE_MEMORY_OPS_TD

include "tile/Dialect/Tile/IR/TileOpBase.td"

// Dead code elimination must spare an op with `tile.keep`, so the ops that it
// could remove compute their effects.
defvar Tile_KeepableEffects =
  DeclareOpInterfaceMethods<MemoryEffectsOpInterface>;

def Tile_LoadOp : Tile_GlobalAccessOp<"load", "Result", [
    AttrSizedOperandSegments, Tile_FillIsElement, Tile_KeepableEffects]> {
  let summary = "Reads a tile from global memory";
  let description = [{
    Elements outside the memref, on either side, read as zero or as `fill`.

    ```mlir
    %t = tile.load %m[%i, %j] fill %one : memref<?x?xf32> -> tensor<64x64xf32>
    ```
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read">:$memref,
    Tile_Indices:$indices,
    Tile_Fill:$fill
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $memref `[` $indices `]` (`fill` $fill^)? attr-dict `:` type($memref) `->`
    type($result)
  }];
}

def Tile_StoreOp : Tile_GlobalAccessOp<"store", "Value"> {
  let summary = "Writes a tile to global memory";
  let description = [{
    Each element is written once, however many threads hold it. Elements
    outside the memref are dropped.

    ```mlir
    tile.store %t, %m[%i, %j] : tensor<64x64xf32> -> memref<?x?xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to write">:$value,
    Arg<AnyMemRef, "the array to write", [MemWrite]>:$memref,
    Tile_Indices:$indices
  );
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` attr-dict `:` type($value) `->`
    type($memref)
  }];
}

def Tile_AllocOp : Tile_Op<"alloc", [Tile_KeepableEffects]> {
  let summary = "A fresh buffer in shared memory";
  let description = [{
    Each execution gives an unwritten buffer, which may not leave the region
    that allocates it.

    ```mlir
    %ring = tile.alloc : !tile.shared<3x64x64xf16>
    ```
  }];
  let arguments = (ins
    Arg<OptionalAttr<I64Attr>,
        "its first byte, which `tile-allocate-shared` chooses">:$offset
  );
  let results = (outs Tile_SharedType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type), [{
      build($_builder, $_state, type, ::mlir::IntegerAttr());
    }]>
  ];
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Tile_StageOp : Tile_Op<"stage", [Tile_KeepableEffects,
                                     AlwaysSpeculatableImplTrait]> {
  let summary = "One stage of a ring";
  let description = [{
    A view of the buffer at one index of its first dimension.

    ```mlir
    %b = tile.stage %ring[%i] : !tile.shared<3x64x64xf16> -> !tile.shared<64x64xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tile_SharedType, "the ring">:$source,
    Arg<Index, "the stage, which must exist when the view is used">:$index
  );
  let results = (outs Tile_SharedType:$result);
  let assemblyFormat = [{
    $source `[` $index `]` attr-dict `:` qualified(type($source)) `->`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Tile_SubviewOp : Tile_Op<"subview", [Tile_KeepableEffects,
                                         AlwaysSpeculatableImplTrait]> {
  let summary = "A window of a buffer";
  let description = [{
    Element `i` of the view is element `offsets + i * step` of the source. The
    window must be in bounds when the view is used. Its addresses follow the
    allocation, whatever the swizzle.

    ```mlir
    %v = tile.subview %b[%row, 32] : !tile.shared<64x64xf16> -> !tile.shared<16x32xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tile_SharedType, "the buffer to view">:$source,
    Arg<Variadic<Index>, "the offsets that are values">:$offsets,
    Arg<DenseI64ArrayAttr, "the window's first element">:$static_offsets,
    Arg<OptionalAttr<DenseI64ArrayAttr>, "the distance between elements">:$step
  );
  let results = (outs Tile_SharedType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$source,
                   "::llvm::ArrayRef<int64_t>":$offsets), [{
      build($_builder, $_state, type, source, ::mlir::ValueRange(), offsets,
            ::mlir::DenseI64ArrayAttr());
    }]>
  ];
  let assemblyFormat = [{
    $source `` custom<DynamicIndexList>($offsets, $static_offsets)
    (`step` $step^)? attr-dict `:` qualified(type($source)) `->`
    qualified(type($result))
  }];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedOffsets();

    /// The step of each dimension, written or not.
    ::llvm::SmallVector<int64_t> getSteps();
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Tile_LocalLoadOp : Tile_Op<"local_load", [Tile_KeepableEffects]> {
  let summary = "Reads a tile from a buffer";
  let description = [{
    Becomes `ldmatrix` or the widest plain loads that the two layouts allow.

    ```mlir
    %t = tile.local_load %b : !tile.shared<64x64xf16> -> tensor<64x64xf16>
    ```
  }];
  let arguments = (ins Arg<Tile_SharedType, "the buffer to read">:$buffer);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $buffer attr-dict `:` qualified(type($buffer)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_LocalStoreOp : Tile_Op<"local_store"> {
  let summary = "Writes a tile to a buffer";
  let description = [{
    Becomes `stmatrix` or the widest plain stores that the two layouts allow.
    With `from`, only the window of the tile that starts there and has the
    buffer's shape is written.

    ```mlir
    tile.local_store %t, %b : tensor<64x64xf16> -> !tile.shared<64x64xf16>
    tile.local_store %t from [3, 0], %c : tensor<64x64xf16> -> !tile.shared<5x64xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to write">:$value,
    Arg<Tile_SharedType, "the buffer to write", [MemWrite]>:$buffer,
    Arg<OptionalAttr<DenseI64ArrayAttr>, "the window's first element">:$from
  );
  let builders = [
    OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$buffer), [{
      build($_builder, $_state, value, buffer, ::mlir::DenseI64ArrayAttr());
    }]>
  ];
  let assemblyFormat = [{
    $value (`from` $from^)? `,` $buffer attr-dict `:` type($value) `->`
    qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

defvar Tile_Cache = Arg<OptionalAttr<StrAttr>, "cp.async's `ca` or `cg`">;
defvar Tile_ReduceHelp =
  "`add`, `min`, `max`, `umin`, `umax`, `and`, `or` or `xor`";
defvar Tile_Reduce = Arg<OptionalAttr<StrAttr>, Tile_ReduceHelp>;
defvar Tile_Threads =
  Arg<OptionalAttr<AnyAttr>, "which thread copies which element">;

def Tile_AsyncCopyOp : Tile_GlobalAccessOp<"async_copy", "Buffer", [
    AttrSizedOperandSegments, Tile_FillIsElement]> {
  let summary = "Starts a copy from global memory to a buffer";
  let description = [{
    Until the token's wait, touching an element of the buffer or writing one of
    the window is an error. Elements outside the memref read as zero or as
    `fill`. A skipped copy leaves the buffer as it was.

    ```mlir
    %k = tile.async_copy %m[%i, %j], %b if %more {via = "tma"}
        : memref<?x?xf16> -> !tile.shared<64x64xf16>
    ```
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read", [MemRead]>:$memref,
    Tile_Indices:$indices,
    Arg<Tile_SharedType, "the buffer to write", [MemWrite]>:$buffer,
    Tile_Fill:$fill,
    Tile_Condition:$condition,
    Arg<OptionalAttr<StrAttr>, "`cp_async` or `tma`">:$via,
    Tile_Cache:$cache,
    Tile_Threads:$layout
  );
  let results = (outs Tile_TokenType:$token);
  let assemblyFormat = [{
    $memref `[` $indices `]` `,` $buffer oilist(`fill` $fill | `if` $condition)
    attr-dict `:` type($memref) `->` qualified(type($buffer))
  }];
}

def Tile_AsyncStoreOp : Tile_GlobalAccessOp<"async_store", "Buffer", [
    AttrSizedOperandSegments]> {
  let summary = "Starts a copy from a buffer to global memory";
  let description = [{
    Until the token's wait, touching an element of the window or writing one of
    the buffer is an error. Elements outside the memref are dropped.

    With `reduce`, each element is combined with the one in the memref as by
    `tile.atomic_reduce`. Stores with the same `reduce` may be in flight to one
    element together.

    ```mlir
    %k = tile.async_store %b, %m[%i, %j] : !tile.shared<64x64xf16> -> memref<?x?xf16>
    %l = tile.async_store %b, %n[%i, %j] {reduce = "add"}
        : !tile.shared<64x64xf16> -> memref<?x?xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tile_SharedType, "the buffer to read", [MemRead]>:$buffer,
    Arg<AnyMemRef, "the array to write", [MemWrite]>:$memref,
    Tile_Indices:$indices,
    Tile_Condition:$condition,
    Arg<OptionalAttr<StrAttr>, "`tma`; cp.async cannot store">:$via,
    Arg<OptionalAttr<StrAttr>, "always refused; it is for cp.async">:$cache,
    Tile_Threads:$layout,
    Tile_Reduce:$reduce
  );
  let results = (outs Tile_TokenType:$token);
  let assemblyFormat = [{
    $buffer `,` $memref `[` $indices `]` (`if` $condition^)? attr-dict `:`
    qualified(type($buffer)) `->` type($memref)
  }];
}

def Tile_AsyncWaitOp : Tile_Op<"async_wait", [
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Waits for copies";
  let description = [{
    After the wait the copies are complete for the whole block. Tokens may be
    waited on in any order. The compiler drains those that never are.

    ```mlir
    tile.async_wait %a, %b
    ```
  }];
  let arguments = (ins Arg<Variadic<Tile_TokenType>, "the copies">:$tokens);
  let assemblyFormat = "$tokens attr-dict";
  let hasVerifier = 1;
}

def Tile_NoTokenOp : Tile_Op<"no_token", [Tile_KeepableEffects,
                                          AlwaysSpeculatableImplTrait]> {
  let summary = "The token of no copy";
  let description = [{
    A wait on it does nothing. It stands where a loop or a branch needs a token
    and there is no copy.

    ```mlir
    %none = tile.no_token
    ```
  }];
  let results = (outs Tile_TokenType:$token);
  let assemblyFormat = "attr-dict";
}

def Tile_PrintOp : Tile_Op<"print", [MemoryEffects<[MemWrite]>]> {
  let summary = "Prints a tile or a buffer as a table";
  let description = [{
    Every device prints the same text.

    ```mlir
    tile.print %t : tensor<4x8xi32>
    tile.print "stage 0" %b : !tile.shared<4x8xf16>
    ```
  }];
  let arguments = (ins
    Arg<OptionalAttr<StrAttr>, "a name for the table">:$label,
    Arg<Tile_TileOrBuffer, "what to print", [MemRead]>:$value
  );
  let assemblyFormat = "($label^)? $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

#endif // TILE_MEMORY_OPS_TD
