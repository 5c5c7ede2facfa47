//===- runtime.c - Uses the runtime alone ---------------------------------===//

#include "tile-c/Runtime.h"

#include <string.h>

int main(void) {
  return tileKernelLoad("text", 4) ||
         !strstr(tileGetLastError(), "not a kernel bundle");
}
