//===- TileShapeOps.td - Ops that change a tile's shape ----*- tablegen -*-===//

#ifndef TILE_SHAPE_OPS_TD
#define TILE_SHAPE_OPS_TD

include "tile/Dialect/Tile/IR/TileOpBase.td"

def Tile_IotaOp : Tile_ValueOp<"iota"> {
  let summary = "Each element's own index";
  let description = [{
    The elements are integers, and wrap if they are too narrow.

    ```mlir
    %columns = tile.iota along 1 : tensor<8x64xi32>
    ```
  }];
  let arguments = (ins Arg<I64Attr, "the dimension to count along">:$dim);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "`along` $dim attr-dict `:` type($result)";
}

def Tile_BroadcastOp : Tile_ValueOp<"broadcast"> {
  let summary = "A tile repeated along its dimensions of extent 1";
  let description = [{
    The rank stays the same; `tile.expand_dims` adds a dimension to repeat along.

    ```mlir
    %b = tile.broadcast %t : tensor<8x1xf32> -> tensor<8x64xf32>
    ```
  }];
  let arguments = (ins Arg<Tile_Tile, "the tile to repeat">:$source);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasFolder = 1;
}

def Tile_ExpandDimsOp : Tile_ValueOp<"expand_dims"> {
  let summary = "A tile with one more dimension, of extent 1";
  let description = [{
    ```mlir
    %e = tile.expand_dims %t along 1 : tensor<8xf32> -> tensor<8x1xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile">:$source,
    Arg<I64Attr, "the new dimension">:$dim
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $source `along` $dim attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_ReshapeOp : Tile_ValueOp<"reshape", [Tile_ScratchOpInterface]> {
  let summary = "The same elements, in row-major order, in another shape";
  let description = [{
    If the result's layout is left out and all extents are powers of two, no
    data moves. That also holds where an extent such as 96 is split as 3x32, or
    merged with later powers of two. Any other reshape goes through shared memory.

    ```mlir
    %r = tile.reshape %t : tensor<8x64xf32> -> tensor<2x4x64xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the tile">:$source,
    Tile_Scratch:$scratch
  );
  let results = (outs Tile_Tile:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$source), [{
      build($_builder, $_state, type, source, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    $source
    (`scratch` `(` $scratch^ `:` qualified(type($scratch)) `)`)?
    attr-dict `:` type($source) `->` type($result)
  }];
  let hasFolder = 1;
}

def Tile_JoinOp : Tile_ValueOp<"join"> {
  let summary = "Two tiles side by side in a new last dimension";
  let description = [{
    ```mlir
    %j = tile.join %a, %b : tensor<8xf32>, tensor<8xf32> -> tensor<8x2xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tile_Tile, "the elements at index 0">:$first,
    Arg<Tile_Tile, "the elements at index 1">:$second
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $first `,` $second attr-dict `:` type($first) `,` type($second) `->`
    type($result)
  }];
}

def Tile_SplitOp : Tile_ValueOp<"split"> {
  let summary = "The inverse of `tile.join`";
  let description = [{
    ```mlir
    %a, %b = tile.split %j : tensor<8x2xf32> -> tensor<8xf32>, tensor<8xf32>
    ```
  }];
  let arguments = (ins Arg<Tile_Tile, "a tile whose last extent is 2">:$source);
  let results = (outs Tile_Tile:$first, Tile_Tile:$second);
  let assemblyFormat = [{
    $source attr-dict `:` type($source) `->` type($first) `,` type($second)
  }];
}

#endif // TILE_SHAPE_OPS_TD
