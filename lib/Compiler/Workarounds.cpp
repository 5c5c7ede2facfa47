//===- Workarounds.cpp - Code that others miscompile ----------------------===//

#include "Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace tile;

static bool isProduct(const llvm::CallInst &call) {
  const llvm::Value *callee = call.getCalledOperand();
  if (const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(callee))
    return assembly->getAsmString().starts_with("wgmma.");
  return callee->getName().starts_with("llvm.nvvm.mma.");
}

void tile::markProductsConvergent(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
          call && isProduct(*call))
        call->setConvergent();
}

void tile::avoidBackendFaults(llvm::Module &module) {
  // A signed i1 would become a bf16 of 1 instead of -1.
  for (llvm::Function &function : module) {
    for (llvm::Instruction &cast :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!llvm::isa<llvm::SIToFPInst>(cast) ||
          !cast.getOperand(0)->getType()->isIntOrIntVectorTy(1))
        continue;
      cast.replaceAllUsesWith(llvm::SelectInst::Create(
          cast.getOperand(0), llvm::ConstantFP::get(cast.getType(), -1),
          llvm::ConstantFP::get(cast.getType(), 0), "", cast.getIterator()));
      cast.eraseFromParent();
    }
  }
}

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
    operands.push_back(formatv("%low{0}", operands.size()));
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

/// The distance of `line`, if that is a 64-bit `opcode` by a constant; else 0.
static unsigned getShift(StringRef line, StringRef opcode) {
  unsigned distance = 0;
  if (!line.ltrim().starts_with(opcode) ||
      line.rsplit(", ").second.rtrim(';').getAsInteger(10, distance))
    return 0;
  return distance < 64 ? distance : 0;
}

/// A signed shift to the right and one to the left by the rest of 64 bits are
/// taken for a rotation. `leftShifts` has a bit for each distance of the
/// latter.
static std::optional<std::string> extractField(StringRef line,
                                               uint64_t leftShifts) {
  unsigned distance = getShift(line, "shr.s64");
  if (!distance || !(leftShifts >> (64 - distance) & 1))
    return std::nullopt;
  return formatv("\tbfe.s64 {0}, {1};",
                 line.trim().rtrim(';').split(' ').second, 64 - distance);
}

/// A minimum and a maximum with zero, one after the other, are folded to zero
/// whatever their signs, though an unsigned maximum with zero changes nothing.
/// Any register may turn out to be zero, so `a + b - min(a, b)` stands in.
static std::optional<std::string> replaceMaximum(StringRef line) {
  auto [opcode, list] = line.trim().rtrim(';').split(' ');
  if (opcode != "max.u32" && opcode != "max.u64")
    return std::nullopt;
  SmallVector<StringRef, 3> operands(llvm::split(list.trim(), ", "));
  if (operands.size() != 3 ||
      (!operands[2].starts_with("%") && operands[2] != "0"))
    return std::nullopt;
  return formatv("\t{{ .reg .b{0} least; min.u{0} least, {2}, {3}; "
                 "sub.s{0} least, {2}, least; add.s{0} {1}, least, {3}; }",
                 opcode.take_back(2), operands[0], operands[1], operands[2]);
}

std::string tile::avoidPtxasFaults(StringRef ptx) {
  uint64_t leftShifts = 0;
  for (StringRef line : llvm::split(ptx, '\n'))
    leftShifts |= uint64_t(1) << getShift(line, "shl.b64");

  std::string result;
  for (StringRef line : llvm::split(ptx.rtrim(), '\n')) {
    std::optional<std::string> rewritten = narrowStore(line);
    if (!rewritten)
      rewritten = flipSign(line);
    if (!rewritten)
      rewritten = extractField(line, leftShifts);
    if (!rewritten)
      rewritten = replaceMaximum(line);
    result += rewritten ? StringRef(*rewritten) : line;
    result += '\n';
  }
  return result;
}
