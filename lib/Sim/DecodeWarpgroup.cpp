//===- DecodeWarpgroup.cpp - Decodes wgmma and setmaxnreg -----------------===//

#include "Decoder.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

namespace {
struct InputType {
  StringRef name;
  Mma::Input input;
  unsigned bits;
  /// A and B must be of one family.
  StringRef family;
};

/// The text of a `wgmma.mma_async`. Operands are known by their numbers.
struct WgmmaText {
  Wgmma wgmma = {};
  SmallVector<unsigned> d, a, b;
  SmallVector<int, 5> immediates;
};
} // namespace

static constexpr InputType kInputTypes[] = {
    {"f16", Mma::Input::F16, 16, "f16"},
    {"bf16", Mma::Input::BF16, 16, "bf16"},
    {"tf32", Mma::Input::TF32, 32, "tf32"},
    {"e4m3", Mma::Input::E4M3, 8, "fp8"},
    {"e5m2", Mma::Input::E5M2, 8, "fp8"},
    {"s8", Mma::Input::Signed, 8, "integer"},
    {"u8", Mma::Input::Unsigned, 8, "integer"},
};

static const InputType *findInputType(StringRef name) {
  const InputType *type = llvm::find_if(
      kInputTypes, [&](const InputType &each) { return each.name == name; });
  return type == std::end(kInputTypes) ? nullptr : type;
}

static Error parseMnemonic(StringRef text, Wgmma &wgmma) {
  if (!text.consume_front("wgmma.mma_async.sync.aligned.m64n") ||
      text.consumeInteger(10, wgmma.n) || !text.consume_front("k") ||
      text.consumeInteger(10, wgmma.k) || !text.consume_front("."))
    return makeError("expected wgmma.mma_async.sync.aligned.m64nNkK");
  wgmma.saturates =
      text.consume_front("satfinite.") || text.consume_back(".satfinite");
  auto [sums, inputs] = text.split('.');
  const InputType *a = findInputType(inputs.split('.').first);
  const InputType *b = findInputType(inputs.split('.').second);
  if (!a || !b || a->family != b->family)
    return makeError(
        "the inputs are {0}; expected f16, bf16 or tf32 twice, two "
        "of e4m3 and e5m2, or two of s8 and u8",
        inputs);
  wgmma.a = a->input;
  wgmma.b = b->input;
  wgmma.inputBits = a->bits;

  bool isInteger = wgmma.isInteger();
  if (sums != (isInteger ? "s32" : "f32") || (wgmma.saturates && !isInteger))
    return makeError("expected sums of f32, or for integers s32, which alone "
                     "can saturate");
  if (wgmma.k != 256 / a->bits)
    return makeError("K is {0}; expected {1} for {2}", wgmma.k, 256 / a->bits,
                     a->name);
  unsigned step = isInteger && wgmma.n > 32 ? 16 : 8;
  if (wgmma.n == 0 || wgmma.n > 256 || wgmma.n % step != 0)
    return makeError("N is {0}; expected a multiple of {1} up to 256", wgmma.n,
                     step);
  return Error::success();
}

/// Parses `{$0, ...}, $8 or {$8, ...}, $9, 1, ...;`.
static bool parseOperands(StringRef text, WgmmaText &parsed) {
  auto consume = [&](StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  };
  auto consumeRegisters = [&](SmallVectorImpl<unsigned> &numbers) {
    bool isList = consume("{");
    do {
      if (!consume("$") || text.consumeInteger(10, numbers.emplace_back()))
        return false;
    } while (isList && consume(","));
    return (!isList || consume("}")) && consume(",");
  };
  if (!consumeRegisters(parsed.d) || !consumeRegisters(parsed.a) ||
      !consumeRegisters(parsed.b))
    return false;
  do {
    text = text.ltrim();
    if (text.consumeInteger(10, parsed.immediates.emplace_back()))
      return false;
  } while (consume(","));
  return consume(";") && text.trim().empty() && parsed.b.size() == 1 &&
         (parsed.a.size() == 1 || parsed.a.size() == 4);
}

/// They are scale-d; for floats the signs of A and B; and for those of 16 bits
/// whether to transpose A, unless it is in registers, and B.
static Error applyImmediates(ArrayRef<int> immediates, Wgmma &wgmma) {
  unsigned numSigns = wgmma.isInteger() ? 0 : 2;
  unsigned numFlags = wgmma.inputBits == 16 ? 2 - wgmma.hasRegisterA : 0;
  if (immediates.size() != 1 + numSigns + numFlags)
    return makeError("it has {0} immediates; expected {1}", immediates.size(),
                     1 + numSigns + numFlags);
  for (auto [index, value] : llvm::enumerate(immediates)) {
    int other = index >= 1 && index <= numSigns ? -1 : 0;
    if (value != 1 && value != other)
      return makeError("immediate {0} is {1}; expected {2} or 1", index, value,
                       other);
  }
  wgmma.readsC = immediates.front();
  wgmma.negates = numSigns != 0 && immediates[1] != immediates[2];
  wgmma.transposesA = numFlags == 2 && immediates[3];
  wgmma.transposesB = numFlags != 0 && immediates.back();
  return Error::success();
}

static Expected<WgmmaText> parseWgmma(StringRef text) {
  WgmmaText parsed;
  StringRef mnemonic =
      text.take_until([](char c) { return llvm::isSpace(c) || c == '{'; });
  if (Error error = parseMnemonic(mnemonic, parsed.wgmma))
    return std::move(error);
  if (!parseOperands(text.drop_front(mnemonic.size()), parsed))
    return makeError("expected the registers of D, a descriptor or four "
                     "registers of A, a descriptor of B, and immediates");
  if (parsed.d.size() != parsed.wgmma.n / 2)
    return makeError("D has {0} registers; expected {1}", parsed.d.size(),
                     parsed.wgmma.n / 2);
  parsed.wgmma.hasRegisterA = parsed.a.size() > 1;
  if (Error error = applyImmediates(parsed.immediates, parsed.wgmma))
    return std::move(error);
  return parsed;
}

LogicalResult Decoder::decodeWgmma(LLVM::InlineAsmOp assembly) {
  Expected<WgmmaText> text = parseWgmma(assembly.getAsmString().trim());
  if (!text)
    return refuse(toString(text.takeError()));
  FailureOr<Slots> slots = getAssemblyOperands(assembly);
  if (failed(slots))
    return failure();
  unsigned numOutputs = slots->size() - getSlots(op->getOperands()).size();
  auto inputs = llvm::to_vector(llvm::concat<unsigned>(text->a, text->b));
  if (!llvm::equal(text->d, llvm::seq(numOutputs)) ||
      *llvm::min_element(inputs) < numOutputs ||
      *llvm::max_element(inputs) >= slots->size())
    return refuseOperands();

  if (text->wgmma.readsC) {
    SmallVector<StringRef> constraints;
    assembly.getConstraints().split(constraints, ',');
    for (unsigned number : text->d)
      if (!llvm::is_contained(constraints, std::to_string(number)))
        return refuse(
            formatv("it adds to D, but no input is tied to ${0}", number));
    inputs.append(text->d);
  }
  Instruction &instruction = emit(
      Opcode::Wgmma, "wgmma", llvm::map_to_vector(inputs, [&](unsigned number) {
        return (*slots)[number];
      }));
  instruction.immediate = program.wgmmas.size();
  defineResults(instruction);
  program.wgmmas.push_back(text->wgmma);
  return success();
}

LogicalResult Decoder::decodeResize(NVVM::SetMaxRegisterOp resize) {
  constexpr uint64_t kRegisterStep = 8;
  auto limit = op->getParentOp()->getAttrOfType<IntegerAttr>(
      NVVM::NVVMDialect::getMaxnregAttrName());
  if (!limit)
    return refuse(
        "the kernel needs nvvm.maxnreg, which says how many registers "
        "a thread starts with");
  uint64_t count = limit.getValue().getLimitedValue(kRegistersPerBlock);
  if (count % kRegisterStep != 0 || count * numThreads > kRegistersPerBlock)
    return refuse(
        formatv("nvvm.maxnreg is {0}; expected a multiple of {1} that "
                "gives {2} threads at most {3} registers",
                count, kRegisterStep, numThreads, kRegistersPerBlock));
  program.initialRegisters = count;
  bool grows = resize.getAction() == NVVM::SetMaxRegisterAction::increase;
  emit(grows ? Opcode::GrowRegisters : Opcode::CutRegisters, "setmaxnreg")
      .immediate = resize.getRegCount();
  return success();
}

Decoder::Outcome Decoder::decodeWarpgroupOp() {
  if (isa<NVVM::WgmmaFenceAlignedOp>(op))
    emit(Opcode::WgmmaFence, "wgmma.fence");
  else if (isa<NVVM::WgmmaGroupSyncAlignedOp>(op))
    emit(Opcode::WgmmaCommit, "wgmma.commit_group");
  else if (auto wait = dyn_cast<NVVM::WgmmaWaitGroupSyncOp>(op))
    emit(Opcode::WgmmaWait, "wgmma.wait_group").immediate = wait.getGroup();
  else if (auto resize = dyn_cast<NVVM::SetMaxRegisterOp>(op))
    return decodeResize(resize);
  else
    return std::nullopt;
  return success();
}
