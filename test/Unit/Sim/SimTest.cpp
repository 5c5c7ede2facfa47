//===- SimTest.cpp - Runs a few lines of llvm and nvvm ops ----------------===//

#include "SimTest.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Parser/Parser.h"

#include <set>

using namespace mlir;
using namespace tile;

SimTest::SimTest() : arguments(2) {
  std::iota(in.begin(), in.end(), 0);
  manifest = {"test", "sm_90a", /*numThreads=*/32, /*sharedBytes=*/8192};
  manifest.parameters.assign(2, {Parameter::Kind::Memref, "i32"});
  manifest.parameters[1].isWritten = true;
  arguments[0].data = in.data();
  arguments[1].data = out.data();
  setShape(1, kNumWords, kNumWords);
}

void SimTest::setShape(int64_t rows, int64_t columns, int64_t pitch) {
  for (auto [parameter, argument] : llvm::zip(manifest.parameters, arguments)) {
    parameter.sizes.resize(2);
    parameter.strides.resize(2);
    argument.sizes = {rows, columns};
    argument.strides = {pitch, 1};
  }
}

std::string SimTest::onlyIf(StringRef condition, const Twine &ops) {
  return formatv("llvm.cond_br {0}, ^then{1}, ^end{1} ^then{1}: {2} llvm.br "
                 "^end{1} ^end{1}: ",
                 condition, numLabels++, ops.str());
}

std::string SimTest::init(StringRef pointer, unsigned count) {
  return "\n" + onlyIf("%isFirst",
                       formatv("nvvm.mbarrier.init {0}, %c{1} : !shared, i32",
                               pointer, count));
}

std::string SimTest::arrive(StringRef pointer) {
  return formatv(" nvvm.mbarrier.arrive {0} : !shared ", pointer);
}

std::string SimTest::await(StringRef pointer, unsigned parity) {
  return formatv(
      " nvvm.mbarrier.try_wait.parity {0}, %c{1}, %c9 : !shared, i32, i32 ",
      pointer, parity);
}

/// The numbers that follow `prefix` in `text`.
static std::set<int64_t> findNumbers(StringRef text, StringRef prefix) {
  std::set<int64_t> numbers;
  while (!(text = text.split(prefix).second).empty())
    if (int64_t number; !text.consumeInteger(10, number))
      numbers.insert(number);
  return numbers;
}

/// The definitions of the names that `body` may use, on one line.
static std::string getPrelude(StringRef body) {
  std::string text = R"(
    %shared = llvm.mlir.addressof @shared : !shared
    %tid = nvvm.read.ptx.sreg.tid.x : i32
    %block = nvvm.read.ptx.sreg.ctaid.x : i32
    %numThreads = nvvm.read.ptx.sreg.ntid.x : i32
    %zero = llvm.mlir.zero : i32
    %one = llvm.mlir.constant(1 : i32) : i32
    %isFirst = llvm.icmp "eq" %tid, %zero : i32
    %successor = llvm.add %tid, %one : i32
    %next = llvm.urem %successor, %numThreads : i32
    %myIn = llvm.getelementptr %in[%tid] : (!global, i32) -> !global, i32
    %myOut = llvm.getelementptr %out[%tid] : (!global, i32) -> !global, i32
    %myShared = llvm.getelementptr %shared[%tid] : (!shared, i32) -> !shared, i32
    %nextShared = llvm.getelementptr %shared[%next]
        : (!shared, i32) -> !shared, i32
  )";
  for (int64_t number : findNumbers(body, "%c"))
    text += formatv("%c{0} = llvm.mlir.constant({0} : i32) : i32 ", number);
  for (auto [name, type] : {std::pair("%shared", "!shared"),
                            {"%in", "!global"},
                            {"%out", "!global"}})
    for (int64_t offset : findNumbers(body, name))
      text +=
          formatv("{0}{1} = llvm.getelementptr {0}[{1}] : ({2}) -> {2}, i8 ",
                  name, offset, type);
  llvm::replace(text, '\n', ' ');
  return text;
}

std::string SimTest::run(const Twine &twine) {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<LLVM::LLVMDialect, NVVM::NVVMDialect, gpu::GPUDialect>();

  std::string body = twine.str();
  std::string text =
      "!global = !llvm.ptr<1> !shared = !llvm.ptr<3> " + globals +
      " llvm.mlir.global external @shared() {addr_space = 3 : i32}"
      " : !llvm.array<0 x i8> llvm.func @test(";
  for (StringRef name : {"in", "out"})
    text += formatv("{1}%{0}Base: !global, %{0}: !global, %{0}Offset: i64, "
                    "%{0}Rows: i64, %{0}Columns: i64, %{0}Pitch: i64, "
                    "%{0}Stride: i64",
                    name, name == "in" ? "" : ", ");
  text += manifest.tensorMaps.empty()
              ? ""
              : ", %map: !llvm.ptr {" + mapAttributes + "}";
  text += ") attributes {" + attributes + "} {" + getPrelude(body) + body +
          "\nllvm.return }";

  std::string diagnostics;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) {
    auto append = [&](Diagnostic &diagnostic) {
      if (auto position = dyn_cast<FileLineColLoc>(diagnostic.getLocation()))
        diagnostics += std::to_string(position.getLine() - 1) + ": ";
      diagnostics += diagnostic.str() + "\n";
    };
    append(error);
    llvm::for_each(error.getNotes(), append);
  });
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
  if (!module)
    return "the test is malformed: " + diagnostics;
  if (Error error = manifest.verify())
    return "the manifest is malformed: " + toString(std::move(error));

  llvm::raw_string_ostream output(printed);
  SimOptions withOutput = options;
  withOutput.output = &output;
  LogicalResult result =
      simulate(module->lookupSymbol<LLVM::LLVMFuncOp>("test"), manifest,
               arguments, grid, withOutput, &statistics);
  EXPECT_EQ(succeeded(result), diagnostics.empty());
  return diagnostics;
}

testing::AssertionResult tile::reports(StringRef text,
                                       ArrayRef<StringRef> parts) {
  size_t position = 0;
  for (StringRef part : parts) {
    position = text.find(part, position);
    if (position == StringRef::npos)
      return testing::AssertionFailure()
             << "expected \"" << part.str() << "\" in:\n"
             << text.str();
    position += part.size();
  }
  return testing::AssertionSuccess();
}
