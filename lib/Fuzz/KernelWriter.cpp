//===- KernelWriter.cpp - The frame of a random kernel --------------------===//

#include "KernelWriter.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/LayoutText.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::fuzz;

ArrayRef<StringRef> tile::getGeneratorFeatures() {
  static constexpr StringRef kFeatures[] = {
      "arith",      "blocks",         "buffers",
      "clusters",   "concat",         "convert",
      "copies",     "dots",           "if",
      "keep",       "lanes64",        "large",
      "layouts",    "loops",          "masks",
      "math",       "narrow",         "odd",
      "pipelines",  "print",          "ragged",
      "reductions", "rings",          "scalars",
      "shapes",     "shared-layouts", "slices",
      "split",      "strides",        "subviews",
      "tma",        "transpose",      "via",
      "views"};
  return kFeatures;
}

FuzzCase tile::generateCase(uint64_t seed, const GeneratorOptions &options) {
  return KernelWriter(seed, options).write();
}

void KernelWriter::emit(StringRef pattern, std::initializer_list<Text> values) {
  indent -= pattern.starts_with("}");
  body += std::string(4 + 2 * indent, ' ') + substitute(pattern, values) + "\n";
  indent += pattern.ends_with("{");
}

std::string KernelWriter::newName(StringRef prefix) {
  return substitute("%$$", {prefix, numNames++});
}

std::string KernelWriter::define(StringRef pattern,
                                 std::initializer_list<Text> values) {
  std::string name = newName();
  emit("$ = $", {name, substitute(pattern, values)});
  return name;
}

std::string KernelWriter::getAttributes(Names entries) {
  // A split removes its dot.
  bool isSplit = !entries.empty() && entries.back().starts_with("split");
  if (!isSplit && wants("keep", 4))
    entries.push_back("tile.keep");
  return entries.empty() ? "" : substitute(" {$}", {entries});
}

std::string KernelWriter::addArgument(StringRef type, FuzzArgument argument) {
  std::string name = substitute("%arg$", {int64_t(parameters.size())});
  parameters.push_back(name + ": " + type.str());
  result.arguments.push_back(std::move(argument));
  return name;
}

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

// The standard fixes the engine's output, but not that of its distributions.
int64_t KernelWriter::between(int64_t least, int64_t greatest) {
  assert(least <= greatest && "expected a choice");
  return least + engine() % (greatest - least + 1);
}

bool KernelWriter::wants(StringRef feature, int percent) {
  assert(llvm::is_contained(getGeneratorFeatures(), feature));
  return chance(percent) && !options.without.contains(feature);
}

size_t KernelWriter::pickRecent(size_t size) {
  return chance(60) ? size - 1 : between(0, size - 1);
}

Dims KernelWriter::pickOrder(size_t rank) {
  Dims order = getRowMajorOrder(rank);
  for (size_t i = 1; i < rank; ++i)
    std::swap(order[i], order[between(0, i)]);
  return order;
}

ElementType KernelWriter::pickElement() {
  if (narrowChance && wants("narrow", narrowChance))
    return getElement(pick(
        {"i2", "i4", "i4", "f4E2M1FN", "f8E4M3FN", "f8E5M2", "f8E8M0FNU"}));
  return getElement(pick({"i1", "i8", "i8", "i16", "i32", "i32", "i64", "index",
                          "f16", "f16", "bf16", "bf16", "f32", "f32", "f64"}));
}

Dims KernelWriter::pickShape() {
  size_t rank = pick({1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 4});
  int64_t threadBits = llvm::Log2_64(numWarps * warpSize);
  int64_t numBits =
      chance(25) ? between(0, threadBits) : threadBits + between(0, 4);
  Dims shape = spreadBits(rank, isLarge ? std::min<int64_t>(numBits + 2, 13)
                                        : std::min<int64_t>(numBits, 11));
  for (int64_t &extent : shape)
    if (extent >= 4 && wants("odd", oddChance))
      extent = chance(50) ? extent / 4 * 3 : between(extent / 2, extent);
  return shape;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

void KernelWriter::writeStatements(int64_t count) {
  struct Statement {
    StringRef feature;
    int weight;
    bool (KernelWriter::*write)();
  };
  static constexpr Statement kStatements[] = {
      {"", 3, &KernelWriter::writeLoad},
      {"", 4, &KernelWriter::writeStore},
      {"scalars", 1, &KernelWriter::writeScalarStore},
      {"convert", 12, &KernelWriter::writeConversion},
      {"slices", 7, &KernelWriter::writeSlice},
      {"slices", 3, &KernelWriter::writeCut},
      {"concat", 3, &KernelWriter::writeConcat},
      {"transpose", 4, &KernelWriter::writeTranspose},
      {"shapes", 5, &KernelWriter::writeReshape},
      {"shapes", 2, &KernelWriter::writeJoin},
      {"narrow", 2, &KernelWriter::writeBitcast},
      {"narrow", 2, &KernelWriter::writeDequantize},
      {"reductions", 8, &KernelWriter::writeCombination},
      {"masks", 3, &KernelWriter::writeMaskedLoad},
      {"masks", 5, &KernelWriter::writeMaskedStore},
      {"print", 1, &KernelWriter::writePrint},
      {"arith", 16, &KernelWriter::writeArithmetic},
      {"math", 3, &KernelWriter::writeMath},
      {"buffers", 5, &KernelWriter::writeBuffer},
      {"views", 7, &KernelWriter::writeView},
      {"buffers", 7, &KernelWriter::writeLocalAccess},
      {"copies", 10, &KernelWriter::writeCopy},
      {"copies", 2, &KernelWriter::writeWait},
      {"dots", 6, &KernelWriter::writeDot},
      {"loops", 6, &KernelWriter::writeFor},
      {"if", 4, &KernelWriter::writeIf},
      {"rings", 3, &KernelWriter::writeRing},
  };
  constexpr int kGreatestWeight = 16;
  while (count > 0) {
    const Statement &statement =
        kStatements[between(0, std::size(kStatements) - 1)];
    if (between(1, kGreatestWeight) <= statement.weight &&
        (statement.feature.empty() || wants(statement.feature)) &&
        (this->*statement.write)())
      --count;
  }
}

KernelWriter::KernelWriter(uint64_t seed, const GeneratorOptions &options)
    : options(options), engine(seed) {
  result.seed = seed;
  ArrayRef<Target> targets = Target::getAll();
  // The newest target has the most paths.
  result.target = targets[pickRecent(targets.size())].name;
  numWarps = pick({1, 1, 2, 2, 4, 4, 4, 8, 16});
  warpSize = wants("lanes64", 15) ? 64 : 32;
  if (wants("blocks", 35))
    result.grid = pick<Grid>({{2, 1, 1}, {3, 1, 1}, {2, 2, 1}, {1, 2, 2}});
  numBlocks = countElements(result.grid);
  // Only the newest target has the shared memory for large tiles of any type.
  isLarge = result.target == targets.back().name && wants("large", 6);
  layoutChance = pick({0, 30, 70, 100});
  oddChance = pick({0, 0, 30, 70});
  raggedChance = pick({0, 25, 60});
  narrowChance = seed % 4 == 2 ? 75 : 0;
  isPipeline =
      seed % 8 == 5 && wants("pipelines") && wants("dots") && wants("loops");
  if (isPipeline)
    planPipelineKernel();
}

FuzzCase KernelWriter::write() {
  if (numBlocks > 1) {
    blockNumber = define("gpu.block_id z");
    for (StringRef dim : {"y", "x"}) {
      std::string first =
          define("arith.muli $, $ : index",
                 {blockNumber, define("gpu.grid_dim $", {dim})});
      blockNumber = define("arith.addi $, $ : index",
                           {first, define("gpu.block_id $", {dim})});
    }
    counters.push_back(blockNumber);
  }
  writeRegion([&] {
    if (isPipeline)
      writePipeline();
    else
      writeStatements(between((options.size + 1) / 2, options.size));
  });
  emit("gpu.return");

  attributes.push_back(substitute("tile.num_warps = $", {numWarps}));
  if (warpSize == 64)
    attributes.push_back("tile.warp_size = 64");
  std::string source;
  for (const Layout &layout : layouts)
    source += layout.alias + " = " + printLayout(layout.spec) + "\n";
  result.source = source + substitute("gpu.module @kernels {\n"
                                      "  gpu.func @fuzz(\n      $)\n"
                                      "      kernel attributes {$} {\n"
                                      "$  }\n}\n",
                                      {llvm::join(parameters, ",\n      "),
                                       attributes, body});
  return std::move(result);
}
