//===- Decoder.h - From llvm and nvvm ops to instructions -------*- C++ -*-===//

#ifndef TILE_LIB_SIM_DECODER_H
#define TILE_LIB_SIM_DECODER_H

#include "Program.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

#include <unordered_map>

namespace tile::sim {

namespace LLVM = mlir::LLVM;
namespace NVVM = mlir::NVVM;
using llvm::failure;
using llvm::FailureOr;
using llvm::LogicalResult;
using llvm::success;

/// The scalars of a value, in the order of memory. An i128 is two.
using Slots = SmallVector<Slot, 4>;

/// How many scalars a value of `type` has, or nothing if it is unsupported.
std::optional<unsigned> countScalars(mlir::Type type);

/// Whether `pointer` may point into the shared memory of another block.
bool isRemote(mlir::Value pointer);

class Decoder {
public:
  Decoder(Program &program, GlobalMemory &memory, const Manifest &manifest,
          ArrayRef<int64_t> grid);

  LogicalResult decodeKernel(LLVM::LLVMFuncOp kernel,
                             ArrayRef<uint64_t> parameters);

private:
  /// What a group of ops makes of one: nothing if it is not of the group.
  using Outcome = std::optional<LogicalResult>;

  // Decoder.cpp
  LogicalResult decodeOp(mlir::Operation *next);
  Outcome decodeControl();
  void emitEdge(mlir::Block *successor, mlir::ValueRange operands);
  void emitEdgeIf(Slot condition, mlir::Block *successor,
                  mlir::ValueRange operands);
  LogicalResult decodePrint();

  // DecodeValues.cpp
  Outcome decodeRegrouping();
  Outcome decodeArithmetic();
  LogicalResult decodeConstant(LLVM::ConstantOp constant);
  LogicalResult decodeWideArithmetic();
  LogicalResult decodeAddress(LLVM::GEPOp address);
  Slots computeElementwise(LaneFunction function, mlir::Type resultType);

  // DecodeFp8.cpp
  Outcome decodeFp8();

  // DecodeMemory.cpp
  Outcome decodeMemory();
  LogicalResult decodeGlobal(LLVM::AddressOfOp address);
  LogicalResult decodeAccess(mlir::Value pointer, mlir::Value value,
                             std::optional<uint64_t> alignment);
  LogicalResult decodeAtomic(LLVM::AtomicRMWOp atomic);
  LogicalResult decodeAssembly(LLVM::InlineAsmOp assembly);
  Outcome decodePredicatedCopy(LLVM::InlineAsmOp assembly);
  Instruction &emitAccess(Opcode opcode, Space space, unsigned bytes,
                          ArrayRef<Slot> operands);
  FailureOr<Slots> getAssemblyOperands(LLVM::InlineAsmOp assembly);

  // DecodeWarpgroup.cpp
  Outcome decodeWarpgroupOp();
  LogicalResult decodeWgmma(LLVM::InlineAsmOp assembly);
  LogicalResult decodeResize(NVVM::SetMaxRegisterOp resize);

  // DecodeCluster.cpp
  Outcome decodeClusterOp();
  Outcome decodeClusterRegister(StringRef name);
  Slot getSharedBase();

  // Fields.cpp
  Outcome decodeField(LLVM::InlineAsmOp assembly);

  // DecodeNVVM.cpp
  Slot readRegister(Opcode opcode, unsigned dim = 0);
  Outcome decodeSpecialRegister();
  Outcome decodeWarpOp();
  Outcome decodeSynchronization();
  Outcome decodeCopy();
  LogicalResult decodeMma(NVVM::MmaOp mma);

  /// Appends an instruction of the current op, valid until the next.
  Instruction &emit(Opcode opcode, StringRef family,
                    ArrayRef<Slot> operands = {});

  /// Gives the op's results new slots, which `instruction` writes.
  void defineResults(Instruction &instruction);

  /// Says that the op's only result lies in `slots`.
  LogicalResult define(Slots slots);

  Slot compute(LaneFunction function, ScalarType source, ScalarType result,
               ArrayRef<Slot> operands);

  /// The same for the integer function called `name`, at one width.
  Slot compute(StringRef name, unsigned width, ArrayRef<Slot> operands);

  /// The bits of `slots`, cut into scalars of another width.
  Slots repack(ArrayRef<Slot> slots, unsigned fromWidth, unsigned toWidth);

  Slot createSlot() { return program.numRegisters++; }
  Slots createSlots(unsigned count);
  Slot getConstant(uint64_t bits);
  std::optional<uint64_t> getConstantValue(Slot slot) const;
  Slots getSlots(mlir::ValueRange range) const;
  Slot getSlot(mlir::Value value) const { return values.at(value).front(); }

  /// The slot of an optional operand, or of the constant `otherwise`.
  Slot getSlotOr(mlir::Value value, uint64_t otherwise);

  /// Reports that the current op cannot be simulated.
  LogicalResult refuse(const Twine &reason);
  LogicalResult refuseOperands() {
    return refuse("its operands' numbers do not match its constraints");
  }

  Program &program;
  GlobalMemory &memory;
  unsigned numThreads;
  ArrayRef<unsigned> cluster;
  ArrayRef<int64_t> grid;

  mlir::Operation *op = nullptr;
  const Buffer *buffer = nullptr;
  llvm::DenseMap<mlir::Value, Slots> values;
  std::unordered_map<uint64_t, Slot> constantSlots;
  llvm::DenseMap<mlir::Operation *, uint64_t> globalAddresses;
  SmallVector<std::pair<ProgramCounter, mlir::Block *>> jumps;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_DECODER_H
