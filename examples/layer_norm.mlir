// Layer normalisation of each row of an f16 matrix, with no layout written:
// dst = (src - mean) / sqrt(variance + 1e-5) * weight + bias.
//
// A block takes one row, so the grid is the number of rows. A row must fit in
// the tile's 4096 columns. The weight and the bias are 1xN, so that their
// alignment also promises a length of whole vectors.
//
//   tile-run layer_norm.mlir --grid 3 --check \
//     --arg random:3x1000 --arg random:1x1000 --arg random:1x1000 --arg zeros:3x1000

!array = memref<?x?xf16>
!vector = memref<1x?xf16>
!narrow = tensor<4096xf16>
!row = tensor<4096xf32>
!indices = tensor<4096xi32>

gpu.module @kernels {
  gpu.func @layer_norm(%src: !array {tile.align = 16}, %weight: !vector {tile.align = 16},
                       %bias: !vector {tile.align = 16}, %dst: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 4} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %epsilon = arith.constant 1.0e-5 : f32
    %i = gpu.block_id x
    %columns = memref.dim %src, %c1 : !array
    %width = arith.index_cast %columns : index to i32
    %count = arith.sitofp %width : i32 to f32
    %loaded = tile.load %src[%i, %c0] : !array -> !narrow
    %x = arith.extf %loaded : !narrow to !row

    %sum = tile.reduce %x along 0 : !row -> f32 {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tile.yield %both : f32
    }
    %mean = arith.divf %sum, %count : f32
    %means = tensor.splat %mean : !row
    %offsets = arith.subf %x, %means : !row

    // Beyond the row the loaded zeros would be off the mean too.
    %column = tile.iota along 0 : !indices
    %widths = tensor.splat %width : !indices
    %inside = arith.cmpi slt, %column, %widths : !indices
    %zeros = arith.constant dense<0.0> : !row
    %centred = arith.select %inside, %offsets, %zeros : tensor<4096xi1>, !row
    %squares = arith.mulf %centred, %centred fastmath<contract> : !row
    %spread = tile.reduce %squares along 0 : !row -> f32 {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b fastmath<contract> : f32
      tile.yield %both : f32
    }
    %variance = arith.divf %spread, %count : f32
    %padded = arith.addf %variance, %epsilon : f32
    %scale = math.rsqrt %padded : f32
    %scales = tensor.splat %scale : !row
    %normal = arith.mulf %centred, %scales : !row

    %narrow_w = tile.load %weight[%c0, %c0] : !vector -> !narrow
    %narrow_b = tile.load %bias[%c0, %c0] : !vector -> !narrow
    %w = arith.extf %narrow_w : !narrow to !row
    %b = arith.extf %narrow_b : !narrow to !row
    %y = math.fma %normal, %w, %b : !row
    %result = arith.truncf %y : !row to !narrow
    tile.store %result, %dst[%i, %c0] : !narrow -> !array
    gpu.return
  }
}
