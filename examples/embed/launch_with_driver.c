//===- launch_with_driver.c - Launches PTX from its manifest --------------===//

#include "host.h"
#include "kernel.h"

int main(void) {
  CUdeviceptr src, dst;
  setUp(&src, &dst);

  CUmodule module;
  CUfunction kernel;
  check(cuModuleLoadDataEx(&module, KERNEL_PTX, 0, NULL, NULL));
  check(cuModuleGetFunction(&kernel, module, KERNEL_NAME));
  check(cuFuncSetAttribute(kernel,
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           KERNEL_SHARED_BYTES));

  // A memref is two pointers, an offset, its sizes and its strides.
  int64_t offset = 0, rows = kRows, columns = kColumns, one = 1;
  void *parameters[] = {&src, &src, &offset, &rows, &columns, &columns, &one,
                        &dst, &dst, &offset, &rows, &columns, &columns, &one};
  check(cuLaunchKernel(kernel, kBlocks, 1, 1, KERNEL_THREADS, 1, 1,
                       KERNEL_SHARED_BYTES, NULL, parameters, NULL));
  return verify(dst);
}
