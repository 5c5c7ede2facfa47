//===- Target.cpp - GPUs as data ------------------------------------------===//

#include "tile/Hardware/Target.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

static constexpr Target kTargets[] = {
    {"sm_80", 80, 166912, 167936, 2048, 32},
    {"sm_86", 86, 101376, 102400, 1536, 16},
    {"sm_89", 89, 101376, 102400, 1536, 24},
    {"sm_90a", 90, 232448, 233472, 2048, 32},
};

ArrayRef<Target> Target::getAll() { return kTargets; }

Expected<Target> Target::get(StringRef name) {
  SmallVector<StringRef> names;
  for (const Target &target : kTargets) {
    if (target.name == name)
      return target;
    names.push_back(target.name);
  }
  return makeError("unknown target '{0}'; use one of {1}", name,
                   llvm::join(names, ", "));
}
