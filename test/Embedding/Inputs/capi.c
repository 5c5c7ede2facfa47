//===- capi.c - Uses the dialect through its C API ------------------------===//

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "tile-c/Dialect.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                      \
  if (!(condition))                                                            \
  fprintf(stderr, "line %d: expected %s\n", __LINE__, #condition), exit(1)

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void writeTo(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

static void testTypes(MlirContext context) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  int64_t box[] = {1, 8}, lanes[] = {4, 8}, warps[] = {4, 1}, order[] = {1, 0};
  MlirAttribute blocked =
      mlirTileBlockedAttrGetChecked(loc, 2, box, lanes, warps, order);
  EXPECT(mlirAttributeIsATileThreadLayout(blocked));
  EXPECT(!mlirAttributeIsATileSharedLayout(blocked));
  // CHECK: #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8],
  mlirAttributeDump(blocked);

  MlirAttribute swizzled = mlirTileLayoutAttrParse(
      loc, text("#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, "
                "order = [1, 0]}>"));
  EXPECT(mlirAttributeIsATileSharedLayout(swizzled));
  int64_t shape[] = {32, 64};
  MlirType half = mlirF16TypeGet(context);
  MlirType buffer = mlirTileSharedTypeGetChecked(loc, 2, shape, half, swizzled);
  EXPECT(mlirTypeIsATileShared(buffer) && !mlirTypeIsATileToken(buffer));
  EXPECT(mlirAttributeEqual(mlirTileSharedTypeGetLayout(buffer), swizzled));
  EXPECT(mlirShapedTypeGetDimSize(buffer, 1) == 64);
  EXPECT(mlirTypeIDEqual(mlirTypeGetTypeID(buffer),
                         mlirTileSharedTypeGetTypeID()));
  // CHECK: !tile.shared<32x64xf16, #tile.swizzled_shared<{vec = 8,
  mlirTypeDump(buffer);
  EXPECT(mlirAttributeIsNull(
      mlirTileSharedTypeGetLayout(mlirTileSharedTypeGetChecked(
          loc, 2, shape, half, mlirAttributeGetNull()))));

  MlirType token = mlirTileTokenTypeGet(context);
  EXPECT(mlirTypeIsATileToken(token));
  EXPECT(
      mlirTypeIDEqual(mlirTypeGetTypeID(token), mlirTileTokenTypeGetTypeID()));

  // CHECK: error: {{.*}}order
  EXPECT(mlirAttributeIsNull(
      mlirTileBlockedAttrGetChecked(loc, 2, box, lanes, warps, box)));
  // CHECK: error: {{.*}}blokced
  EXPECT(mlirAttributeIsNull(
      mlirTileLayoutAttrParse(loc, text("#tile.blokced<{}>"))));
  // CHECK: error: expected a shared layout on a buffer
  EXPECT(mlirTypeIsNull(
      mlirTileSharedTypeGetChecked(loc, 2, shape, half, blocked)));
}

static const char kKernel[] =
    "gpu.module @kernels {"
    "  gpu.func @copy(%a: memref<64xf32>, %b: memref<64xf32>) kernel {"
    "    %c0 = arith.constant 0 : index"
    "    %t = tile.load %a[%c0] : memref<64xf32> -> tensor<64xf32>"
    "    tile.store %t, %b[%c0] : tensor<64xf32> -> memref<64xf32>"
    "    gpu.return"
    "  }"
    "}";

static void testCompiling(MlirContext context) {
  MlirModule module = mlirModuleCreateParse(context, text(kKernel));
  EXPECT(!mlirModuleIsNull(module));
  // CHECK: error: expected one kernel called 'paste', found 0
  EXPECT(mlirLogicalResultIsFailure(mlirTileCompileToBundle(
      module, text("paste"), text(""), writeTo, stdout)));
  // CHECK: error: unknown target 'sm_10'
  EXPECT(mlirLogicalResultIsFailure(mlirTileCompileToBundle(
      module, text(""), text("sm_10"), writeTo, stdout)));

  mlirTileRegisterPasses();
  mlirTileRegisterPasses();
  MlirPassManager passes = mlirPassManagerCreate(context);
  MlirOpPassManager top = mlirPassManagerGetAsOpPassManager(passes);
  EXPECT(mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
      top, text("tile-check-kernels"), writeTo, stderr)));
  mlirTileBuildLowerToNVVMPipeline(top, text("sm_86"));
  EXPECT(mlirLogicalResultIsSuccess(
      mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module))));
  // CHECK: llvm.func @copy({{.*}}target = "sm_86"
  mlirOperationDump(mlirModuleGetOperation(module));

  EXPECT(mlirLogicalResultIsSuccess(mlirTileCompileToBundle(
      module, text("copy"), text(""), writeTo, stdout)));
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
}

/// Writes a bundle to standard output.
int main(void) {
  MlirContext context = mlirContextCreate();
  MlirDialectHandle handle = mlirGetDialectHandle__tile__();
  EXPECT(
      mlirStringRefEqual(mlirDialectHandleGetNamespace(handle), text("tile")));
  testTypes(context);
  mlirContextDestroy(context);

  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirTileRegisterDialects(registry);
  context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirDialectHandleLoadDialect(handle, context);
  testCompiling(context);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
