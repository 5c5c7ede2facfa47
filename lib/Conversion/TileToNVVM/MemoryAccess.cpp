//===- MemoryAccess.cpp - Loads and stores of words -----------------------===//

#include "MemoryAccess.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;

void tile::nameBuffer(Operation *op, Attribute buffer) {
  if (buffer)
    op->setAttr(kBufferAttrName, buffer);
}

SmallVector<Value> tile::getMembers(Emitter &emitter, Value value) {
  auto type = dyn_cast<LLVM::LLVMStructType>(value.getType());
  if (!type)
    return {value};
  SmallVector<Value> members;
  for (int64_t index : llvm::seq<int64_t>(type.getBody().size()))
    members.push_back(emitter.create<LLVM::ExtractValueOp>(value, index));
  return members;
}

Type tile::getStructOf(Type member, unsigned count) {
  if (count == 1)
    return member;
  return LLVM::LLVMStructType::getLiteral(member.getContext(),
                                          SmallVector<Type>(count, member));
}

Int tile::toByteOffset(Emitter &emitter, Int position, unsigned elementBits) {
  if (elementBits >= 8)
    return position * (elementBits / 8);
  Value shift =
      emitter.constant(position.getType(), llvm::Log2_32(8 / elementBits));
  return emitter.wrap(emitter.fold<arith::ShRSIOp>(Value(position), shift));
}

Int tile::toBitOffset(Int position, unsigned elementBits) {
  return (position.resize(32) * elementBits) & 7;
}

namespace {
/// How PTX spells the data of an access.
struct Data {
  explicit Data(unsigned bits)
      : count(llvm::divideCeil(bits, 32)), bits(bits / count),
        registerBits(std::max(this->bits, 16u)),
        constraint(registerBits == 16 ? "h" : "r") {}

  /// As in ".v2.b32".
  std::string getSuffix() const {
    return count > 1 ? formatv(".v{0}.b32", count).str()
                     : formatv(".b{0}", bits).str();
  }

  /// As in "{$1, $2}".
  std::string getOperands(unsigned first) const {
    std::string list = "{";
    for (unsigned index : llvm::seq(count))
      list += formatv("{0}${1}", index ? ", " : "", first + index);
    return list + "}";
  }

  Type getLLVMType(Builder &builder) const {
    Type word = builder.getIntegerType(bits);
    return count > 1 ? VectorType::get(count, word) : word;
  }

  unsigned count, bits, registerBits;
  StringRef constraint;
};
} // namespace

static bool isShared(Emitter &emitter, const MemoryAccess &access) {
  return access.address.getType() == emitter.getPointerType(kSharedSpace);
}

static Value emitFieldLoad(Emitter &emitter, const MemoryAccess &access,
                           Value otherwise) {
  bool shared = isShared(emitter, access);
  auto load = emitter.emitPTX(
      PtxEffect::Ordered, otherwise.getType(),
      formatv("{{ .reg .b32 octet; @$4 ld.{0}.u8 octet, [$2]; "
              "@$4 bfe.u32 $0, octet, $3, {1}; }",
              shared ? "shared" : "global", access.bits),
      shared ? "=r,0,r,r,b" : "=r,0,l,r,b",
      {otherwise, access.address, access.bitOffset, access.predicate});
  nameBuffer(load, access.buffer);
  return load.getRes();
}

static void emitFieldStore(Emitter &emitter, const MemoryAccess &access,
                           Value bits) {
  bool shared = isShared(emitter, access);
  Int byte = emitter
                 .wrap(emitter.create<LLVM::PtrToIntOp>(
                     emitter.builder.getI64Type(), access.address))
                 .resize(32) &
             3;
  Value word = emitter.advance(access.address, emitter.i32(0) - byte);
  Int shift = byte * 8 + access.bitOffset;
  Int field = emitter.i32(lowBits(access.bits)) << shift;
  Int placed = emitter.wrap(bits) << shift;
  for (auto [name, operand] : {std::pair("and", placed | (field ^ -1)),
                               std::pair("or", placed & field)})
    nameBuffer(emitter.emitPTX(PtxEffect::WritesMemory, Type(),
                               formatv("@$2 red.{0}.{1}.b32 [$0], $1;",
                                       shared ? "shared" : "global", name),
                               shared ? "r,r,b" : "l,r,b",
                               {word, operand, access.predicate}),
               access.buffer);
}

static SmallVector<Value> emitPredicatedLoad(Emitter &emitter,
                                             const MemoryAccess &access,
                                             ValueRange otherwise) {
  Data data(access.bits);
  std::string outputs, ties;
  SmallVector<Value> operands;
  for (auto [index, word] : llvm::enumerate(otherwise)) {
    outputs += formatv("={0},", data.constraint);
    ties += formatv("{0},", index);
    operands.push_back(emitter.wrap(word).resize(data.registerBits));
  }
  operands.append({access.address, access.predicate});
  auto load = emitter.emitPTX(
      PtxEffect::Ordered, getStructOf(operands.front().getType(), data.count),
      formatv("@${0} ld.global{1} {2}, [${3}];", 2 * data.count + 1,
              data.getSuffix(), data.getOperands(0), 2 * data.count),
      outputs + ties + "l,b", operands);
  return getMembers(emitter, load.getRes());
}

SmallVector<Value> tile::emitLoad(Emitter &emitter, const MemoryAccess &access,
                                  ValueRange otherwise) {
  std::optional<uint64_t> predicate = access.predicate.getConstant();
  if (predicate == 0)
    return otherwise;
  if (access.bits < 8)
    return {emitFieldLoad(emitter, access,
                          otherwise.empty() ? Value(emitter.i32(0))
                                            : otherwise[0])};

  SmallVector<Value> words;
  if (predicate) {
    Data data(access.bits);
    auto load = emitter.create<LLVM::LoadOp>(data.getLLVMType(emitter.builder),
                                             access.address, access.bits / 8);
    nameBuffer(load, access.buffer);
    for (unsigned index : llvm::seq(data.count))
      words.push_back(data.count == 1 ? load.getRes()
                                      : emitter
                                            .create<LLVM::ExtractElementOp>(
                                                load, Value(emitter.i32(index)))
                                            .getRes());
  } else {
    words = emitPredicatedLoad(emitter, access, otherwise);
  }
  words.front() = emitter.wrap(words.front()).resize(32);
  return words;
}

static Operation *emitPredicatedStore(Emitter &emitter,
                                      const MemoryAccess &access,
                                      ValueRange words) {
  Data data(access.bits);
  bool shared = isShared(emitter, access);
  std::string constraints = shared ? "r," : "l,";
  SmallVector<Value> operands = {access.address};
  for (Value word : words) {
    constraints += formatv("{0},", data.constraint);
    operands.push_back(emitter.wrap(word).resize(data.registerBits));
  }
  operands.push_back(access.predicate);
  return emitter.emitPTX(PtxEffect::WritesMemory, Type(),
                         formatv("@${0} st.{1}{2} [$0], {3};", data.count + 1,
                                 shared ? "shared" : "global", data.getSuffix(),
                                 data.getOperands(1)),
                         constraints + "b", operands);
}

void tile::emitStore(Emitter &emitter, const MemoryAccess &access,
                     ValueRange words) {
  std::optional<uint64_t> predicate = access.predicate.getConstant();
  if (predicate == 0)
    return;
  if (access.bits < 8)
    return emitFieldStore(emitter, access, words.front());
  if (!predicate)
    return nameBuffer(emitPredicatedStore(emitter, access, words),
                      access.buffer);

  Data data(access.bits);
  Value value = emitter.wrap(words.front()).resize(data.bits);
  if (data.count > 1) {
    value = emitter.create<LLVM::PoisonOp>(data.getLLVMType(emitter.builder));
    for (auto [index, word] : llvm::enumerate(words))
      value = emitter.create<LLVM::InsertElementOp>(value, word,
                                                    Value(emitter.i32(index)));
  }
  nameBuffer(
      emitter.create<LLVM::StoreOp>(value, access.address, access.bits / 8),
      access.buffer);
}
