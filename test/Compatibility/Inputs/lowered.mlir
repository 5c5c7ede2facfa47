#loc = loc("examples/ldmatrix.mlir":21:15)
module attributes {tile.target = "sm_80"} {
  gpu.module @kernels {
    llvm.mlir.global external @__tile_shared() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<0 x i8>
    llvm.func @load_operand(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: i64, %arg7: !llvm.ptr, %arg8: !llvm.ptr, %arg9: i64, %arg10: i64, %arg11: i64, %arg12: i64, %arg13: i64) attributes {gpu.kernel, nvvm.kernel, nvvm.reqntid = array<i32: 32, 1, 1>, tile.buffers = [{bytes = 512 : i64, element_bits = 16 : i64, loc = #loc, offset = 0 : i64, padding = array<i64>, piece = array<i64: 1, 2, 4, 8, 16, 32, 72, 128>, piece_strides = array<i64: 0, 0>, shape = array<i64: 16, 16>}], tile.manifest = {cluster = [1, 1, 1], may_alias = false, name = "load_operand", parameters = [{align = 16 : i64, contiguous = true, kind = "memref", offset = 0 : i64, sizes = [16, 16], strides = [16, 1], type = "f16", written = false}, {align = 16 : i64, contiguous = true, kind = "memref", offset = 0 : i64, sizes = [16, 16], strides = [16, 1], type = "f16", written = true}], shared_bytes = 512 : i64, target = "sm_80", tensor_maps = [], threads = 32 : i64, version = 1 : i64}} {
      %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
      %1 = llvm.insertvalue %arg7, %0[0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %2 = llvm.insertvalue %arg8, %1[1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %3 = llvm.insertvalue %arg9, %2[2] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %4 = llvm.insertvalue %arg10, %3[3, 0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %5 = llvm.insertvalue %arg12, %4[4, 0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %6 = llvm.insertvalue %arg11, %5[3, 1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %7 = llvm.insertvalue %arg13, %6[4, 1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %8 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %9 = llvm.insertvalue %arg1, %8[1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %10 = llvm.insertvalue %arg2, %9[2] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %11 = llvm.insertvalue %arg3, %10[3, 0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %12 = llvm.insertvalue %arg5, %11[4, 0] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %13 = llvm.insertvalue %arg4, %12[3, 1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %14 = llvm.insertvalue %arg6, %13[4, 1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %15 = llvm.mlir.addressof @__tile_shared : !llvm.ptr<3>
      %16 = llvm.mlir.constant(16 : i64) : i64
      %17 = llvm.extractvalue %14[1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %18 = llvm.ptrtoint %17 : !llvm.ptr to i64
      %19 = llvm.inttoptr %18 : i64 to !llvm.ptr
      %20 = llvm.addrspacecast %19 : !llvm.ptr to !llvm.ptr<1>
      %21 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 32> : i32
      %22 = llvm.mlir.constant(8 : i32) : i32
      %23 = llvm.and %21, %22 : i32
      %24 = llvm.mlir.constant(31 : i32) : i32
      %25 = llvm.and %21, %24 : i32
      %26 = llvm.mlir.constant(3 : i32) : i32
      %27 = llvm.shl %25, %26 : i32
      %28 = llvm.xor %23, %27 : i32
      %29 = llvm.mlir.constant(30 : i32) : i32
      %30 = llvm.and %21, %29 : i32
      %31 = llvm.mlir.constant(1 : i32) : i32
      %32 = llvm.lshr %30, %31 : i32
      %33 = llvm.mlir.constant(4 : i32) : i32
      %34 = llvm.and %21, %31 : i32
      %35 = llvm.shl %34, %26 : i32
      %36 = llvm.mlir.constant(2 : i32) : i32
      %37 = llvm.mul %28, %36 : i32
      %38 = llvm.getelementptr %15[%37] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
      %39 = llvm.zext %32 : i32 to i64
      %40 = llvm.mul %39, %16 : i64
      %41 = llvm.zext %35 : i32 to i64
      %42 = llvm.add %40, %41 : i64
      %43 = llvm.mlir.constant(2 : i64) : i64
      %44 = llvm.mul %42, %43 : i64
      %45 = llvm.getelementptr %20[%44] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i8
      nvvm.cp.async.shared.global %38, %45, 16, cache =  cg {tile.buffer = 0 : i64} : !llvm.ptr<3>, !llvm.ptr<1>
      nvvm.cp.async.commit.group
      nvvm.cp.async.wait.group 0
      nvvm.barrier0
      %46 = llvm.mlir.constant(16 : i32) : i32
      %47 = llvm.and %21, %46 : i32
      %48 = llvm.lshr %47, %31 : i32
      %49 = llvm.and %21, %33 : i32
      %50 = llvm.shl %49, %31 : i32
      %51 = llvm.xor %48, %50 : i32
      %52 = llvm.mlir.constant(15 : i32) : i32
      %53 = llvm.and %21, %52 : i32
      %54 = llvm.shl %53, %33 : i32
      %55 = llvm.xor %51, %54 : i32
      %56 = llvm.mul %55, %36 : i32
      %57 = llvm.getelementptr %15[%56] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
      %58 = nvvm.ldmatrix %57 {eltType = #nvvm.ld_st_matrix_elt_type<b16>, layout = #nvvm.mma_layout<row>, num = 4 : i32, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, tile.buffer = 0 : i64} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32, i32, i32)>
      %59 = llvm.extractvalue %58[0] : !llvm.struct<(i32, i32, i32, i32)> 
      %60 = llvm.extractvalue %58[1] : !llvm.struct<(i32, i32, i32, i32)> 
      %61 = llvm.extractvalue %58[2] : !llvm.struct<(i32, i32, i32, i32)> 
      %62 = llvm.extractvalue %58[3] : !llvm.struct<(i32, i32, i32, i32)> 
      %63 = llvm.extractvalue %7[1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> 
      %64 = llvm.ptrtoint %63 : !llvm.ptr to i64
      %65 = llvm.inttoptr %64 : i64 to !llvm.ptr
      %66 = llvm.addrspacecast %65 : !llvm.ptr to !llvm.ptr<1>
      %67 = llvm.mlir.constant(28 : i32) : i32
      %68 = llvm.and %21, %67 : i32
      %69 = llvm.lshr %68, %36 : i32
      %70 = llvm.zext %69 : i32 to i64
      %71 = llvm.mul %70, %16 : i64
      %72 = llvm.and %21, %26 : i32
      %73 = llvm.shl %72, %31 : i32
      %74 = llvm.zext %73 : i32 to i64
      %75 = llvm.add %71, %74 : i64
      %76 = llvm.mul %75, %43 : i64
      %77 = llvm.getelementptr %66[%76] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i8
      llvm.store %59, %77 {alignment = 4 : i64} : i32, !llvm.ptr<1>
      %78 = llvm.mlir.constant(256 : i64) : i64
      %79 = llvm.getelementptr %77[%78] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i8
      llvm.store %60, %79 {alignment = 4 : i64} : i32, !llvm.ptr<1>
      %80 = llvm.getelementptr %77[%16] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i8
      llvm.store %61, %80 {alignment = 4 : i64} : i32, !llvm.ptr<1>
      %81 = llvm.getelementptr %79[%16] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i8
      llvm.store %62, %81 {alignment = 4 : i64} : i32, !llvm.ptr<1>
      llvm.return
    }
  }
}

