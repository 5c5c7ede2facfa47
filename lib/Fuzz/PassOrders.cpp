//===- PassOrders.cpp - Passes in the wrong order -------------------------===//

#include "tile/Fuzz/PassOrders.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "tile/Compiler/Pipeline.h"

#include <random>

using namespace mlir;
using namespace tile;

/// The passes of `tile-lower-to-nvvm` after the one that sets the target.
static std::vector<std::string> getPipeline() {
  OpPassManager manager;
  buildLowerToNVVMPipeline(manager, /*target=*/"");
  std::vector<std::string> passes;
  for (Pass &pass : manager.getPasses())
    passes.push_back(pass.getArgument().str());
  return passes;
}

std::vector<std::string> tile::shufflePasses(const FuzzCase &fuzzCase) {
  std::mt19937_64 random(fuzzCase.seed);
  std::vector<std::string> passes = getPipeline(), all = passes;
  all.insert(all.end(), {"convert-to-tile", "tile-set-target"});
  auto pick = [&] { return passes.begin() + random() % passes.size(); };

  // The whole pipeline follows, so a mere start of it is worth as much.
  if (random() % 3)
    passes.erase(pick() + 1, passes.end());
  for (unsigned edits = 1 + random() % 4; edits > 0; --edits) {
    unsigned edit = random() % 4;
    auto place = pick();
    if (edit == 0 && passes.size() > 1)
      passes.erase(place);
    else if (edit == 1)
      std::rotate(place, place + 1, std::max(place, pick()) + 1);
    else if (edit == 2)
      passes.insert(place, std::string(*pick()));
    else
      passes.insert(place + 1, all[random() % all.size()]);
  }
  passes.insert(passes.begin(), "tile-set-target=target=" + fuzzCase.target);
  return passes;
}

LogicalResult tile::runPasses(OwningOpRef<ModuleOp> &module,
                              ArrayRef<std::string> passes) {
  [[maybe_unused]] static bool areRegistered = (registerPasses(), true);
  MLIRContext *context = module->getContext();
  PassManager manager(context);
  for (StringRef pass : passes) {
    auto [name, options] = pass.split('=');
    if (failed(parsePassPipeline((name + "{" + options + "}").str(), manager)))
      return failure();
  }
  if (failed(manager.run(*module)))
    return failure();
  std::string text;
  llvm::raw_string_ostream os(text);
  module->print(os, OpPrintingFlags().enableDebugInfo().assumeVerified());
  module = parseSourceString<ModuleOp>(text, context);
  return success(bool(module));
}

bool tile::isProperRefusal(const Diagnostic &error) {
  std::string text = error.str();
  bool isUpstream = StringRef(text).contains("' op ") ||
                    StringRef(text).contains("failed to legalize");
  for (const Diagnostic &note : error.getNotes())
    text += note.str();
  return !isUpstream && !isa<UnknownLoc>(error.getLocation()) &&
         StringRef(text).contains("; ");
}
