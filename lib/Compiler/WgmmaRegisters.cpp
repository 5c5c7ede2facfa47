//===- WgmmaRegisters.cpp - Keeps wgmma's operand A intact ----------------===//
//
// Two kinds of register go wrong as operand A:
//
// - One that a loop carries. LLVM and ptxas do not know that the wgmma reads it
//   until the wait, and write the next trip's value into it before that.
// - One that is set before a loop. ptxas 13.0 may take it for dead after the
//   wgmma, and reuse it within the loop.
//
// A move would be removed, so the copy is an XOR with a zero that neither
// knows.
//
//===----------------------------------------------------------------------===//

#include "Workarounds.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// The four operands of `call` that are A, if it is a wgmma that has them.
static MutableArrayRef<Use> getRegistersOfA(CallInst &call) {
  auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (!assembly || !assembly->getAsmString().starts_with("wgmma.mma_async") ||
      !assembly->getConstraintString().ends_with("r,l"))
    return {};
  return {call.arg_end() - 5, 4};
}

static bool isFence(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->getName().starts_with("llvm.nvvm.wgmma.fence");
}

static bool needsCopy(Value *word, const Loop *loop) {
  while (
      isa<BitCastInst, FreezeInst, ExtractElementInst, ExtractValueInst>(word))
    word = cast<Instruction>(word)->getOperand(0);
  auto *definition = dyn_cast<Instruction>(word);
  return isa<PHINode>(word) ||
         (loop && (!definition || !loop->contains(definition)));
}

static void copyRegisters(BasicBlock &block, function_ref<Loop *()> getLoop) {
  CallInst *fence = nullptr;
  DenseMap<Value *, Value *> copies;
  for (Instruction &instruction : block) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    if (isFence(*call)) {
      fence = call;
      copies.clear();
    }
    for (Use &word : getRegistersOfA(*call)) {
      if (!needsCopy(word, getLoop()))
        continue;
      Value *&copy = copies[word];
      if (!copy) {
        auto *definition = dyn_cast<Instruction>(word);
        bool isReady =
            fence && (!definition || definition->getParent() != &block ||
                      definition->comesBefore(fence));
        auto *type = FunctionType::get(word->getType(), word->getType(),
                                       /*isVarArg=*/false);
        copy = CallInst::Create(
            InlineAsm::get(
                type,
                ("{ " + tile::kOpaqueZero + " xor.b32 $0, $1, zero; }").str(),
                "=r,r", /*hasSideEffects=*/true),
            word.get(), "", (isReady ? fence : call)->getIterator());
      }
      word = copy;
    }
  }
}

void tile::copyWgmmaRegisters(Module &module) {
  for (Function &function : module) {
    std::optional<LoopInfo> loops;
    for (BasicBlock &block : function)
      copyRegisters(block, [&] {
        if (!loops)
          loops.emplace(DominatorTree(function));
        return loops->getLoopFor(&block);
      });
  }
}
