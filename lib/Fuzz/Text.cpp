//===- Text.cpp - The text of a random kernel's parts ---------------------===//

#include "KernelWriter.h"

#include "tile/Hardware/Target.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::fuzz;

std::string FuzzCase::getRunnableFile(StringRef device) const {
  std::string file = substitute(
      "// RUN: tile-run %s --target $ --device $ --check --grid $,$,$ --seed $",
      {target, device, grid[0], grid[1], grid[2], int64_t(seed)});
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    file += " \\\n// RUN:   --arg " + argument.scalar;
    if (!argument.scalar.empty())
      continue;
    file += formatv("{0}:{1:$[x]}", argument.isSmall ? "small" : "random",
                    llvm::iterator_range(argument.sizes));
    if (argument.placement.pitch)
      file += formatv(" --pitch {0}={1}", index, *argument.placement.pitch);
    if (argument.placement.offset)
      file += formatv(" --offset {0}={1}", index, argument.placement.offset);
  }
  return file + "\n\n" + source;
}

Text::Text(const Dims &numbers)
    : std::string(formatv("{0}", llvm::iterator_range(numbers))) {}

Text::Text(const Names &items) : std::string(llvm::join(items, ", ")) {}

std::string fuzz::substitute(StringRef pattern,
                             std::initializer_list<Text> values) {
  assert(pattern.count('$') == values.size() && "expected a value for each $");
  std::string text;
  for (const Text &value : values) {
    auto [before, after] = pattern.split('$');
    text += before.str() + value;
    pattern = after;
  }
  return text + pattern.str();
}

ElementType fuzz::getElement(StringRef name) {
  return llvm::cantFail(ElementType::get(name));
}

int64_t fuzz::countElements(ArrayRef<int64_t> shape) {
  return llvm::product_of(shape);
}

bool fuzz::isNarrowFloat(ElementType element) {
  return element.isFloat() && element.bitWidth <= 8;
}

int64_t fuzz::getChunk(ElementType element) {
  return kMaxVectorBits / element.getStorageBits();
}

static std::string getContents(const Type &type) {
  std::string text;
  for (int64_t extent : type.shape)
    text += std::to_string(extent) + "x";
  text += type.element.name;
  return type.layout ? text + ", " + type.layout->alias : text;
}

std::string Type::str() const {
  return shape.empty() ? element.name.str()
                       : "tensor<" + getContents(*this) + ">";
}

std::string Type::getBufferText() const {
  return "!tile.shared<" + getContents(*this) + ">";
}
