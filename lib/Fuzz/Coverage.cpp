//===- Coverage.cpp - What the generated kernels exercise -----------------===//

#include "Coverage.h"

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Fuzz/Check.h"
#include "tile/Plan/Conversion.h"

using namespace mlir;
using namespace tile;

std::set<std::string> tile::getRequiredCoverage() {
  std::set<std::string> required;
  auto require = [&](StringRef prefix, StringRef names) {
    for (StringRef name : llvm::split(names, ' '))
      required.insert((prefix + name).str());
  };
  require("op tile.",
          "alloc async_copy async_store async_wait concat "
          "convert_layout dot extract_slice load local_load "
          "local_store no_token print stage store subview transpose");
  require("op tile.",
          "atomic_add broadcast dequantize expand_dims gather iota join "
          "masked_load masked_store reduce reshape scan scatter split");
  require(
      "op arith.",
      "addf addi addui_extended andi bitcast ceildivsi ceildivui cmpf cmpi "
      "constant divf divsi divui extf extsi extui floordivsi fptosi fptoui "
      "index_cast index_castui maximumf maxnumf maxsi maxui minimumf "
      "minnumf minsi minui mulf muli mulsi_extended mului_extended negf ori "
      "remf remsi remui select shli shrsi shrui sitofp subf subi truncf "
      "trunci uitofp xori");
  require("op ", "gpu.block_id gpu.grid_dim memref.dim memref.load "
                 "memref.store memref.subview scf.for scf.if scf.while "
                 "tensor.splat");
  require("layout tile.", "blocked cute dot_op linear nvidia_mma nvmma_shared "
                          "padded_shared shared_linear slice swizzled_shared");
  require("instruction ",
          "atom.global bar cp.async.bulk.tensor cp.async.ca cp.async.cg "
          "fence.proxy ld.global ld.shared ldmatrix mbarrier "
          "mma prmt shfl st.global st.shared stmatrix wgmma");
  require("conversion ", "none registers shuffle shared");
  for (const Target &target : Target::getAll())
    require("target ", target.name);
  return required;
}

/// The strategy of a conversion that is sure to be lowered as it is written.
static std::optional<ConversionStrategy> getStrategy(ConvertLayoutOp op,
                                                     const Target &target) {
  Type from = op.getSource().getType();
  if (!isKept(op) || getWarpSize(op) != kWarpSize || !getLayoutAttr(from) ||
      !getLayoutAttr(op.getType()))
    return std::nullopt;
  return planConversion(getThreadLayout(from), getThreadLayout(op.getType()),
                        getStorageBits(op.getType().getElementType()), target)
      .strategy;
}

void tile::detail::noteCoverage(Operation *kernel, const Target &target,
                                const SimStatistics &statistics,
                                std::set<std::string> &coverage) {
  auto note = [&](const Twine &item) { coverage.insert(item.str()); };
  note("target " + target.name);
  for (const auto &[family, counts] : statistics.total)
    note("instruction " + family.first);
  kernel->walk([&](Operation *op) {
    note("op " + op->getName().getStringRef());
    for (Type type : op->getResultTypes())
      if (Attribute layout = getLayoutAttr(type))
        note("layout " + layout.getAbstractAttribute().getName());
    if (auto conversion = dyn_cast<ConvertLayoutOp>(op))
      if (auto strategy = getStrategy(conversion, target))
        note("conversion " + getName(*strategy));
  });
}
