//===- Program.cpp - Compiling and simulating for Python ------------------===//

#include "Program.h"

#include "../Compile/Report.h"
#include "Calls.h"
#include "Values.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Execution/Execution.h"
#include "llvm/Support/ScopedPrinter.h"

#include <mutex>

using namespace mlir;
using namespace tile;
using namespace tile::python;
namespace json = llvm::json;

using Answer = FailureOr<std::string>;
using Scratch = std::unique_ptr<uint8_t[]>;

namespace {
struct ProgramOptions {
  std::string filename, kernel, target, promises, signs;
  std::map<std::string, std::string> files;
};

bool fromJSON(const json::Value &value, ProgramOptions &options,
              json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("filename", options.filename) &&
         fields.map("kernel", options.kernel) &&
         fields.map("target", options.target) &&
         fields.map("promises", options.promises) &&
         fields.map("signs", options.signs) &&
         fields.map("files", options.files);
}

/// Prints all but errors, which it passes on.
struct RemarkPrinter : SourceMgrDiagnosticHandler {
  RemarkPrinter(llvm::SourceMgr &sources, MLIRContext *context, raw_ostream &os)
      : SourceMgrDiagnosticHandler(sources, context, os) {
    setHandler([this](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        return failure();
      emitDiagnostic(diagnostic);
      return success();
    });
  }
};
} // namespace

struct TileBridgeProgram {
  /// Runs `action`, and replies with its result or with the errors it emitted.
  /// `output` is the log if it is given, and else the remarks are.
  TileBridgeStatus run(llvm::function_ref<Answer()> action,
                       const std::string *output = nullptr,
                       llvm::function_ref<void()> poll = nullptr);

  Answer parse(StringRef source, const ProgramOptions &options);
  Answer ask(StringRef question);
  Answer simulate(const TileBridgeLaunch &launch, const SimOptions &options);

  Manifest signature;
  /// Set once an action was abandoned, which leaves the rest in any state.
  bool isBroken = false;

private:
  LogicalResult lower();
  LogicalResult fail(Error error) {
    return emitError(kernel.getLoc(), toString(std::move(error)));
  }

  std::mutex mutex;
  llvm::SourceMgr sources;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  FunctionOpInterface kernel;
  std::optional<Target> target;
  std::optional<LoweredKernel> lowered;
  /// Of the latest action. They start with what lowering said, if that is done.
  std::string remarks;
  size_t numLoweringBytes = 0;
};

TileBridgeStatus TileBridgeProgram::run(llvm::function_ref<Answer()> action,
                                        const std::string *output,
                                        llvm::function_ref<void()> poll) {
  std::lock_guard lock(mutex);
  if (isBroken)
    return reply(makeError("error: the compiler has stopped on this kernel"));
  std::optional<std::string> answer;
  std::string errors;
  remarks.resize(numLoweringBytes);
  Error crash = runIsolated(
      [&] {
        llvm::raw_string_ostream errorStream(errors), remarkStream(remarks);
        SourceMgrDiagnosticHandler errorPrinter(sources, &context, errorStream);
        RemarkPrinter remarkPrinter(sources, &context, remarkStream);
        answer = action();
      },
      poll);
  if (crash) {
    isBroken = true;
    return reply(std::move(crash));
  }
  if (answer)
    return reply(std::move(*answer), output ? *output : remarks);
  return reply(makeError("{0}", StringRef(errors).rtrim()),
               output ? *output : remarks);
}

/// `promises` are those of `tileBridgeFindPromises`.
static void setPromises(FunctionOpInterface kernel, StringRef promises) {
  Builder builder(kernel.getContext());
  if (promises.ends_with("1"))
    kernel->setAttr(kMayAliasAttrName, builder.getUnitAttr());
  for (auto [index, type, digit] :
       llvm::zip(llvm::seq(kernel.getNumArguments()), kernel.getArgumentTypes(),
                 promises)) {
    if (digit == '0')
      continue;
    StringRef name =
        isa<MemRefType>(type) ? kAlignAttrName : kMultipleOfAttrName;
    uint64_t promise = uint64_t(1) << (digit - '1');
    if (auto written = kernel.getArgAttrOfType<IntegerAttr>(index, name))
      promise = std::lcm(promise, written.getValue().getLimitedValue());
    kernel.setArgAttr(index, name, builder.getI64IntegerAttr(promise));
  }
}

Answer TileBridgeProgram::parse(StringRef source,
                                const ProgramOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  module = parseModule(
      llvm::MemoryBuffer::getMemBufferCopy(source, options.filename), sources,
      context);
  if (!module)
    return failure();
  for (const auto &[name, text] : options.files)
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name),
                               SMLoc());
  FailureOr<FunctionOpInterface> found = findKernel(*module, options.kernel);
  if (failed(found))
    return failure();
  kernel = *found;
  if (!kernel->hasAttr(kManifestAttrName))
    setPromises(kernel, options.promises);
  FailureOr<Manifest> manifest = getManifest(kernel);
  if (failed(manifest))
    return failure();
  signature = std::move(*manifest);
  for (auto [parameter, sign] : llvm::zip(signature.parameters, options.signs))
    if (sign != '-')
      parameter.elementType.insert(0, 1, sign);

  StringRef name = options.target;
  if (name.empty())
    name = signature.target.empty() ? findWrittenTarget(kernel)
                                    : StringRef(signature.target);
  if (!name.empty() && !(target = chooseTarget(kernel, name)))
    return failure();
  return std::string();
}

LogicalResult TileBridgeProgram::lower() {
  if (lowered)
    return success();
  lowered = lowerKernel(kernel, target.value_or(Target::getAll().back()));
  numLoweringBytes = lowered ? remarks.size() : 0;
  return success(lowered.has_value());
}

Answer TileBridgeProgram::ask(StringRef question) {
  std::string answer;
  llvm::raw_string_ostream os(answer);
  if (question == "signature") {
    Manifest described = signature;
    described.target = target ? target->name : "";
    return llvm::to_string(described.toJSON());
  }
  if (question == "ir") {
    module->print(os);
    return answer;
  }
  if (failed(lower()))
    return failure();
  if (question == "lower")
    return answer;
  if (question == "ptx")
    return emitPTX(*lowered);
  if (question == "bundle") {
    FailureOr<CompiledKernel> code = emitCode(*lowered);
    if (failed(code))
      return failure();
    code->writeBundle(os);
    return answer;
  }
  std::optional<std::string> report;
  if (failed(runReport({question.str()}, kernel, *lowered,
                       target.value_or(Target::getAll().back()), sources,
                       report)))
    return failure();
  return std::move(*report);
}

/// Points the written arrays of `arguments` at copies that are as well aligned.
/// Returns nothing if one is too large to be worth that, or finds no room.
static std::optional<std::vector<Scratch>>
copyWrittenArrays(const Manifest &signature,
                  SmallVectorImpl<Argument> &arguments) {
  constexpr size_t kPageBytes = 4096, kMaxCopiedBytes = 256 << 20;
  std::vector<Scratch> copies;
  for (auto [parameter, argument] :
       llvm::zip_equal(signature.parameters, arguments)) {
    if (!parameter.isWritten)
      continue;
    MutableArrayRef<uint8_t> bytes = getSpannedBytes(parameter, argument);
    if (bytes.size() > kMaxCopiedBytes)
      return std::nullopt;
    uint8_t *copy = new (std::nothrow) uint8_t[bytes.size() + kPageBytes];
    if (!copy)
      return std::nullopt;
    copies.emplace_back(copy);
    copy += size_t(bytes.data() - copy) % kPageBytes;
    llvm::copy(bytes, copy);
    argument.data =
        static_cast<uint8_t *>(argument.data) + (copy - bytes.data());
  }
  return copies;
}

Answer TileBridgeProgram::simulate(const TileBridgeLaunch &launch,
                                   const SimOptions &options) {
  SmallVector<Argument> arguments;
  if (Error error = convertValues(signature, launch, arguments))
    return fail(std::move(error));
  if (Error error = checkLaunch(signature, arguments, getGrid(launch)))
    return fail(std::move(error));
  if (failed(lower()))
    return failure();
  if (auto source = dyn_cast<gpu::GPUFuncOp>(*kernel)) {
    SmallVector<Argument> scratch = arguments;
    if (auto copies = copyWrittenArrays(signature, scratch);
        copies && failed(checkHiddenFaults(source, scratch, getGrid(launch))))
      return failure();
  }
  if (failed(tile::simulate(lowered->function, lowered->manifest, arguments,
                            getGrid(launch), options)))
    return failure();
  return std::string();
}

const Manifest &python::getSignature(const TileBridgeProgram &program) {
  return program.signature;
}

TileBridgeStatus tileBridgeFindPtxas() {
  return reply(findPtxas().value_or(""));
}

TileBridgeProgram *tileBridgeCreateProgram(TileBridgeText source,
                                           TileBridgeText options) {
  ProgramOptions parsed;
  if (reply(json::parse<ProgramOptions>(toStringRef(options)).moveInto(parsed)))
    return nullptr;
  auto *program = new TileBridgeProgram;
  if (!program->run(
          [&] { return program->parse(toStringRef(source), parsed); }))
    return program;
  tileBridgeDestroyProgram(program);
  return nullptr;
}

void tileBridgeDestroyProgram(TileBridgeProgram *program) {
  // Regions are destroyed by recursion too.
  if (!program->isBroken)
    consumeError(runIsolated([&] { delete program; }));
}

TileBridgeStatus tileBridgeAskProgram(TileBridgeProgram *program,
                                      const char *question) {
  return program->run([&] { return program->ask(question); });
}

TileBridgeStatus tileBridgeSimulate(TileBridgeProgram *program,
                                    const TileBridgeLaunch *launch,
                                    int (*isInterrupted)()) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  std::atomic<bool> stop = false;
  bool wasInterrupted = false;
  // The simulator clears `stop` when it repeats a run to explain a fault.
  auto poll = [&] {
    wasInterrupted = wasInterrupted || isInterrupted();
    if (wasInterrupted)
      stop = true;
  };
  return program->run(
      [&] {
        return program->simulate(*launch, {.output = &os, .stop = &stop});
      },
      &printed, poll);
}
