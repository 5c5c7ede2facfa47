//===- TileAsyncOps.td - Explicit copies and waits ---------*- tablegen -*-===//
//
// What `tile-lower-async` and `tile-insert-barriers` turn tokens and program
// order into. Unlike the other ops, these need barriers and fences around them.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_ASYNC_OPS_TD
#define TILE_ASYNC_OPS_TD

include "tile/Dialect/Tile/IR/TileMemoryOps.td"

def Tile_CopyGroup : I32EnumAttr<"CopyGroup", "kind of group", [
    I32EnumAttrCase<"CpAsync", 0, "cp_async">,
    I32EnumAttrCase<"TmaStore", 1, "tma_store">,
    I32EnumAttrCase<"Wgmma", 2, "wgmma">]> {
  let cppNamespace = "::tile";
}

defvar Tile_OrdersMemory = MemoryEffects<[MemRead, MemWrite]>;
defvar Tile_Completed =
  Arg<Variadic<Tile_SharedType>, "the allocations whose copies it ends">;

def Tile_CpAsyncOp : Tile_GlobalAccessOp<"cp_async", "Buffer", [
    AttrSizedOperandSegments, Tile_FillIsElement]> {
  let summary = "Adds a copy to each thread's open cp.async group";
  let description = [{
    Where cp.async cannot serve, the threads copy with plain accesses instead.
    The condition becomes the predicate of each instruction, so that no branch
    keeps them from mixing with the code around them.
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read", [MemRead]>:$memref,
    Tile_Indices:$indices,
    Arg<Tile_SharedType, "the buffer to write", [MemWrite]>:$buffer,
    Tile_Fill:$fill,
    Tile_Condition:$condition,
    Tile_Cache:$cache,
    Tile_Threads:$layout
  );
  let assemblyFormat = [{
    $memref `[` $indices `]` `,` $buffer oilist(`fill` $fill | `if` $condition)
    attr-dict `:` type($memref) `->` qualified(type($buffer))
  }];
}

def Tile_TmaLoadOp : Tile_GlobalAccessOp<"tma_load", "Buffer", [
    AttrSizedOperandSegments, Tile_FillIsElement]> {
  let summary = "Starts a TMA load that arrives once at an mbarrier when it ends";
  let description = [{
    Where a test at run time rules TMA out, the block copies with plain
    accesses, fences and synchronises, and then arrives.

    With `multicast`, every block of the cluster executes the same load and
    fetches a share of it for all. The buffer must be free in all of them.
  }];
  let arguments = (ins
    Arg<AnyMemRef, "the array to read", [MemRead]>:$memref,
    Tile_Indices:$indices,
    Arg<Tile_SharedType, "the buffer to write", [MemWrite]>:$buffer,
    Arg<Tile_SharedType, "the mbarriers", [MemRead, MemWrite]>:$mbarriers,
    Arg<I32, "which of them to signal">:$slot,
    Tile_Fill:$fill,
    Arg<UnitAttr, "the blocks of a cluster share the load">:$multicast
  );
  let assemblyFormat = [{
    $memref `[` $indices `]` `,` $buffer `,` $mbarriers `[` $slot `]`
    (`fill` $fill^)? attr-dict `:` type($memref) `->` qualified(type($buffer))
    `,` qualified(type($mbarriers))
  }];
}

def Tile_TmaStoreOp : Tile_GlobalAccessOp<"tma_store", "Buffer"> {
  let summary = "Adds a TMA store to one thread's open group";
  let description = [{
    With `owners`, a thread of each warpgroup stores the elements that its
    warpgroup holds in that layout.

    Where a test at run time rules TMA out, the block copies with plain
    accesses, between fences and barriers of its own.
  }];
  let arguments = (ins
    Arg<Tile_SharedType, "the buffer to read", [MemRead]>:$buffer,
    Arg<AnyMemRef, "the array to write", [MemWrite]>:$memref,
    Tile_Indices:$indices,
    Tile_Reduce:$reduce,
    Arg<OptionalAttr<AnyAttr>, "a thread layout of the buffer">:$owners
  );
  let assemblyFormat = [{
    $buffer `,` $memref `[` $indices `]` attr-dict `:` qualified(type($buffer))
    `->` type($memref)
  }];
}

def Tile_CommitGroupOp : Tile_Op<"commit_group", [Tile_OrdersMemory]> {
  let summary = "Closes the open group of copies, which may be empty";
  let arguments = (ins Arg<Tile_CopyGroup, "which copies">:$kind);
  let assemblyFormat = "$kind attr-dict";
}

def Tile_WaitGroupOp : Tile_Op<"wait_group", [Tile_OrdersMemory]> {
  let summary = "Waits until at most `pending` groups are in flight";
  let description = [{
    Each thread learns only of its own copies, so a barrier must follow before
    another thread relies on them. With `read`, TMA stores have only finished
    reading their buffers.
  }];
  let arguments = (ins
    Arg<Tile_CopyGroup, "which copies">:$kind,
    Arg<ConfinedAttr<I32Attr, [IntNonNegative]>,
        "the newest groups to leave in flight">:$pending,
    Tile_Completed:$buffers,
    Arg<UnitAttr, "does not wait for the writes to global memory">:$read
  );
  let assemblyFormat = [{
    $kind $pending (`read` $read^)?
    (`for` $buffers^ `:` qualified(type($buffers)))? attr-dict
  }];
  let hasVerifier = 1;
}

def Tile_MbarrierInitOp : Tile_Op<"mbarrier_init"> {
  let summary = "Makes each i64 of a buffer an mbarrier";
  let arguments = (ins
    Arg<Tile_SharedType, "the mbarriers", [MemWrite]>:$mbarriers,
    Arg<DefaultValuedAttr<ConfinedAttr<I32Attr,
        [IntMinValue<1>, IntMaxValue<1048575>]>, "1">,
        "the arrivals that complete a phase">:$arrivals
  );
  let assemblyFormat = "$mbarriers attr-dict `:` qualified(type($mbarriers))";
  let hasVerifier = 1;
}

def Tile_MbarrierWaitOp : Tile_Op<"mbarrier_wait", [Tile_OrdersMemory]> {
  let summary = "Every thread waits for a phase of an mbarrier";
  let arguments = (ins
    Arg<Tile_SharedType, "the mbarriers">:$mbarriers,
    Arg<I32, "which of them to wait on">:$slot,
    Arg<I1, "the parity of the phase; the first is false">:$parity,
    Tile_Completed:$buffers
  );
  let assemblyFormat = [{
    $mbarriers `[` $slot `]` `,` $parity `:` qualified(type($mbarriers))
    (`for` $buffers^ `:` qualified(type($buffers)))? attr-dict
  }];
  let hasVerifier = 1;
}

def Tile_MbarrierArriveOp : Tile_Op<"mbarrier_arrive", [Tile_OrdersMemory]> {
  let summary = "Each warp arrives once at an mbarrier";
  let description = [{
    With `cluster`, it arrives at that mbarrier in every block of the cluster.
  }];
  let arguments = (ins
    Arg<Tile_SharedType, "the mbarriers">:$mbarriers,
    Arg<I32, "which of them to arrive at">:$slot,
    Arg<UnitAttr, "arrives in all blocks of the cluster">:$cluster,
    Arg<Variadic<Tile_SharedType>,
        "the buffers that may be overwritten from now on">:$buffers
  );
  let assemblyFormat = [{
    (`cluster` $cluster^)? $mbarriers `[` $slot `]` `:`
    qualified(type($mbarriers))
    (`for` $buffers^ `:` qualified(type($buffers)))? attr-dict
  }];
  let hasVerifier = 1;
}

def Tile_WarpgroupBarrierOp : Tile_Op<"warpgroup_barrier", [Tile_OrdersMemory]> {
  let summary = "A barrier for each four warps";
  let assemblyFormat = "attr-dict";
}

def Tile_ProxyFenceOp : Tile_Op<"proxy_fence", [Tile_OrdersMemory]> {
  let summary = "Orders each thread's plain accesses before TMA and wgmma";
  let arguments = (ins
    Arg<UnitAttr, "covers global memory as well as shared">:$global
  );
  let assemblyFormat = "(`global` $global^)? attr-dict";
}

#endif // TILE_ASYNC_OPS_TD
