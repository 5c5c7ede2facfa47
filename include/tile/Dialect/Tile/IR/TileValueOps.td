//===- TileValueOps.td - Ops on tiles in registers ---------*- tablegen -*-===//

#ifndef TILE_VALUE_OPS_TD
#define TILE_VALUE_OPS_TD

include "tile/Dialect/Tile/IR/TileOpBase.td"

def Tile_ConvertLayoutOp : Tile_ValueOp<"convert_layout",
                                        [Tile_ScratchOpInterface]> {
  let summary = "The same tile in another layout";
  let description = [{
    Either layout may be missing. The data moves between registers, by warp
    shuffles or through shared memory, whichever is cheapest.
    `tile-expand-conversions` supplies the `scratch` buffer where one is needed.

    ```mlir
    %u = tile.convert_layout %t : tensor<64x64xf16, #a> -> tensor<64x64xf16, #b>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to convert">:$source,
    Tile_Scratch:$scratch
  );
  let results = (outs Tile_Tile:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$source), [{
      build($_builder, $_state, type, source, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    $source (`scratch` `(` $scratch^ `:` qualified(type($scratch)) `)`)?
    attr-dict `:` type($source) `->` type($result)
  }];
  let hasFolder = 1;
}

def Tile_ExtractSliceOp : Tile_ValueOp<"extract_slice"> {
  let summary = "A static window of a tile";
  let description = [{
    Element `i` of the result is element `offsets + i * step` of the source.
    Any window that is in bounds is legal, in any two layouts. It costs nothing
    when each thread already holds its part, which `tile-legalize-slices`
    arranges where it can.

    ```mlir
    %s = tile.extract_slice %t[0, 32] : tensor<256x128xi8> -> tensor<256x32xi8>
    %odd = tile.extract_slice %t[1, 0] step [2, 1] : tensor<256x128xi8> -> tensor<128x128xi8>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile to cut">:$source,
    Arg<DenseI64ArrayAttr, "the window's first element">:$offsets,
    Arg<OptionalAttr<DenseI64ArrayAttr>, "the distance between elements">:$step
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $source `` $offsets (`step` $step^)? attr-dict `:` type($source) `->`
    type($result)
  }];
  let extraClassDeclaration = [{
    /// The step of each dimension, written or not.
    ::llvm::SmallVector<int64_t> getSteps();
  }];
  let hasFolder = 1;
}

def Tile_ConcatOp : Tile_ValueOp<"concat"> {
  let summary = "Tiles joined along one dimension";
  let description = [{
    The inverse of cutting a tile into slices. The pieces may differ in their
    extent along `dim`, and in their layouts.

    ```mlir
    %t = tile.concat %a, %b along 1 : tensor<8x32xf32>, tensor<8x32xf32> -> tensor<8x64xf32>
    ```
  }];
  let arguments = (ins
    Arg<Variadic<Tile_Tile>, "the tiles, in order">:$pieces,
    Arg<I64Attr, "the dimension to join along">:$dim
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $pieces `along` $dim attr-dict `:` type($pieces) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// Where piece `index` starts in the result.
    ::llvm::SmallVector<int64_t> getOffsets(unsigned index);
  }];
  let hasFolder = 1;
}

def Tile_TransposeOp : Tile_ValueOp<"transpose"> {
  let summary = "A tile or a buffer with its dimensions permuted";
  let description = [{
    Dimension `i` of the result is dimension `order[i]` of the source. Without
    `order` the dimensions are reversed. The transpose of a buffer is a view of
    the same bytes.

    ```mlir
    %u = tile.transpose %t : tensor<16x64xf32> -> tensor<64x16xf32>
    %v = tile.transpose %b {order = [0, 2, 1]} : !tile.shared<2x8x4xf32> -> !tile.shared<2x4x8xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_TileOrBuffer, "what to transpose">:$source,
    Arg<OptionalAttr<I64ArrayAttr>, "the source of each dimension">:$order
  );
  let results = (outs Tile_TileOrBuffer:$result);
  let assemblyFormat = [{
    $source attr-dict `:` type($source) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// The order, written or not.
    ::llvm::SmallVector<int64_t> getPermutation();
  }];
  let hasFolder = 1;
}

def Tile_DotOp : Tile_ValueOp<"dot", [AllTypesMatch<["c", "result"]>]> {
  let summary = "Matrix product and sum";
  let description = [{
    Computes `a * b + c` over the last two dimensions; any others are batch
    dimensions. The operands are widened to the accumulator's type. Floats may
    be summed in any order, and integers wrap. A dot on f32 is IEEE unless
    `precision = "tf32"` lets it round its operands to 10 fraction bits.

    The operands' types may differ if one has at most 8 bits, as in i4 times
    bf16, or one fp8 type times the other. `tile.dequantize` adds group scales.

    ```mlir
    %d = tile.dot %a, %b, %c {split = [1, 1, 4]}
        : tensor<128x64xf16>, !tile.shared<64x128xf16> -> tensor<128x128xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_TileOrBuffer, "the MxK operand">:$a,
    Arg<Tile_TileOrBuffer, "the KxN operand">:$b,
    Arg<Tile_Tile, "the MxN accumulator">:$c,
    Arg<OptionalAttr<StrAttr>, "`mma_sync` or `wgmma`">:$via,
    Arg<OptionalAttr<I64ArrayAttr>,
        "the pieces that `tile-split-dot` cuts M, N and K into">:$split,
    Arg<OptionalAttr<StrAttr>, "`ieee` or `tf32`">:$precision,
    Arg<UnitAttr, "the integers of `a` are unsigned">:$unsigned_a,
    Arg<UnitAttr, "the integers of `b` are unsigned">:$unsigned_b
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $a `,` $b `,` $c attr-dict `:` type($a) `,` type($b) `->` type($result)
  }];
}

#endif // TILE_VALUE_OPS_TD
