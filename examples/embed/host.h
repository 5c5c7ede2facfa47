//===- host.h - The arrays of both launchers ----------------------*- C -*-===//

#ifndef DEMO_HOST_H
#define DEMO_HOST_H

#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRows = 1000, kColumns = 16, kBlocks = (kRows + 127) / 128 };

static int32_t input[kRows][kColumns], output[kRows][kColumns];

static void check(CUresult result) {
  const char *text = "unknown";
  if (result == CUDA_SUCCESS)
    return;
  cuGetErrorString(result, &text);
  fprintf(stderr, "error: CUDA: %s\n", text);
  exit(1);
}

/// Opens the first GPU, and puts random numbers in `src`.
static void setUp(CUdeviceptr *src, CUdeviceptr *dst) {
  CUdevice device;
  CUcontext context;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j)
      input[i][j] = rand() % 1000 - 250;
  check(cuMemAlloc(src, sizeof input));
  check(cuMemAlloc(dst, sizeof output));
  check(cuMemcpyHtoD(*src, input, sizeof input));
  check(cuMemcpyHtoD(*dst, output, sizeof output));
}

static int compare(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

/// Compares `dst` with the sorted and clamped input, and gives the exit status.
static int verify(CUdeviceptr dst) {
  check(cuMemcpyDtoH(output, dst, sizeof output));
  int wrong = 0;
  for (int i = 0; i < kRows; ++i) {
    qsort(input[i], kColumns, sizeof(int32_t), compare);
    for (int j = 0; j < kColumns; ++j)
      wrong += output[i][j] != (input[i][j] < 0 ? 0 : input[i][j]);
  }
  printf("%d of %d elements are wrong\n", wrong, kRows * kColumns);
  return wrong != 0;
}

#endif // DEMO_HOST_H
