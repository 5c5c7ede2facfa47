//===- Fp8Constants.cpp - Hides constant fp8 from ptxas -------------------===//
//
// Where ptxas 13.0 finds that a word of fp8 is a constant, it widens the upper
// half of another number instead. On sm_90 it also widens the operands of an
// fp8 mma.sync that way. Its constants come from peeled loops as well as from
// our text, so every such word is hidden from it.
//
//===----------------------------------------------------------------------===//

#include "Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace tile;

static bool isFp8Mma(StringRef line) {
  return line.ltrim().starts_with("mma.sync") &&
         (line.contains(".e4m3.") || line.contains(".e5m2."));
}

/// The register that `line` widens from two fp8, if it does.
static StringRef getWidenedPair(StringRef line) {
  line = line.trim();
  if (!line.starts_with("cvt.rn.f16x2.e"))
    return {};
  return line.rsplit(", ").second.rtrim(';');
}

/// Opens a scope in which `hidden0`, `hidden1`, ... are copies of `words`.
static std::string openHiddenCopies(ArrayRef<StringRef> words) {
  std::string text =
      formatv("\t{{ .reg .b32 hidden<{0}>; {1}", words.size(), kOpaqueZero);
  for (auto [index, word] : llvm::enumerate(words))
    text += formatv(" xor.b32 hidden{0}, {1}, zero;", index, word);
  return text + "\n";
}

std::string tile::hideFp8Constants(StringRef ptx) {
  SmallVector<StringRef, 0> lines(llvm::split(ptx.rtrim(), '\n'));
  llvm::StringSet<> pairs;
  for (StringRef line : lines)
    if (StringRef pair = getWidenedPair(line); !pair.empty())
      pairs.insert(pair);
  bool widensForMma = ptx.contains(".target sm_90");

  std::string result;
  for (size_t index = 0; index < lines.size(); ++index) {
    StringRef line = lines[index];
    auto [halves, word] = line.split("}, ");
    if (line.ltrim().starts_with("mov.b32") && !word.empty() &&
        pairs.contains(halves.split(", ").second)) {
      result +=
          openHiddenCopies(word.rtrim(';')) + halves.str() + "}, hidden0; }\n";
    } else if (widensForMma && isFp8Mma(line) && index + 4 < lines.size()) {
      // The result, A, B and the accumulator have a line each.
      SmallVector<StringRef, 6> words;
      for (StringRef operand : {lines[index + 2], lines[index + 3]})
        operand.trim("\t {},").split(words, ", ");
      result += openHiddenCopies(words);
      result += formatv("{0}\n{1}\n\t\t{{hidden0, hidden1, hidden2, hidden3},\n"
                        "\t\t{{hidden4, hidden5},\n{2} }\n",
                        line, lines[index + 1], lines[index + 4]);
      index += 4;
    } else {
      result.append(line.begin(), line.end());
      result += '\n';
    }
  }
  return result;
}
