//===- AccessList.cpp - Fuzzes access lists, and the wavefront model ------===//

#include "Target.h"
#include "tile/Explain/Accesses.h"

using namespace tile;

void tile::fuzz(StringRef input) {
  Target target = llvm::cantFail(Target::get("sm_90a"));
  auto list = accept(readAccessList(input, target), input);
  if (!list)
    return;
  for (const ListedAccess &listed : *list)
    llvm::nulls() << llvm::json::Value(getAccessJson(listed));
  render(describeAccessList(*list));
}
