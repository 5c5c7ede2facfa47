//===- Atomics.cpp - Atomic updates of global memory ----------------------===//

#include "Atomics.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tile;

void tile::emitAtomic(Emitter &emitter, StringRef reduction, Value address,
                      Value element) {
  using Op = LLVM::AtomicBinOp;
  bool isFloat = element.getType().isFloat();
  Op op = llvm::StringSwitch<Op>(reduction)
              .Case("add", isFloat ? Op::fadd : Op::add)
              .Case("min", isFloat ? Op::fmin : Op::min)
              .Case("max", isFloat ? Op::fmax : Op::max)
              .Case("umin", Op::umin)
              .Case("umax", Op::umax)
              .Case("and", Op::_and)
              .Case("or", Op::_or)
              .Default(Op::_xor);
  emitter.create<LLVM::AtomicRMWOp>(
      op, address, isFloat ? element : Value(emitter.toBits(element)),
      LLVM::AtomicOrdering::monotonic, /*syncscope=*/"device");
}
