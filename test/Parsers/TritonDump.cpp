//===- TritonDump.cpp - Fuzzes the reader of Triton's dumps ---------------===//

#include "tile/Explain/TritonDump.h"

#include "Target.h"
#include "tile/Explain/Show.h"

using namespace tile;

void tile::fuzz(StringRef input) {
  auto types = accept(readDumpedTypes(input), input);
  if (!types)
    return;
  for (const DumpedType &type : *types) {
    require(type.layout || !type.refusal.empty(), "a layout or a reason");
    if (type.fault)
      checkRefusal(llvm::make_error<LayoutTextError>(type.fault, type.refusal),
                   input);
    if (!type.layout)
      continue;
    llvm::nulls() << llvm::json::Value(getLayoutJson(*type.layout, Dtype()))
                  << summarize(*type.layout, Dtype());
  }
}
