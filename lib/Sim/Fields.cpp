//===- Fields.cpp - Accesses of part of a byte ----------------------------===//
//
// Neighbours in a byte may belong to different threads and blocks, so these
// accesses are checked for the bits that they depend on or change. A load that
// keeps one field reads only that. An atomic AND writes the bits that it
// clears, and an OR those that it sets; the rest of their word may even lie
// outside the array.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"
#include "Decoder.h"

#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

Decoder::Outcome Decoder::decodeField(LLVM::InlineAsmOp assembly) {
  static const llvm::Regex kLoad(
      R"(^\{ \.reg \.b32 octet; @\$4 ld\.(global|shared)\.u8 octet, \[\$2\]; )"
      R"(@\$4 bfe\.u32 \$0, octet, \$3, ([24]); \}$)");
  static const llvm::Regex kStore(
      R"(^@\$2 red\.(global|shared)\.(and|or)\.b32 \[\$0\], \$1;$)");
  SmallVector<StringRef, 3> groups;
  bool isLoad = kLoad.match(assembly.getAsmString(), &groups);
  if (!isLoad && !kStore.match(assembly.getAsmString(), &groups))
    return std::nullopt;

  Slots slots = getSlots(op->getOperands());
  if (slots.size() != (isLoad ? 4 : 3) || op->getNumResults() != isLoad ||
      (isLoad && (!op->getResult(0).getType().isInteger(32) ||
                  !assembly.getConstraints().starts_with("=r,0,"))))
    return refuseOperands();

  bool isShared = groups[1] == "shared";
  Instruction &access =
      isLoad ? emit(Opcode::LoadField, isShared ? "ld.shared" : "ld.global",
                    {slots[1], slots[2], slots[0]})
             : emit(Opcode::StoreField, isShared ? "red.shared" : "red.global",
                    {slots[0], slots[1]});
  access.predicate = slots.back();
  access.space = isShared ? Space::Shared : Space::Global;
  access.bytes = isLoad ? 1 : kBankBytes;
  access.immediate = isLoad ? groups[2].front() - '0' : groups[2] == "or";
  defineResults(access);
  return success();
}

/// The byte at `address`, once the bits of `mask` have passed every check.
/// Other host threads may be changing the rest.
static std::optional<std::atomic_ref<uint8_t>>
accessBits(CheckedMemory &memory, const Instruction &instruction, Access access,
           uint64_t address, uint8_t mask) {
  Request request{.access = access,
                  .address = address,
                  .bytes = 1,
                  .alignment = 1,
                  .isWrite = instruction.opcode == Opcode::StoreField,
                  .mask = mask};
  std::byte *data = instruction.space == Space::Shared
                        ? memory.accessShared(request, instruction.buffer)
                        : memory.accessGlobal(request);
  if (!data)
    return std::nullopt;
  return std::atomic_ref(*reinterpret_cast<uint8_t *>(data));
}

BlockRunner::Step BlockRunner::loadField(const Instruction &instruction) {
  Register result = read(instruction, 2);
  LaneMask active = select(instruction.predicate);
  Time time = active ? addEvent() : 0;
  for (unsigned lane : Lanes{active}) {
    uint64_t first = read(instruction, 1)[lane];
    if (first + instruction.immediate > 8)
      return fail("thread {0} keeps {1} bits from bit {2} of a byte",
                  getThread(lane), instruction.immediate, first);
    auto mask = uint8_t(lowBits(instruction.immediate) << first);
    auto byte = accessBits(memory, instruction, {time, lane},
                           read(instruction, 0)[lane], mask);
    if (!byte)
      return Step::Failed;
    result[lane] = (byte->load(std::memory_order_relaxed) & mask) >> first;
  }
  if (instruction.space == Space::Shared)
    countShared(SharedInstruction::Load, instruction, active);
  else
    counts[pc].globalBytesRead += llvm::popcount(active);
  write(instruction.results.front(), result);
  return Step::Done;
}

BlockRunner::Step BlockRunner::storeField(const Instruction &instruction) {
  bool sets = instruction.immediate;
  LaneMask active = select(instruction.predicate);
  Time time = active ? addEvent() : 0;
  for (unsigned lane : Lanes{active}) {
    uint64_t address = read(instruction, 0)[lane];
    if (address % instruction.bytes != 0)
      return fail("misaligned access: thread {0} gives an atomic an address "
                  "that is {1} past a multiple of 4 bytes",
                  getThread(lane), address % instruction.bytes);
    uint64_t operand = read(instruction, 1)[lane];
    for (unsigned index = 0; index < instruction.bytes; ++index) {
      auto mask = uint8_t((sets ? operand : ~operand) >> 8 * index);
      if (mask == 0)
        continue;
      auto byte =
          accessBits(memory, instruction, {time, lane}, address + index, mask);
      if (!byte)
        return Step::Failed;
      if (sets)
        byte->fetch_or(mask, std::memory_order_relaxed);
      else
        byte->fetch_and(~mask, std::memory_order_relaxed);
    }
  }
  if (instruction.space == Space::Shared)
    countShared(SharedInstruction::Store, instruction, active);
  else
    counts[pc].globalBytesWritten += llvm::popcount(active) * instruction.bytes;
  return Step::Done;
}
