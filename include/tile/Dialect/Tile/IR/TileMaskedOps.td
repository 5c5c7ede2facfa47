//===- TileMaskedOps.td - Accesses that tiles steer --------*- tablegen -*-===//

#ifndef TILE_MASKED_OPS_TD
#define TILE_MASKED_OPS_TD

include "tile/Dialect/Tile/IR/TileMemoryOps.td"

// `rows` and `mask` are the C++ for those operands.
class Tile_MaskedAccessOp<string mnemonic, string local, string rows,
                          string mask, list<Trait> traits = []>
    : Tile_GlobalAccessOp<mnemonic, local,
                          traits # [Tile_MaskedAccessOpInterface]> {
  let extraClassDeclaration =
      "::mlir::Value getLocal() { return get" # local # "(); }\n" #
      "::mlir::Value getRowTile() { return " # rows # "; }\n" #
      "::mlir::Value getMaskTile() { return " # mask # "; }";
}

defvar Tile_MaskedLoadTraits =
  [AttrSizedOperandSegments, Tile_FillIsElement, Tile_KeepableEffects];
defvar Tile_RowsHelp = "for each row of the tile, its distance from the first";
defvar Tile_MaskHelp = "an `i1` for each element; false leaves it out";

def Tile_MaskedLoadOp : Tile_MaskedAccessOp<"masked_load", "Result", "{}",
                                            "getMask()", Tile_MaskedLoadTraits> {
  let summary = "Reads some elements of a tile from global memory";
  let description = [{
    Like `tile.load`, with the elements whose mask is false counting as outside
    the memref. Vectors stay whole where the mask is known to be the same across
    each: a broadcast, or `iota < n` for an `n` that is a multiple of the vector.

    ```mlir
    %t = tile.masked_load %m[%i, %j] mask(%k : tensor<8x64xi1>) fill %one
        : memref<?x?xf32> -> tensor<8x64xf32>
    ```
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read">:$memref,
    Tile_Indices:$indices,
    Arg<Tile_Tile, Tile_MaskHelp>:$mask,
    Tile_Fill:$fill
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $memref `[` $indices `]` `mask` `(` $mask `:` type($mask) `)`
    (`fill` $fill^)? attr-dict `:` type($memref) `->` type($result)
  }];
}

def Tile_MaskedStoreOp
    : Tile_MaskedAccessOp<"masked_store", "Value", "{}", "getMask()"> {
  let summary = "Writes some elements of a tile to global memory";
  let description = [{
    ```mlir
    tile.masked_store %t, %m[%i, %j] mask(%k : tensor<8x64xi1>)
        : tensor<8x64xf32> -> memref<?x?xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to write">:$value,
    Arg<AnyMemRef, "the array to write", [MemWrite]>:$memref,
    Tile_Indices:$indices,
    Arg<Tile_Tile, Tile_MaskHelp>:$mask
  );
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` `mask` `(` $mask `:` type($mask) `)`
    attr-dict `:` type($value) `->` type($memref)
  }];
}

def Tile_GatherOp : Tile_MaskedAccessOp<"gather", "Result", "getRows()",
                                        "getMask()", Tile_MaskedLoadTraits> {
  let summary = "Reads chosen rows of global memory";
  let description = [{
    A row is one index of the tile's first dimension. Here element `(r, c)` is
    `%m[%i + %rows[r], %j + c]`, with `%rows` signed. What lies outside the
    memref reads as zero or as `fill`.

    ```mlir
    %t = tile.gather %m[%i, %j] rows(%rows : tensor<8xi32>) : memref<?x?xf32> -> tensor<8x64xf32>
    ```
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read">:$memref,
    Tile_Indices:$indices,
    Arg<Tile_Tile, Tile_RowsHelp>:$rows,
    Arg<Optional<Tile_Tile>, Tile_MaskHelp>:$mask,
    Tile_Fill:$fill
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $memref `[` $indices `]` `rows` `(` $rows `:` type($rows) `)`
    (`mask` `(` $mask^ `:` type($mask) `)`)? (`fill` $fill^)? attr-dict `:`
    type($memref) `->` type($result)
  }];
}

def Tile_ScatterOp : Tile_MaskedAccessOp<"scatter", "Value", "getRows()",
                                         "getMask()", [AttrSizedOperandSegments]> {
  let summary = "Writes chosen rows of global memory";
  let description = [{
    The rows are as in `tile.gather`. Writing an element twice is an error.

    ```mlir
    tile.scatter %t, %m[%i, %j] rows(%rows : tensor<8xi32>) : tensor<8x64xf32> -> memref<?x?xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to write">:$value,
    Arg<AnyMemRef, "the array to write", [MemWrite]>:$memref,
    Tile_Indices:$indices,
    Arg<Tile_Tile, Tile_RowsHelp>:$rows,
    Arg<Optional<Tile_Tile>, Tile_MaskHelp>:$mask
  );
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` `rows` `(` $rows `:` type($rows) `)`
    (`mask` `(` $mask^ `:` type($mask) `)`)? attr-dict `:` type($value) `->`
    type($memref)
  }];
}

def Tile_AtomicAddOp : Tile_MaskedAccessOp<"atomic_add", "Value", "getRows()",
    "getMask()", [AttrSizedOperandSegments]> {
  let summary = "Adds a tile to global memory, each element atomically";
  let description = [{
    Each element is added once, however many threads hold it. Blocks, and rows
    that repeat, may add to one element in any order. The elements are `i32`,
    `i64`, `index` or floats of 16 bits or more; a GPU may flush subnormal `f32`
    sums to zero.

    ```mlir
    tile.atomic_add %t, %m[%i, %j] : tensor<8x64xf32> -> memref<?x?xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to add">:$value,
    Arg<AnyMemRef, "the array to add to", [MemRead, MemWrite]>:$memref,
    Tile_Indices:$indices,
    Arg<Optional<Tile_Tile>, Tile_RowsHelp>:$rows,
    Arg<Optional<Tile_Tile>, Tile_MaskHelp>:$mask
  );
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` (`rows` `(` $rows^ `:` type($rows) `)`)?
    (`mask` `(` $mask^ `:` type($mask) `)`)? attr-dict `:` type($value) `->`
    type($memref)
  }];
}

def Tile_AtomicReduceOp
    : Tile_MaskedAccessOp<"atomic_reduce", "Value", "{}", "{}"> {
  let summary = "Combines a tile with global memory, each element atomically";
  let description = [{
    `add` is as `tile.atomic_add`, and takes the same elements, as do `min` and
    `max`. These two take integers as signed; of floats they prefer a number to
    a NaN, and count -0 as less than +0. `umin`, `umax`, `and`, `or` and `xor`
    take `i32`, `i64` or `index`.

    ```mlir
    tile.atomic_reduce %t, %m[%i, %j] {reduce = "max"} : tensor<8x64xi32> -> memref<?x?xi32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to combine">:$value,
    Arg<AnyMemRef, "the array to combine it with", [MemRead, MemWrite]>:$memref,
    Tile_Indices:$indices,
    Arg<StrAttr, Tile_ReduceHelp>:$reduce
  );
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` attr-dict `:` type($value) `->`
    type($memref)
  }];
}

#endif // TILE_MASKED_OPS_TD
