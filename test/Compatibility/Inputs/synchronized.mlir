module {
  gpu.module @kernels {
    gpu.func @synchronized() kernel attributes {tile.num_warps = 4 : i64, tile.synchronized} {
      gpu.return
    }
  }
}

