//===- AsyncPasses.td - Passes that order memory -----------*- tablegen -*-===//

#ifndef TILE_ASYNC_PASSES_TD
#define TILE_ASYNC_PASSES_TD

include "mlir/Pass/PassBase.td"

def SpecializeWarpsPass : Pass<"tile-specialize-warps"> {
  let summary = "Gives the TMA loads of loops to a warp of their own";
  let description = [{
    Applies to a kernel with a loop whose TMA loads feed wgmma, or to any with
    `tile.specialize_warps = true`. It takes each load that alone fills a buffer
    which is then only read, if nothing writes its array and if scalars alone
    decide where and whether it runs.

    1. Loads that the same dots read form a batch. Batches that are never in use
       together share a channel: a ring for each load, and for each stage an
       mbarrier that says it is full and one that says it is empty.
    2. A channel's stage and phase are passed through all loops and branches, so
       the producer runs ahead across tiles as well.
    3. The readers wait for a full stage before their first read, and each warp
       gives it back after its last.
    4. The loads, with the scalar code that they need, move to a
       `tile.producer_warp`.

    In a cluster, a load that is the same in all blocks is multicast.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def LowerAsyncPass : Pass<"tile-lower-async"> {
  let summary = "Turns tokens into groups and mbarriers";
  let description = [{
    A forward analysis finds which token may stand for which copy in flight.

    A cp.async copy or a TMA store commits a group, also when it is skipped. A
    wait leaves in flight the fewest groups committed since on any path, and is
    left out if an earlier wait has ended its copies.

    A wait for a TMA store waits only until it has read its buffer. A second one
    stands before the first op that may touch its window, if there is any. If
    each warpgroup wrote its own part of the buffer, each also stores that part.

    A TMA load takes the lowest free mbarrier, and its token becomes that
    mbarrier's bit. Two masks, of busy mbarriers and of their parities, are
    passed through the control flow. There are as many mbarriers as loads can be
    in flight; a 33rd load first waits for an earlier one.

    A load that is never waited for is drained where its token is dropped, and
    a store before its buffer is written. Every copy is drained before the
    region of its allocation ends. Each wait lists the allocations whose copies
    it ends, which keeps their bytes from being reused before.
  }];
  let dependentDialects = ["::tile::TileDialect", "::mlir::math::MathDialect"];
}

def StageStoresPass : Pass<"tile-stage-stores"> {
  let summary = "Stores the results of dots through shared memory, by TMA";
  let description = [{
    On a target with TMA, this takes each `tile.store`, `tile.atomic_add` and
    `tile.atomic_reduce` of at least 4 KiB whose tile follows from a dot on
    tensor cores by elementwise ops, and whose window is known to be aligned for
    TMA. It becomes a `tile.local_store` and a `tile.async_store`.

    The stores of a kernel share 32 KiB, or what its other buffers leave. A tile
    that is larger than its share is cut into the widest columns of which two
    fit, and these take turns in the buffers.

    A piece is waited for when its buffer is needed again, or before the next
    access of the same array. In an `scf.for` that may be in the next iteration,
    so a persistent kernel stores one tile while it computes the next.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def AllocateSharedPass : Pass<"tile-allocate-shared"> {
  let summary = "Gives each buffer its bytes";
  let description = [{
    A buffer is live from its first access to its last, through any view, and
    throughout each loop that accesses it but does not allocate it. Buffers that
    are never live together may share bytes. Each takes the lowest free offset
    that is a multiple of 128 bytes, or of its swizzle's period if TMA serves
    it. The pass tries them by alignment, by size and by lifetime, and keeps the
    tightest packing.

    `tile.shared_bytes` on the kernel becomes the total. A value that is already
    there reserves that many bytes at the start, and offsets that are already
    there stay. A total above the target's limit is an error that lists the
    buffers.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def OverlapDotsPass : Pass<"tile-overlap-dots"> {
  let summary = "Starts each wgmma, and waits for it as late as possible";
  let description = [{
    A dot by wgmma becomes a `tile.wgmma` and a commit. Its wait sinks until an
    op uses the result, other than a wgmma that adds to it; may write an operand;
    or is a loop. An arrival that gives an operand back to the producer warp sinks
    with the wait, but no further than the next wgmma.

    At the end of an `scf.for` the wait goes on into the next trip, if both
    operands are buffers and that trip starts a wgmma before it needs the wait.
    The tensor cores then never run dry between trips.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def InsertBarriersPass : Pass<"tile-insert-barriers"> {
  let summary = "Inserts the barriers and proxy fences that program order needs";
  let description = [{
    From each access to shared or global memory, the pass searches back along
    every path for an access that it conflicts with, until it meets a barrier
    or, for TMA, a fence before a barrier. A copy counts at the wait that ends
    it. Two accesses conflict if one writes, their bytes may overlap, and
    different threads may touch them. Indices are compared as linear forms
    modulo a constant, which tells apart the stages of a ring and the windows of
    successive iterations.

    Inner loops are ordered first. A barrier goes as late as it can, but before
    a loop whose iterations do not need it and before the `scf.if` of a copy. A
    fence joins a barrier that is already there. Insertions that later ones have
    made needless are taken back. Where each warpgroup stores its own part of a
    buffer, the barriers for that buffer are within the warpgroups.

    Barriers and fences in the input count, so a second run adds nothing.

    Offsets that overlap or are misaligned are refused. The kernel gains
    `tile.synchronized`, which every other pass that may change it takes away.
    Without that, `convert-tile-to-nvvm` refuses a kernel that has a buffer or
    may access what it has written.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_ASYNC_PASSES_TD
