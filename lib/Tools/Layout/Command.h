//===- Command.h - What tile-layout's commands share ------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_LAYOUT_COMMAND_H
#define TILE_LIB_TOOLS_LAYOUT_COMMAND_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"
#include "tile/Hardware/Target.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Input.h"

namespace tile::detail {

/// The values of the options. Each command registers those that it takes.
struct LayoutOptions {
  std::string format = "text", output = "-", colour = "auto";
  std::string shape, dtype, target = "sm_90a";
  std::string values;
  bool isThreadValue = false;
  int64_t warpSize = kWarpSize;
  /// Negative where the option is not given.
  int64_t pitch = -1, thread = -1, entry = -1;
  std::string input, element, instruction = "load";
  std::string atom, mma, operand = "A", mmaWarps = "1", mmaTile, threads,
                         shared, side = "dst";
  std::string size, step;
  std::vector<std::string> offsets;

  /// Registers `--shape` and `--dtype`.
  void addTypeOptions(CommandLine &commandLine);
  /// The same, and how CuTe text gives threads.
  void addTileOptions(CommandLine &commandLine);
  void addTargetOption(CommandLine &commandLine);
  void addPitchOption(CommandLine &commandLine);

  bool isGraphic() const { return format == "html" || format == "svg"; }
  Expected<std::optional<TileShape>> getShape() const;
  std::optional<int64_t> getPitch() const {
    return pitch < 0 ? std::nullopt : std::optional(pitch);
  }

  /// `--dtype`, else the type that the layouts name, else f16.
  Expected<Dtype> getDtype(const std::optional<Dtype> &first = {},
                           const std::optional<Dtype> &second = {}) const;

  /// What CuTe text in an operand stands for.
  enum class Role : uint8_t { ByOptions, Threads, Buffer };

  /// Reads the operand `text`, which errors call `name`, on `--shape` or else
  /// on `fallback`. Unless the role is ByOptions, the layout must have it.
  Expected<AnyLayout> readLayout(StringRef name, StringRef text, Role role,
                                 std::optional<TileShape> fallback = {}) const;

  /// Writes `document` or calls `printJson`, as `--format` and `-o` say.
  Error print(const Document &document,
              function_ref<void(llvm::raw_ostream &)> printJson) const;
  Error print(Expected<Explanation> answer) const;
};

using Operands = ArrayRef<std::string>;

struct Command {
  StringRef name, introduction, examples;
  size_t minOperands, maxOperands;
  void (*addOptions)(CommandLine &, LayoutOptions &);
  Error (*run)(const LayoutOptions &, Operands);
};

Command getShowCommand();
Command getCuteCommand();
Command getCopyCommand();
Command getWavefrontsCommand();
Command getConvertCommand();
Command getSliceCommand();

/// The text of the file at `path`, or of standard input for "-", as UTF-8.
Expected<std::string> readTextFile(StringRef path);

} // namespace tile::detail

#endif // TILE_LIB_TOOLS_LAYOUT_COMMAND_H
