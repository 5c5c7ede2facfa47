//===- Program.h - A kernel decoded for execution ---------------*- C++ -*-===//
//
// Decoding flattens vectors and structs into scalars, each in a *slot* of 32
// lanes, so ops that only regroup values leave no instruction behind. Constants
// and the launch's arguments lie in slots that all warps share.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_PROGRAM_H
#define TILE_LIB_SIM_PROGRAM_H

#include "Reduction.h"
#include "mlir/IR/Operation.h"

namespace mlir::LLVM {
class LLVMFuncOp;
} // namespace mlir::LLVM

namespace tile {
struct Manifest;
} // namespace tile

namespace tile::sim {

class GlobalMemory;

/// An index into a warp's registers or, with `kConstantSlot`, the constants.
using Slot = uint32_t;
constexpr Slot kConstantSlot = Slot(1) << 31;
constexpr Slot kZeroSlot = kConstantSlot, kTrueSlot = kConstantSlot | 1;

/// An index into the instructions.
using ProgramCounter = uint32_t;
constexpr unsigned kProgramCounterBits = 22;

/// Where the block's dynamic shared memory starts, as on an H100.
constexpr uint32_t kSharedBase = 1024;

/// As there, every shared address has above these bits the rank in the cluster
/// of the block that holds it, be it the thread's own block.
constexpr unsigned kSharedWindowBits = 24;

inline unsigned getSharedRank(uint32_t address) {
  return address >> kSharedWindowBits;
}

/// The same place in the block of another rank.
inline uint32_t mapShared(uint32_t address, unsigned rank) {
  return address % (1u << kSharedWindowBits) | rank << kSharedWindowBits;
}

/// Mixes the number of a 128-byte line into that of the 16-byte chunk within
/// it, as TMA and wgmma do. It acts on the absolute address.
inline uint32_t swizzle(uint32_t address, unsigned spanBytes) {
  return spanBytes == 0 ? address
                        : address ^ (address >> 3 & (spanBytes - 1) & ~15u);
}

enum class Space : uint8_t { Shared, Global };

/// The comments give the operands, and then the fields of `Instruction` used.
enum class Opcode : uint8_t {
  Compute,        // a, b, c; function, source, result
  Move,           // value
  ThreadId,       //
  BlockId,        // immediate: the dimension
  BlockRank,      //
  Jump,           // target
  Branch,         // condition; target if it is false, else the next instruction
  Return,         //
  Trap,           //
  Print,          // values; immediate: an index into `Program::formats`
  Load,           // address, the results of lanes that are off; bytes, space
  Store,          // address, values; bytes, space
  LoadField,      // address, bit, the result if off; space, immediate: width
  StoreField,     // address, word; space, immediate: 1 for OR, 0 for AND
  Atomic,         // address, value; bytes, reduction
  LoadMatrix,     // address; isTransposed
  StoreMatrix,    // address, values; isTransposed
  CopyAsync,      // shared address, global address, source bytes; bytes, copy
  CommitCopies,   //
  WaitCopies,     // immediate: the groups that may stay in flight
  Shuffle,        // members, value, offset, clamp; immediate: NVVM::ShflKind
  Elect,          // members
  Mma,            // A, B and C; immediate: an index into `Program::mmas`
  Wgmma,          // A, B, then C if it is read; immediate: into `wgmmas`
  WgmmaFence,     //
  WgmmaCommit,    //
  WgmmaWait,      // immediate: the groups that may stay in flight
  GrowRegisters,  // immediate: the registers of a thread
  CutRegisters,   // the same
  MapShared,      // address, rank
  ClusterArrive,  // immediate: whether it is relaxed
  ClusterWait,    //
  InitFence,      //
  SyncWarp,       // members
  BarrierSync,    // id, threads
  BarrierArrive,  // id, threads
  ProxyFence,     // space
  MBarrierInit,   // address, arrivals
  MBarrierInval,  // address
  MBarrierArrive, // address, arrivals, expected bytes
  MBarrierCredit, // address, bytes that count as copied
  MBarrierWait,   // address, parity
  TensorLoad,     // map, shared address, mbarrier, ranks, coordinates
  TensorStore,    // map, shared address, coordinates; the op of reduction
  BulkLoad,       // global address, shared address, mbarrier, ranks, bytes
  BulkStore,      // global address, shared address, bytes
  CommitStores,   //
  WaitStoreReads, // immediate: the groups that may stay in flight
  WaitStores,     // the same
};

/// What `tile.buffers` says of one allocation in shared memory.
struct Buffer {
  mlir::Location location;
  int64_t offset, bytes, elementBits;
  ArrayRef<int64_t> shape, piece, pieceStrides, padding;

  /// Names the element that holds a bit of the byte at `byteOffset`.
  std::string describe(int64_t byteOffset, unsigned bit = 0) const;
};

struct Instruction {
  Opcode opcode;
  /// Lanes in which it is zero do not take part.
  Slot predicate = kTrueSlot;
  SmallVector<Slot, 2> results;
  SmallVector<Slot, 4> operands;

  LaneFunction function = nullptr;
  ScalarType source, result;
  /// What a lane moves, cut equally among its values.
  uint8_t bytes = 0;
  Space space = Space::Shared;
  SharedInstruction copy = SharedInstruction::CpAsyncCa;
  bool isTransposed = false;
  std::optional<Reduction> reduction;
  /// Whether it may reach the shared memory of other blocks.
  bool isRemote = false;
  uint32_t immediate = 0;
  ProgramCounter target = 0;
  /// The buffer that a shared access says it touches.
  const Buffer *buffer = nullptr;

  /// The name in the statistics; empty for what a GPU would not execute.
  StringRef family;
  mlir::Operation *op = nullptr;
};

/// An `mma.sync` of shape m16n8, whose A and B come packed in 32-bit words.
struct Mma {
  enum class Input : uint8_t { F16, BF16, TF32, E4M3, E5M2, Signed, Unsigned };

  Input a, b;
  unsigned inputBits, k;
  bool saturates;

  bool isInteger() const { return a == Input::Signed || a == Input::Unsigned; }
};

/// The value of an input of `width` bits.
double decodeInput(uint64_t bits, Mma::Input input, unsigned width);

/// A `wgmma.mma_async` of shape m64, with sums of 32 bits.
struct Wgmma : Mma {
  unsigned n = 0;
  /// Whether A is four registers. Otherwise it is a descriptor, as B is.
  bool hasRegisterA = false;
  bool readsC = false, negates = false;
  bool transposesA = false, transposesB = false;

  unsigned getNumOperandsOfA() const { return hasRegisterA ? 4 : 1; }
};

/// A piece of a `printf` format: text, and then at most one conversion, which
/// takes a `long long` or a `double`.
struct FormatPiece {
  std::string text, conversion;
  ScalarType type;
};
using Format = std::vector<FormatPiece>;

struct Program {
  /// Blocks are in reverse post-order, so that running the lanes with the
  /// lowest program counter first makes diverged lanes meet again.
  std::vector<Instruction> instructions;
  std::vector<Register> constants;
  unsigned numRegisters = 0;

  /// Whether atomics make the results depend on the order of the blocks.
  bool dependsOnBlockOrder = false;

  /// The registers that a thread starts with, if it may change their number.
  unsigned initialRegisters = 0;

  std::vector<Buffer> buffers;
  std::vector<Mma> mmas;
  std::vector<Wgmma> wgmmas;
  std::vector<Format> formats;
};

/// Decodes `kernel` for one launch. `parameters` are the values of the
/// function's arguments; its constant arrays are added to `memory`.
llvm::LogicalResult decode(mlir::LLVM::LLVMFuncOp kernel,
                           ArrayRef<uint64_t> parameters,
                           const Manifest &manifest, ArrayRef<int64_t> grid,
                           GlobalMemory &memory, Program &program);

/// Reads the kernel's `tile.buffers`, if it has that attribute.
llvm::LogicalResult decodeBuffers(mlir::Operation *kernel,
                                  std::vector<Buffer> &buffers);

/// Renumbers the slots so that values which are never live together share one.
void shareSlots(Program &program);

/// Splits a `printf` format, which must suit the types of `arguments`.
Expected<Format> parseFormat(StringRef text, mlir::TypeRange arguments);

/// Appends `format` with the bits of one thread's `arguments` to `output`.
void printFormat(const Format &format, ArrayRef<uint64_t> arguments,
                 std::string &output);

/// The type of an integer, float or pointer of at most 64 bits.
ScalarType getScalarType(mlir::Type type);

/// A list as in "[3, 8]".
std::string formatList(ArrayRef<int64_t> values);

} // namespace tile::sim

#endif // TILE_LIB_SIM_PROGRAM_H
