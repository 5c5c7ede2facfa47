//===- Plans.cpp - tile-layout wavefronts, convert and slice --------------===//

#include "tile/Explain/Plans.h"

#include "Command.h"
#include "tile/Explain/Accesses.h"

using namespace tile;
using namespace tile::detail;
using Role = LayoutOptions::Role;

static Error countList(const LayoutOptions &options, StringRef path,
                       const Target &target) {
  Expected<std::string> text = readTextFile(path);
  if (!text)
    return text.takeError();
  Expected<std::vector<ListedAccess>> list = readAccessList(*text, target);
  if (!list)
    return placeError(list.takeError(), getFileName(path), *text);
  return options.print(
      options.format == "json" ? Document() : describeAccessList(*list),
      [&](llvm::raw_ostream &os) {
        for (const ListedAccess &access : *list)
          os << llvm::json::Value(getAccessJson(access)) << "\n";
      });
}

static Error runWavefronts(const LayoutOptions &options, Operands operands) {
  Expected<Target> target = Target::get(options.target);
  if (!target)
    return target.takeError();
  if (operands.size() == 1)
    return countList(options, operands[0], *target);

  Expected<AnyLayout> threads =
      options.readLayout("THREADS", operands[0], Role::Threads);
  if (!threads)
    return threads.takeError();
  Expected<AnyLayout> buffer =
      options.readLayout("BUFFER", operands[1], Role::Buffer, threads->shape);
  if (!buffer)
    return buffer.takeError();
  Expected<Dtype> dtype = options.getDtype(threads->dtype, buffer->dtype);
  if (!dtype)
    return dtype.takeError();
  SharedInstruction best = options.instruction == "load"
                               ? SharedInstruction::LoadMatrix
                               : SharedInstruction::StoreMatrix;
  return options.print(
      explainAccess({*threads->threads, *buffer->buffer, *dtype, *target,
                     parseInstruction(options.instruction).value_or(best),
                     options.getPitch()}));
}

Command detail::getWavefrontsCommand() {
  auto addOptions = [](CommandLine &commandLine, LayoutOptions &options) {
    options.addTileOptions(commandLine);
    commandLine.addChoice("--instr",
                          {"load", "store", "ld.shared", "st.shared",
                           "cp.async.ca", "cp.async.cg"},
                          "load, the default, and store take ldmatrix or "
                          "stmatrix where that is best",
                          options.instruction);
    options.addPitchOption(commandLine);
    options.addTargetOption(commandLine);
  };
  return {"wavefronts",
          R"(
Usage: tile-layout wavefronts THREADS BUFFER --shape RxC [options]
       tile-layout wavefronts FILE [options]

Counts the shared wavefronts of moving a tile between two layouts, says which
lanes collide, and finds cures. Each line of FILE gives one instruction instead:
  {"id": "a", "instr": "ld.shared", "bytes": 4, "shared": [32 byte addresses]}
A cp.async also needs "global". An address of null is a lane that stays out.
)",
          R"(
  tile-layout wavefronts '(64,4):(4,1)' 'Sw<3,3,3> o (32,32):(32,1)' --values 1x8 \
      --shape 64x64 --dtype bf16 --instr cp.async.ca --pitch 4096
  tile-layout wavefronts accesses.jsonl --format json
)",          1, 2, addOptions, runWavefronts};
}

static Error runConvert(const LayoutOptions &options, Operands operands) {
  Expected<Target> target = Target::get(options.target);
  if (!target)
    return target.takeError();
  Expected<AnyLayout> source =
      options.readLayout("SRC", operands[0], Role::Threads);
  if (!source)
    return source.takeError();
  Expected<AnyLayout> destination =
      options.readLayout("DST", operands[1], Role::Threads, source->shape);
  if (!destination)
    return destination.takeError();
  Expected<Dtype> dtype = options.getDtype(source->dtype, destination->dtype);
  if (!dtype)
    return dtype.takeError();
  return options.print(explainConversion(*source, *destination, *dtype, *target,
                                         options.isGraphic()));
}

Command detail::getConvertCommand() {
  auto addOptions = [](CommandLine &commandLine, LayoutOptions &options) {
    options.addTileOptions(commandLine);
    options.addTargetOption(commandLine);
  };
  return {"convert",
          R"(
Usage: tile-layout convert SRC DST --shape RxC [options]

Plans the move of a tile from one thread layout to another, as the compiler
would, and says why each cheaper way was refused.
)",
          R"(
  tile-layout convert '#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0,
      warpsPerCTA = [4, 1], instrShape = [16, 8]}>' '#ttg.blocked<{order = [1, 0],
      sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1]}>' \
      --shape 64x64 --dtype f16
)",       2, 2, addOptions, runConvert};
}

/// The first offsets at which copies of `size` lie side by side in `shape`.
static std::vector<Dims> getAlignedOffsets(const TileShape &shape,
                                           const TileShape &size) {
  constexpr size_t kMaxWindows = 256;
  std::vector<Dims> offsets = {Dims(size.getRank())};
  for (unsigned dim = std::min(shape.getRank(), size.getRank()); dim-- > 0;)
    for (size_t index = 0;
         index < offsets.size() && offsets.size() < kMaxWindows; ++index) {
      Dims next = offsets[index];
      next[dim] += size[dim];
      if (next[dim] + size[dim] <= shape[dim])
        offsets.push_back(next);
    }
  return offsets;
}

static Expected<std::vector<SliceWindow>>
readWindows(const LayoutOptions &options, const TileShape &shape) {
  if (options.size.empty())
    return makeError("expected the extents of a slice, such as --size 256x32");
  SliceWindow window;
  if (Error error = parsePlaced(parseShape, "--size", options.size)
                        .moveInto(window.shape))
    return error;
  if (!options.step.empty())
    if (Error error = parsePlaced(parseIntegers, "--step", options.step)
                          .moveInto(window.steps))
      return error;
  std::vector<Dims> offsets;
  for (StringRef text : options.offsets)
    if (Error error = parsePlaced(parseIntegers, "--offset", text)
                          .moveInto(offsets.emplace_back()))
      return error;
  if (offsets.empty())
    offsets = getAlignedOffsets(window.steps.empty() ? shape : window.shape,
                                window.shape);

  std::vector<SliceWindow> windows;
  for (const Dims &first : offsets)
    windows.push_back({window.shape, first, window.steps});
  return windows;
}

static Error runSlice(const LayoutOptions &options, Operands operands) {
  Expected<AnyLayout> layout =
      options.readLayout("LAYOUT", operands[0], Role::Threads);
  if (!layout)
    return layout.takeError();
  Expected<Dtype> dtype = options.getDtype(layout->dtype);
  if (!dtype)
    return dtype.takeError();
  Expected<std::vector<SliceWindow>> windows =
      readWindows(options, layout->shape);
  if (!windows)
    return windows.takeError();
  return options.print(
      explainSlices(*layout, *windows, *dtype, options.isGraphic()));
}

Command detail::getSliceCommand() {
  auto addOptions = [](CommandLine &commandLine, LayoutOptions &options) {
    options.addTileOptions(commandLine);
    commandLine.addString("--size", "RxC", "The extents of a slice",
                          options.size);
    commandLine.addOption("--offset", "R,C",
                          "Where a slice starts; may be repeated. By default "
                          "the tile is cut up whole",
                          [&](StringRef value) {
                            options.offsets.push_back(value.str());
                            return Error::success();
                          });
    commandLine.addString("--step", "R,C", "The steps between its elements",
                          options.step);
  };
  return {"slice",
          R"(
Usage: tile-layout slice LAYOUT --shape RxC --size RxC [options]

Says whether slices of a tile are a choice of registers. If not, gives the least
change of the layout that makes them so, and why no lesser one does.
)",
          R"(
  tile-layout slice '#ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 8],
      warpsPerCTA = [8, 1], order = [1, 0]}>' --shape 256x128 --dtype i8 --size 256x32
)",     1, 1, addOptions, runSlice};
}
