//===- launch_with_runtime.c - Launches a bundle --------------------------===//

#include "host.h"
#include "tile-c/Runtime.h"

int main(int argc, char **argv) {
  CUdeviceptr src, dst;
  setUp(&src, &dst);

  TileKernel *kernel = tileKernelLoadFile(argc > 1 ? argv[1] : "kernel.tile");
  int64_t sizes[] = {kRows, kColumns}, strides[] = {kColumns, 1};
  int64_t grid[] = {kBlocks, 1, 1};
  TileArgument arguments[] = {
      {.data = (void *)src, .rank = 2, .sizes = sizes, .strides = strides},
      {.data = (void *)dst, .rank = 2, .sizes = sizes, .strides = strides}};
  if (!kernel || tileKernelLaunch(kernel, arguments, 2, grid, NULL)) {
    fprintf(stderr, "error: %s\n", tileGetLastError());
    return 1;
  }
  int status = verify(dst);
  tileKernelDestroy(kernel);
  return status;
}
