//===- LayoutPasses.td - Passes that choose ----------------*- tablegen -*-===//

#ifndef TILE_LAYOUT_PASSES_TD
#define TILE_LAYOUT_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckKernelsPass : Pass<"tile-check-kernels"> {
  let summary = "Checks the rules that span more than one op";
  let description = [{
    Changes nothing. It refuses a kernel in which

    - the block has more than 1024 threads, or the body more than one block;
    - a tile, a buffer or a token is an argument or a result, or there is a call;
    - a tile has an unsupported shape or element type, a layout for other warps
      or lanes than the kernel's, or more than 4096 elements in one thread;
    - an op takes tiles and is not a tile op, an elementwise `arith` or `math`
      op, `arith.constant`, `tensor.splat`, `scf.for`, `scf.if`, `scf.while` or
      a `ForeignOp`;
    - a value that differs between threads reaches a tile op or the control flow
      around one, which one forward pass over the uses finds;
    - a combiner holds other ops than those of `arith` and `math`;
    - a buffer leaves the region that allocates it;
    - a wait is sure to find its token waited on already, or an op is sure to
      touch a buffer whose copy is in flight. `tile-run` finds the other cases.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def SelectDotsPass : Pass<"tile-select-dots"> {
  let summary = "Chooses the instruction of each dot";
  let description = [{
    A dot gets `via = "wgmma"` if the target, the warps, the types and the
    extents allow that, no written layout speaks against it, and B is in a buffer
    that wgmma can read or is worth storing to one. An operand that was loaded
    from a buffer is read where it is. A dot on fp8 must ask for wgmma, which sums
    those less precisely.

    Any other dot loads each operand that is a buffer right before it. Where only the
    accumulator's written layout rules out mma.sync, the dot gets an accumulator
    without a layout, between two conversions, unless it has `tile.keep`. A
    `via` that still cannot be obeyed is refused. A dot without `via` uses
    mma.sync if its accumulator ends up in a layout that allows it, and plain
    multiplies and adds otherwise.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def SelectCopiesPass : Pass<"tile-select-copies"> {
  let summary = "Chooses TMA, cp.async or plain accesses for each copy";
  let description = [{
    A copy without `via`, `cache` and `layout` gets `via = "tma"` if

    - the target has TMA, the array and the window's start are known to be
      aligned for it, and the fill is zero;
    - one of the layouts that its buffer may get cuts it into at most 8 boxes,
      or into boxes of at least 512 bytes, and also serves the buffer's other
      copies by TMA;
    - it is a store, feeds a dot in a loop, or moves at least 2 KiB;
    - its loop has no dot with `via = "mma_sync"`, which cp.async serves better;
    - unless it feeds a dot, that layout has no bank conflicts that a free
      swizzle could avoid.

    Where a rule of TMA is the obstacle, a remark names it.

    Any other copy in without `via` gets `cp_async`. Any other copy out becomes
    a `tile.local_load` and a `tile.store` or a `tile.atomic_reduce`. What the
    pass chose has `tile.may_fall_back`, which allows plain accesses should the
    layouts rule the mechanism out. A written `via` is checked as far as that
    does not depend on layouts; `tile-expand-conversions` checks the rest.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def AssignLayoutsPass : Pass<"tile-assign-layouts"> {
  let summary = "Chooses every layout that is left out";
  let description = [{
    Gives a layout to every tile, allocation and cp.async copy that has none,
    and changes no written one.

    1. The kernel becomes a graph. A node is an op, a group of elementwise ops
       and `scf` values, or the allocations that share a layout. An edge is a
       place where a conversion may stand, or an access to a buffer.
    2. Written layouts, dots and global accesses propose layouts, which spread
       to their neighbours, through transposes, slices, reshapes, reductions and
       the like, until a node has a dozen choices.
    3. The planners price each choice and each pair of choices on an edge. A
       cost counts once for each trip of the loops around it, and registers
       beyond a thread's share count as spills.
    4. Variable elimination finds the cheapest joint choice. It is exact unless
       the graph is tangled, and takes linear time either way.
    5. One rewrite sets the types, converts outside as many loops as it can, and
       repeats constants and splats in each layout that needs them. A buffer
       that TMA does not touch gets a swizzle made for all its accesses.
  }];
  let options = [
    Option<"exhaustive", "exhaustive", "bool", "false",
           "Try every joint choice, to test the search on small kernels">,
    Option<"reportCost", "report-cost", "bool", "false",
           "Give each kernel's estimated cost in a remark">
  ];
  let dependentDialects = ["::tile::TileDialect"];
}

def ExpandConversionsPass : Pass<"tile-expand-conversions"> {
  let summary = "Makes data movement and its scratch explicit";
  let description = [{
    Needs every layout. Afterwards only `tile.convert_layout` and the memory ops
    move data between threads:

    - elementwise ops, transposes, dots, reductions, scans, broadcasts, reshapes,
      masks and rows get conversions where their layouts disagree;
    - a slice or a concatenation that is no choice of registers takes the
      cheapest of a conversion before it, one after it, and a trip through a
      buffer, which is made in pieces if the buffer would be large;
    - a conversion through shared memory gets its `scratch`, no larger than what
      the live buffers leave, and so does each reduction, scan and reshape that
      needs one.

    As layouts are now final, the pass also refuses each `via` that cannot be
    obeyed, and says in remarks where the code is slower than it could be.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_LAYOUT_PASSES_TD
