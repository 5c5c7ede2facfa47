// Attention, forward: O = softmax(scale * Q * K^T) * V for each head, in bf16.
//
// Each array is heads x length x head size, where the heads are those of the whole
// batch. Lengths are free, and K and V may differ in theirs from Q. The head size is
// a multiple of 8 up to 128; for speed at 64 or 96, write that as the head's extent
// in the first four tile types. The scale is positive. If `%causal`, query i sees only
// keys 0 to i. A block takes 128 queries, so the grid is ceil(length/128),heads:
//
//   tile-run attention.mlir --grid 2,1 --check --arg random:1x200x128 \
//     --arg random:1x200x128 --arg random:1x200x128 --arg zeros:1x200x128 --arg 0.088 --arg 1

!array = memref<?x?x?xbf16>
!queries = tensor<128x128xbf16>   // queries x head
!keys = tensor<128x128xbf16>      // keys x head; also the values
!keys_t = tensor<128x128xbf16>    // head x keys
!output = tensor<128x128xf32>     // queries x head
!scores = tensor<128x128xf32>     // queries x keys, like the next three
!weights = tensor<128x128xbf16>
!places = tensor<128x128xi32>
!mask = tensor<128x128xi1>
!rows = tensor<128xf32>
!column = tensor<128x1xf32>

gpu.module @kernels {
  gpu.func @attention(%q: !array {tile.align = 16}, %k: !array {tile.align = 16},
                      %v: !array {tile.align = 16}, %o: !array {tile.align = 16},
                      %scale: f32, %causal: i1)
      kernel attributes {tile.num_warps = 8} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tile_m = arith.constant 128 : index
    %tile_n = arith.constant 128 : index
    %length = memref.dim %k, %c1 : !array

    // The last queries come first, since a causal mask leaves them the most work.
    %x = gpu.block_id x
    %head = gpu.block_id y
    %blocks = gpu.grid_dim x
    %blocks_left = arith.subi %blocks, %x : index
    %m_end = arith.muli %blocks_left, %tile_m : index
    %m = arith.subi %m_end, %tile_m : index

    // All of these queries see the keys before `%seen`, and none any from `%end` on.
    %diagonal = arith.select %causal, %m, %length : index
    %diagonal_end = arith.select %causal, %m_end, %length : index
    %seen = arith.minsi %diagonal, %length : index
    %end = arith.minsi %diagonal_end, %length : index

    // exp(scale * x) is exp2(rate * x).
    %log2e = arith.constant 1.44269504 : f32
    %rate = arith.mulf %scale, %log2e : f32
    %rates = tensor.splat %rate : !scores
    %row_rates = tensor.splat %rate : !rows

    %queries = tile.load %q[%head, %m, %c0] : !array -> !queries
    %no_scores = arith.constant dense<0.0> : !scores
    %no_output = arith.constant dense<0.0> : !output
    %no_sum = arith.constant dense<0.0> : !rows
    %no_max = arith.constant dense<0xFF800000> : !rows
    %all:3 = scf.for %n = %c0 to %end step %tile_n
        iter_args(%output = %no_output, %max = %no_max, %sum = %no_sum)
        -> (!output, !rows, !rows) {
      %keys = tile.load %k[%head, %n, %c0] : !array -> !keys
      %keys_t = tile.transpose %keys : !keys -> !keys_t
      %products = tile.dot %queries, %keys_t, %no_scores : !queries, !keys_t -> !scores

      // Only the last blocks pay for a mask.
      %n_end = arith.addi %n, %tile_n : index
      %is_cut = arith.cmpi sgt, %n_end, %seen : index
      %scores = scf.if %is_cut -> !scores {
        %last_key = arith.subi %length, %c1 : index
        %keys_left = arith.subi %last_key, %n : index
        %lead = arith.subi %diagonal, %n : index
        %keys_left32 = arith.index_cast %keys_left : index to i32
        %lead32 = arith.index_cast %lead : index to i32
        %ends = tensor.splat %keys_left32 : !places
        %leads = tensor.splat %lead32 : !places
        %i = tile.iota along 0 : !places
        %j = tile.iota along 1 : !places
        %diagonals = arith.addi %i, %leads : !places
        %lasts = arith.minsi %diagonals, %ends : !places
        %visible = arith.cmpi sle, %j, %lasts : !places
        %hidden = arith.constant dense<0xFF800000> : !scores
        %masked = arith.select %visible, %products, %hidden : !mask, !scores
        scf.yield %masked : !scores
      } else {
        scf.yield %products : !scores
      }

      // The weights are relative to the largest score so far.
      %block_max = tile.reduce %scores along 1 : !scores -> !rows {
      ^bb0(%a: f32, %b: f32):
        %larger = arith.maxnumf %a, %b : f32
        tile.yield %larger : f32
      }
      %new_max = arith.maxnumf %max, %block_max : !rows
      %top = arith.mulf %new_max, %row_rates : !rows
      %shift = arith.negf %top : !rows
      %shift_column = tile.expand_dims %shift along 1 : !rows -> !column
      %shifts = tile.broadcast %shift_column : !column -> !scores
      %exponents = math.fma %scores, %rates, %shifts : !scores
      %powers = math.exp2 %exponents fastmath<afn> : !scores
      %block_sum = tile.reduce %powers along 1 : !scores -> !rows {
      ^bb0(%a: f32, %b: f32):
        %both = arith.addf %a, %b : f32
        tile.yield %both : f32
      }
      %weights = arith.truncf %powers : !scores to !weights

      // What was summed relative to a smaller maximum shrinks.
      %fall = arith.subf %max, %new_max : !rows
      %exponent = arith.mulf %fall, %row_rates : !rows
      %factor = math.exp2 %exponent fastmath<afn> : !rows
      %new_sum = math.fma %sum, %factor, %block_sum : !rows
      %factor_column = tile.expand_dims %factor along 1 : !rows -> !column
      %factors = tile.broadcast %factor_column : !column -> !output
      %shrunk = arith.mulf %output, %factors : !output

      %values = tile.load %v[%head, %n, %c0] : !array -> !keys
      %new_output = tile.dot %weights, %values, %shrunk : !weights, !keys -> !output
      scf.yield %new_output, %new_max, %new_sum : !output, !rows, !rows
    }

    %ones = arith.constant dense<1.0> : !rows
    %share = arith.divf %ones, %all#2 fastmath<arcp> : !rows
    %share_column = tile.expand_dims %share along 1 : !rows -> !column
    %shares = tile.broadcast %share_column : !column -> !output
    %mean = arith.mulf %all#0, %shares : !output
    %result = arith.truncf %mean : !output to !queries
    tile.store %result, %o[%head, %m, %c0] : !queries -> !array
    gpu.return
  }
}
