//===- TileCastOps.td - Ops that change element types ------*- tablegen -*-===//

#ifndef TILE_CAST_OPS_TD
#define TILE_CAST_OPS_TD

include "tile/Dialect/Tile/IR/TileOpBase.td"

def Tile_BitcastOp : Tile_ValueOp<"bitcast"> {
  let summary = "The same bits as wider or narrower elements";
  let description = [{
    One extent grows by the factor by which the elements shrink. Neighbours
    along that dimension share a wide element, the lower index in the lower
    bits, as they do in memory. No data moves if one thread holds them all,
    which it does unless a written layout says otherwise.

    ```mlir
    %nibbles = tile.bitcast %bytes : tensor<256x128xi8> -> tensor<256x256xf4E2M1FN>
    %words = tile.bitcast %t : tensor<64x32xi4> -> tensor<8x32xi32>
    ```
  }];
  let arguments = (ins Arg<Tile_Tile, "the tile">:$source);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let extraClassDeclaration = [{
    /// The dimension whose extent changes, or else the last.
    unsigned getDim();
  }];
  let hasFolder = 1;
}

def Tile_DequantizeOp : Tile_ValueOp<"dequantize"> {
  let summary = "Narrow numbers widened, and scaled group by group";
  let description = [{
    Computes `(source - zeros) * scales`. Each operand is first converted to the
    result's element type, and each step is rounded to it.

    The extents of `scales` and of `zeros` divide those of `source`, and each of
    their elements serves one group of neighbours. Below, a group is 128 weights
    of one row, and then the 32 of MXFP4.

    ```mlir
    %w = tile.dequantize %q, %s : tensor<64x256xi4>, tensor<64x2xbf16> -> tensor<64x256xbf16>
    %x = tile.dequantize %p, %e : tensor<64x256xf4E2M1FN>, tensor<64x8xf8E8M0FNU> -> tensor<64x256xbf16>
    %y = tile.dequantize %q, %s, %z {is_unsigned}
        : tensor<64x256xi4>, tensor<64x2xbf16>, tensor<64x2xi4> -> tensor<64x256xbf16>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the integers or floats to widen">:$source,
    Arg<Tile_Tile, "a float for each group">:$scales,
    Arg<Optional<Tile_Tile>, "what stands for zero in each group">:$zeros,
    Arg<UnitAttr, "the integers of `source` and `zeros` are unsigned">:$is_unsigned
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $source `,` $scales (`,` $zeros^)? attr-dict `:` type($source) `,`
    type($scales) (`,` type($zeros)^)? `->` type($result)
  }];
}

#endif // TILE_CAST_OPS_TD
