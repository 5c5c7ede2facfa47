//===- WgmmaOrder.cpp - Keeps ptxas from moving work past wgmma -----------===//
//
// ptxas schedules a wgmma and its wait as if they were short, and so undoes the
// overlap that tile-overlap-dots arranges. PTX has no scheduling barrier, but
// ptxas moves nothing across a `pmevent`, which with an empty mask does
// nothing.
//
//===----------------------------------------------------------------------===//

#include "Workarounds.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

/// Whether the first wgmma in `lines` has operand A in registers.
static bool readsRegisters(ArrayRef<StringRef> lines) {
  const StringRef *next = llvm::find_if(
      lines, [](StringRef line) { return line.contains("wgmma.mma_async"); });
  return next != lines.end() && next->contains("}, {");
}

std::string tile::keepWgmmaOrder(StringRef ptx) {
  SmallVector<StringRef> lines(llvm::split(ptx.rtrim(), '\n'));
  std::string result;
  bool followsWait = false, followsRounding = false;
  for (auto [index, line] : llvm::enumerate(lines)) {
    StringRef instruction = line.ltrim();
    bool isWait = instruction.starts_with("wgmma.wait_group");
    // The work between two waits is meant to hide the later product, but ptxas
    // would wait first. Roundings that a product does not read free registers
    // for its result, but ptxas would do them afterwards, and spill.
    if (isWait ? followsWait
               : followsRounding && instruction.starts_with("wgmma.fence") &&
                     !readsRegisters(ArrayRef(lines).drop_front(index)))
      result += "\tpmevent.mask 0;\n";
    result += line;
    result += '\n';

    if (instruction.starts_with("wgmma."))
      followsWait = isWait;
    if (instruction.starts_with("wgmma.") || instruction.starts_with("$L"))
      followsRounding = false;
    followsRounding |= instruction.starts_with("cvt.rn");
  }
  return result;
}
