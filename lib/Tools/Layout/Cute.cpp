//===- Cute.cpp - tile-layout cute and tile-layout copy -------------------===//

#include "Command.h"
#include "tile/Explain/CuteCalculator.h"
#include "tile/Explain/Derivation.h"

using namespace tile;
using namespace tile::detail;

static Error runCute(const LayoutOptions &options, Operands operands) {
  std::vector<CuteOperand> parsed;
  for (auto [index, operand] : llvm::enumerate(operands.drop_front())) {
    Expected<std::string> text =
        operand == "-" ? readTextFile(operand) : operand;
    if (!text)
      return text.takeError();
    if (Error error = parsePlaced(parseCuteOperand,
                                  "operand " + std::to_string(index + 1), *text)
                          .moveInto(parsed.emplace_back()))
      return error;
  }
  return options.print(
      explainCute(operands.front(), parsed, options.format != "json"));
}

Command detail::getCuteCommand() {
  return {"cute",
          R"(
Usage: tile-layout cute FUNCTION OPERAND... [options]

Applies a function of CuTe's algebra to text from cute::print, or to C++ types.

  eval, filter, right_inverse, left_inverse    LAYOUT
  coalesce                                     LAYOUT [PROFILE]
  complement                                   LAYOUT [SIZE]
  composition                                  LAYOUT TILER
  {logical,zipped,tiled,flat}_{divide,product} LAYOUT TILER
  blocked_product, raked_product               LAYOUT LAYOUT
  tile_to_shape                                LAYOUT SHAPE [ORDER]
  upcast                                       LAYOUT FACTOR
)",
          R"(
  tile-layout cute composition '(_6,_2):(_8,_2)' '(_4,_3):(_3,_1)'
  tile-layout cute zipped_divide 'Layout<Shape<_64,_4>, Stride<_4,_1>>' '(8,2)'
  tile-layout cute tile_to_shape 'Sw<3,3,3> o (8,64):(64,1)' '(16,128)'
)",    1, 4, [](CommandLine &, LayoutOptions &) {}, runCute};
}

static Error readThreadsAndValues(const LayoutOptions &options,
                                  CopyRequest &request) {
  CuteLayout threads, values;
  if (Error error = parsePlaced(parseCuteOrShape, "--threads", options.threads)
                        .moveInto(threads))
    return error;
  if (Error error = parsePlaced(parseCuteOrShape, "--values", options.values)
                        .moveInto(values))
    return error;
  request.origin =
      formatv("threads {0} with values {1}", threads.str(), values.str());
  return tileValues(threads, values).moveInto(request.reference);
}

static Error readMma(const LayoutOptions &options, CopyRequest &request) {
  Expected<MmaAtom> atom = getMmaAtom(options.mma, request.dtype.bits);
  if (!atom)
    return atom.takeError();
  auto operand = MmaOperand(options.operand.front() - 'A');
  if (options.dtype.empty() && operand != MmaOperand::C)
    request.dtype = Dtype::getOfWidth(atom->inputBits);
  CuteLayout warps;
  if (Error error =
          parsePlaced(parseCuteOrShape, "--mma-warps", options.mmaWarps)
              .moveInto(warps))
    return error;
  Dims tile;
  if (!options.mmaTile.empty())
    if (Error error = parsePlaced(parseIntegers, "--mma-tile", options.mmaTile)
                          .moveInto(tile))
      return error;
  request.origin = "operand " + options.operand + " of " + atom->name;
  return tileMma(*atom, operand, warps, tile).moveInto(request.reference);
}

static Error runCopy(const LayoutOptions &options, Operands) {
  bool hasThreads = !options.threads.empty();
  if (options.atom.empty() || options.mma.empty() != hasThreads ||
      options.values.empty() == hasThreads)
    return makeError("expected --atom, and either --mma or both --threads and "
                     "--values");
  CopyRequest request;
  request.readsShared = options.side == "src";
  request.pitchBytes = options.getPitch();
  if (Error error = options.getShape().moveInto(request.shape))
    return error;
  if (Error error = options.getDtype().moveInto(request.dtype))
    return error;
  if (Error error = hasThreads ? readThreadsAndValues(options, request)
                               : readMma(options, request))
    return error;
  if (Error error = getCopyAtom(trimSpaces(options.atom), request.dtype.bits)
                        .moveInto(request.atom))
    return error;
  auto parseBuffer = [&](StringRef text) {
    return parseCuteLayout(text, request.dtype.bits);
  };
  if (!options.shared.empty())
    if (Error error = parsePlaced(parseBuffer, "--shared", options.shared)
                          .moveInto(request.buffer))
      return error;
  return options.print(explainTiledCopy(request));
}

static void addCopyOptions(CommandLine &commandLine, LayoutOptions &options) {
  commandLine.addString("--atom", "NAME",
                        "The copy instruction, by its name in CUTLASS or PTX",
                        options.atom);
  commandLine.addString("--mma", "NAME", "The mma whose operand is copied",
                        options.mma);
  commandLine.addChoice("--operand", {"A", "B", "C"}, "Which; A by default",
                        options.operand);
  commandLine.addString("--mma-warps", "LAYOUT",
                        "The mma's copies along M, N and K, such as 2x2",
                        options.mmaWarps);
  commandLine.addString("--mma-tile", "MxNxK",
                        "The tile that those are repeated over",
                        options.mmaTile);
  commandLine.addString("--threads", "LAYOUT",
                        "The thread layout of make_tiled_copy",
                        options.threads);
  commandLine.addString("--values", "LAYOUT", "Its value layout, such as 1x8",
                        options.values);
  options.addTypeOptions(commandLine);
  commandLine.addString("--shared", "LAYOUT",
                        "The buffer's layout in CuTe's notation, which is "
                        "repeated over --shape",
                        options.shared);
  commandLine.addChoice("--shared-side", {"src", "dst"},
                        "Which side of a UniversalCopy that is; dst by default",
                        options.side);
  options.addPitchOption(commandLine);
}

Command detail::getCopyCommand() {
  return {"copy",
          R"(
Usage: tile-layout copy --atom NAME --mma NAME [options]
       tile-layout copy --atom NAME --threads LAYOUT --values LAYOUT [options]

Derives which element and which address each lane gives to the instructions of
a CuTe tiled copy, and what they cost.
)",
          R"(
  tile-layout copy --atom SM75_U32x4_LDSM_N --mma SM80_16x8x16_F16F16F16F16_TN
  tile-layout copy --atom 'SM80_CP_ASYNC_CACHEALWAYS<uint128_t>' --dtype bf16 \
      --threads '(64,4):(4,1)' --values 1x8 --pitch 4096 \
      --shared 'Sw<3,3,3> o (32,32):(32,1)' --shape 64x64
)",    0, 0, addCopyOptions, runCopy};
}
