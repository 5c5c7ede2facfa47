//===- TileCombineOps.td - Reductions and scans ------------*- tablegen -*-===//

#ifndef TILE_COMBINE_OPS_TD
#define TILE_COMBINE_OPS_TD

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "tile/Dialect/Tile/IR/TileOpBase.td"

// An op that combines the elements along one dimension of some tiles.
class Tile_CombineOp<string mnemonic> : Tile_ValueOp<mnemonic, [
    AttrSizedOperandSegments, SingleBlock, Tile_ScratchOpInterface]> {
  let arguments = (ins
    Arg<Variadic<Tile_Tile>, "tiles of one shape">:$sources,
    Arg<I64Attr, "the dimension to combine along">:$dim,
    Tile_Scratch:$scratch
  );
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $sources `along` $dim
    (`scratch` `(` $scratch^ `:` qualified(type($scratch)) `)`)?
    attr-dict `:` type($sources) `->` type($results) $combiner
  }];
  let hasRegionVerifier = 1;
}

def Tile_ReduceOp : Tile_CombineOp<"reduce"> {
  let summary = "Combines all elements along a dimension";
  let description = [{
    The combiner takes one element of each tile, then another of each, and
    yields one of each. It holds only pure ops on scalars. It must be associative
    and commutative, as far as the result matters, and needs no identity. The
    results lack the dimension; those of a tile of rank 1 are scalars.

    ```mlir
    %sums = tile.reduce %t along 1 : tensor<8x64xf32> -> tensor<8xf32> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    ```
  }];
}

def Tile_ScanOp : Tile_CombineOp<"scan"> {
  let summary = "Combines each element with all before it along a dimension";
  let description = [{
    The combiner is as in `tile.reduce`, but need not be commutative: the
    earlier elements come first.

    ```mlir
    %sums = tile.scan %t along 1 : tensor<8x64xi32> -> tensor<8x64xi32> {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    ```
  }];
}

def Tile_YieldOp : Tile_Op<"yield", [
    Pure, ReturnLike, Terminator, ParentOneOf<["ReduceOp", "ScanOp"]>]> {
  let summary = "Ends a combiner";
  let arguments = (ins Arg<Variadic<AnyType>, "one for each tile">:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // TILE_COMBINE_OPS_TD
