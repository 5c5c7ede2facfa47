//===- Workarounds.cpp - PTX that ptxas miscompiles -----------------------===//

#include "Workarounds.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;

/// The width of a register as LLVM names it, or 0 for any other operand.
static unsigned getRegisterBits(StringRef operand) {
  if (operand.starts_with("%rd"))
    return 64;
  if (operand.starts_with("%rs"))
    return 16;
  return operand.starts_with("%r") ? 32 : 0;
}

/// A store of the low bits of a register converts the number instead, if a
/// float instruction wrote that register. A `cvt` keeps the bits.
static std::optional<std::string> narrowStore(StringRef line) {
  auto [start, data] = line.split("], ");
  StringRef opcode = start.split('[').first.trim();
  if (opcode.starts_with("@"))
    opcode = opcode.split(' ').second;
  unsigned storedBits = 0;
  if (!opcode.starts_with("st.") ||
      opcode.rsplit('.').second.drop_front().getAsInteger(10, storedBits))
    return std::nullopt;

  std::string conversions;
  SmallVector<std::string> operands;
  for (StringRef operand : llvm::split(data.trim(" {};"), ", ")) {
    unsigned bits = getRegisterBits(operand);
    if (bits <= storedBits) {
      operands.push_back(operand.str());
      continue;
    }
    operands.push_back(formatv("low{0}", operands.size()));
    conversions += formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ",
                           storedBits, operands.back(), bits, operand);
  }
  if (conversions.empty())
    return std::nullopt;
  return ("\t{ " + conversions + start.ltrim() + "], {" +
          llvm::join(operands, ", ") + "}; }")
      .str();
}

/// The negation of a 16-bit zero may be folded to a positive one.
static std::optional<std::string> flipSign(StringRef line) {
  auto [opcode, operands] = line.trim().rtrim(';').split(' ');
  if (opcode == "neg.f16" || opcode == "neg.bf16")
    return formatv("\txor.b16 {0}, 0x8000;", operands);
  if (opcode == "neg.f16x2" || opcode == "neg.bf16x2")
    return formatv("\txor.b32 {0}, 0x80008000;", operands);
  return std::nullopt;
}

std::string tile::avoidPtxasFaults(StringRef ptx) {
  std::string result;
  for (StringRef line : llvm::split(ptx.rtrim(), '\n')) {
    std::optional<std::string> rewritten = narrowStore(line);
    if (!rewritten)
      rewritten = flipSign(line);
    result += rewritten ? StringRef(*rewritten) : line;
    result += '\n';
  }
  return result;
}
