// Attention, forward: O = softmax(scale * Q * K^T) * V for each head, in bf16.
//
// Each array is heads x length x head size, where the heads are those of the whole
// batch. Lengths are free, and K and V may differ in theirs from Q. The head size is
// a multiple of 8 up to 128; for speed at 64 or 96, write that as the head's extent
// in the first four tile types. The scale is positive. If `%causal`, query i sees only
// keys 0 to i. A block takes 128 queries, so the grid is ceil(length/128),heads.
// Before sm_90a, tiles of 64 keys and queries on 4 warps fit the registers better.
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
    %no_scores = arith.constant dense<0.0> : !scores
    %no_output = arith.constant dense<0.0> : !output
    %length = memref.dim %k, %c1 : !array

    // The last queries come first, since a causal mask leaves them the most work.
    %x = gpu.block_id x
    %head = gpu.block_id y
    %blocks = gpu.grid_dim x
    %blocks_left = arith.subi %blocks, %x : index
    %m_end = arith.muli %blocks_left, %tile_m : index
    %m = arith.subi %m_end, %tile_m : index
    %queries = tile.load %q[%head, %m, %c0] : !array -> !queries

    // Only the last tile of keys that they see, at `%edge`, needs a mask. For a causal
    // one that takes a `%tile_n` that is a multiple of `%tile_m`.
    %diagonal = arith.select %causal, %m, %length : index
    %diagonal_end = arith.addi %diagonal, %tile_m : index
    %end = arith.minsi %diagonal_end, %length : index
    %last = arith.subi %end, %c1 : index
    %last_in_tile = arith.remsi %last, %tile_n : index
    %edge = arith.subi %last, %last_in_tile : index
    %lead = arith.subi %diagonal, %edge : index
    %lead32 = arith.index_cast %lead : index to i32
    %last32 = arith.index_cast %last_in_tile : index to i32
    %leads = tensor.splat %lead32 : !places
    %lasts = tensor.splat %last32 : !places
    %i = tile.iota along 0 : !places
    %j = tile.iota along 1 : !places
    %diagonals = arith.addi %i, %leads : !places
    %limits = arith.minsi %diagonals, %lasts : !places
    %visible = arith.cmpi sle, %j, %limits : !places

    // exp(scale * x) is exp2(rate * x).
    %log2e = arith.constant 1.44269504 : f32
    %rate = arith.mulf %scale, %log2e : f32
    %minus_rate = arith.negf %rate : f32
    %rates = tensor.splat %rate : !scores
    %minus_rates = tensor.splat %minus_rate : !rows

    // That tile comes first. Each row's powers are relative to its largest score.
    %keys0 = tile.load %k[%head, %edge, %c0] : !array -> !keys
    %keys_t0 = tile.transpose %keys0 : !keys -> !keys_t
    %products = tile.dot %queries, %keys_t0, %no_scores : !queries, !keys_t -> !scores
    %hidden = arith.constant dense<0xFF800000> : !scores
    %scores0 = arith.select %visible, %products, %hidden : !mask, !scores
    %max0 = tile.reduce %scores0 along 1 : !scores -> !rows {
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      tile.yield %larger : f32
    }
    %shift0 = arith.mulf %max0, %minus_rates : !rows
    %shift_column0 = tile.expand_dims %shift0 along 1 : !rows -> !column
    %shifts0 = tile.broadcast %shift_column0 : !column -> !scores
    %exponents0 = math.fma %scores0, %rates, %shifts0 : !scores
    %powers0 = math.exp2 %exponents0 fastmath<afn> : !scores
    %sum0 = tile.reduce %powers0 along 1 : !scores -> !rows {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tile.yield %both : f32
    }

    // The others follow, backwards. A dot is awaited only where its result is used,
    // so the product with the last tile's values runs during this tile's softmax.
    %loop:4 = scf.for %done = %c0 to %edge step %tile_n
        iter_args(%output = %no_output, %powers = %powers0, %max = %max0, %sum = %sum0)
        -> (!output, !scores, !rows, !rows) {
      %old_n = arith.subi %edge, %done : index
      %n = arith.subi %old_n, %tile_n : index
      %weights = arith.truncf %powers : !scores to !weights
      %keys = tile.load %k[%head, %n, %c0] : !array -> !keys
      %keys_t = tile.transpose %keys : !keys -> !keys_t
      %scores = tile.dot %queries, %keys_t, %no_scores : !queries, !keys_t -> !scores
      %values = tile.load %v[%head, %old_n, %c0] : !array -> !keys
      %more = tile.dot %weights, %values, %output : !weights, !keys -> !output

      %tile_max = tile.reduce %scores along 1 : !scores -> !rows {
      ^bb0(%a: f32, %b: f32):
        %larger = arith.maxnumf %a, %b : f32
        tile.yield %larger : f32
      }
      %new_max = arith.maxnumf %max, %tile_max : !rows
      %shift = arith.mulf %new_max, %minus_rates : !rows
      %shift_column = tile.expand_dims %shift along 1 : !rows -> !column
      %shifts = tile.broadcast %shift_column : !column -> !scores
      %exponents = math.fma %scores, %rates, %shifts : !scores
      %new_powers = math.exp2 %exponents fastmath<afn> : !scores
      %tile_sum = tile.reduce %new_powers along 1 : !scores -> !rows {
      ^bb0(%a: f32, %b: f32):
        %both = arith.addf %a, %b : f32
        tile.yield %both : f32
      }

      // What was summed relative to a smaller maximum shrinks.
      %rise = arith.subf %new_max, %max : !rows
      %exponent = arith.mulf %rise, %minus_rates : !rows
      %factor = math.exp2 %exponent fastmath<afn> : !rows
      %new_sum = math.fma %sum, %factor, %tile_sum : !rows
      %factor_column = tile.expand_dims %factor along 1 : !rows -> !column
      %factors = tile.broadcast %factor_column : !column -> !output
      %shrunk = arith.mulf %more, %factors : !output
      scf.yield %shrunk, %new_powers, %new_max, %new_sum : !output, !scores, !rows, !rows
    }

    %weights = arith.truncf %loop#1 : !scores to !weights
    %values = tile.load %v[%head, %c0, %c0] : !array -> !keys
    %total = tile.dot %weights, %values, %loop#0 : !weights, !keys -> !output
    %ones = arith.constant dense<1.0> : !rows
    %share = arith.divf %ones, %loop#3 fastmath<arcp> : !rows
    %share_column = tile.expand_dims %share along 1 : !rows -> !column
    %shares = tile.broadcast %share_column : !column -> !output
    %mean = arith.mulf %total, %shares : !output
    %result = arith.truncf %mean : !output to !queries
    tile.store %result, %o[%head, %m, %c0] : !queries -> !array
    gpu.return
  }
}
