//===- TileWarpGroupOps.td - wgmma and warp roles ----------*- tablegen -*-===//
//
// What `tile-overlap-dots` and `tile-specialize-warps` make. Like the explicit
// copies, these ops need waits, barriers and fences around them.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_WARP_GROUP_OPS_TD
#define TILE_WARP_GROUP_OPS_TD

include "tile/Dialect/Tile/IR/TileAsyncOps.td"

def Tile_WgmmaOp : Tile_Op<"wgmma", [AllTypesMatch<["c", "result"]>,
                                     Tile_OrdersMemory]> {
  let summary = "Adds a dot to each warpgroup's open wgmma group";
  let description = [{
    Until the wait that ends the group, the operands must not be written, and
    the result may only be the accumulator of another `tile.wgmma`, or pass
    through a loop. After the wait, `tile.wgmma_result` makes it usable.
    Operands of f32 count as tf32.
  }];
  let arguments = (ins
    Arg<Tile_TileOrBuffer, "the MxK operand", [MemRead]>:$a,
    Arg<Tile_SharedType, "the KxN operand", [MemRead]>:$b,
    Arg<Tile_Tile, "the MxN accumulator, of f32 or i32">:$c,
    Arg<UnitAttr, "the integers of `a` are unsigned">:$unsigned_a,
    Arg<UnitAttr, "the integers of `b` are unsigned">:$unsigned_b
  );
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $a `,` $b `,` $c attr-dict `:` type($a) `,` qualified(type($b)) `->`
    type($result)
  }];
  let hasVerifier = 1;
}

def Tile_WgmmaResultOp : Tile_Op<"wgmma_result", [
    AllTypesMatch<["source", "result"]>, Tile_OrdersMemory]> {
  let summary = "The result of a wgmma that has been waited for";
  let description = [{
    It emits no instruction, but keeps every use from moving above the wait.
  }];
  let arguments = (ins Arg<Tile_Tile, "the result of the wgmma">:$source);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
}

def Tile_ProducerWarpOp : Tile_Op<"producer_warp", [
    NoRegionArguments, NoTerminator, SingleBlock, Tile_OrdersMemory]> {
  let summary = "Code that one more warp runs beside the rest of the kernel";
  let description = [{
    The block is launched with a further warp. Here all warps meet, as do the
    blocks of a cluster; then that warp runs the region and ends, while the
    kernel's own warps go on after it. Only mbarriers order the two. A kernel
    has at most one, directly in its body, and only allocations,
    `tile.mbarrier_init` and ops without effects may precede it.

    With `registers`, a whole warpgroup is launched, which gives the kernel's
    own threads all the registers that it can spare.
  }];
  let arguments = (ins
    Arg<UnitAttr, "moves registers to the kernel's own warps">:$registers
  );
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`registers` $registers^)? attr-dict-with-keyword $region";
  let hasVerifier = 1;
}

#endif // TILE_WARP_GROUP_OPS_TD
