//===- SlicePasses.td - Passes that cut tiles --------------*- tablegen -*-===//

#ifndef TILE_SLICE_PASSES_TD
#define TILE_SLICE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitDotPass : Pass<"tile-split-dot"> {
  let summary = "Cuts dots, and what feeds them, into slices";
  let description = [{
    Replaces a dot with `split = [m, n, k]` by `m * n * k` smaller ones.

    1. Each piece of an operand is traced to its source. A buffer gives a
       `tile.subview`, and a `tile.local_load` a load of one, right before the
       piece's dot unless the buffer is written in between. Constants and
       splats are cut, and so are elementwise ops, conversions and the changes
       of shape that spread scales or unpack bytes, if nothing else uses them.
       So is a `tile.load` whose pieces have whole 128-byte lines. Anything else
       gives a `tile.extract_slice`.
    2. The pieces of a tile with a layout take the one in which they would be
       free slices of it.
    3. The copies into the cut buffers are cut alike, and the loops, branches
       and waits that had one token get all of them. A copy stays whole if it
       goes by TMA, if a cut would split a 16-byte vector, or if it fills a ring,
       has no `layout`, and its pieces would copy more slowly.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def LegalizeSlicesPass : Pass<"tile-legalize-slices"> {
  let summary = "Reshapes layouts until each slice is a choice of registers";
  let description = [{
    A slice is free when every coordinate bit that it drops is a register bit.
    For each tile with a slice that is not, the pass takes the first repair that
    makes all its slices free: reshape `threadsPerWarp`; also reshape
    `warpsPerCTA`; replicate, if the slices are aligned and the tile then still
    fits in registers. A thread keeps its adjacent elements.

    One conversion to the repaired layout goes before the slices, and one back
    after each, for `tile-remove-conversions` to remove. A `tile.concat` is
    repaired the other way round. The `layout` of a copy into or out of a
    `tile.subview` is repaired in place if that gives idle threads work.

    Tiles without a layout are left alone. A slice that has no repair gets a
    remark, and `tile-expand-conversions` takes it through shared memory.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def RemoveConversionsPass : Pass<"tile-remove-conversions"> {
  let summary = "Pushes conversions into their producers and consumers";
  let description = [{
    1. Tiles that elementwise ops and `scf` ops tie together form a group with
       one layout. Each other op has the cost that the planners give it in the
       layouts of its groups, or in its old layouts plus conversions if that is
       less, times the trips of the loops around it.
    2. Each conversion offers either side's layout to the other side. The offer
       spreads through slices, concatenations and transposes for as long as that
       lowers the total cost. Nothing is rewritten yet, and the total only falls.
    3. One rewrite sets the types and drops the conversions that have become
       trivial. A conversion of a `tile.local_load` becomes a second load if
       that is cheaper.

    No op moves, a free slice stays free, and no more threads read an element
    from global memory than before. An access takes the layout that a slice needs
    whenever it keeps its width in it. Tiles without a layout are left alone.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def RetargetWarpsPass : Pass<"tile-retarget-warps"> {
  let summary = "Turns each 64-lane warp into two of 32 lanes";
  let description = [{
    Doubles `tile.num_warps` and, in every layout of the kernel, makes the
    highest lane bit a warp bit. In a blocked layout that halves `threadsPerWarp`
    and doubles `warpsPerCTA` in the slowest dimension that has lanes. Ops with
    `tile.keep` change too, because a kernel has only one warp size.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_SLICE_PASSES_TD
