//===- Copies.cpp - Random async copies and waits -------------------------===//

#include "KernelWriter.h"

using namespace tile;
using namespace tile::fuzz;

bool KernelWriter::waitFor(function_ref<bool(const Copy &)> conflicts) {
  Names tokens;
  for (const Copy &copy : copies) {
    if (!conflicts(copy))
      continue;
    if (copy.depth != depth)
      return false;
    tokens.insert(tokens.begin() + between(0, tokens.size()), copy.token);
  }
  llvm::erase_if(copies, [&](const Copy &copy) {
    return llvm::is_contained(tokens, copy.token);
  });
  if (tokens.size() > 1 && chance(50))
    emit("tile.async_wait $", {tokens});
  else
    for (const std::string &token : tokens)
      emit("tile.async_wait $", {token});
  return true;
}

bool KernelWriter::acquire(const Buffer &buffer, bool isWrite) {
  return waitFor([&](const Copy &copy) {
    return copy.buffer.allocation == buffer.allocation &&
           (isWrite || !copy.isStore);
  });
}

bool KernelWriter::acquire(const Array &array, bool isWrite) {
  return waitFor([&](const Copy &copy) {
    return copy.array == &array && (isWrite || copy.isStore);
  });
}

Copy KernelWriter::planCopy(const Buffer &buffer, bool isStore,
                            bool mayBeWritten) {
  Copy copy{buffer, nullptr, isStore};
  if (buffer.fastDim && buffer.suitsTma && chance(60))
    copy.via = "tma";
  else if (buffer.fastDim && !isStore && chance(50))
    copy.via = "cp_async";
  ArrayNeeds needs{isStore, isStore ? Range::Any : buffer.range};
  if (!copy.via.empty())
    needs.fastDim = buffer.fastDim;
  copy.array = &getArray(buffer.type, needs, mayBeWritten);
  return copy;
}

Names KernelWriter::pickCopyOptions(const Copy &copy) {
  const Type &type = copy.buffer.type;
  if (copy.via.empty()) {
    const Layout *layout = chance(40) ? pickLayout(type.shape) : nullptr;
    return layout ? Names{"layout = " + layout->alias} : Names();
  }
  Names entries = {substitute("via = \"$\"", {copy.via})};
  if (copy.via == "tma")
    return entries;

  StringRef cache = pick({"", "ca", "cg"});
  if (!cache.empty())
    entries.push_back(substitute("cache = \"$\"", {cache}));
  // Threads that hold 16 bytes of a row, or 4 or 8 where that is legal.
  BlockedSpec threads = pickBlocked(type.shape);
  int64_t inner = *copy.buffer.fastDim;
  std::iter_swap(threads.order.begin(), llvm::find(threads.order, inner));
  threads.sizePerThread[inner] = std::max<int64_t>(
      getChunk(type.element) >> (cache == "cg" ? 0 : between(0, 2)), 1);
  if (wants("layouts", 40) && fits(threads, type.shape))
    entries.push_back("layout = " + addLayout(threads)->alias);
  return entries;
}

std::string KernelWriter::start(const Copy &copy, StringRef condition) {
  const Buffer &buffer = copy.buffer;
  GlobalWindow window = getWindow(*copy.array, buffer.type.shape, copy.via);
  std::string rest =
      copy.isStore ? "" : getFill(buffer.type.element, buffer.range);
  if (!condition.empty())
    rest += " if " + condition.str();
  Names options = pickCopyOptions(copy);
  // Rows that only bulk copies reach cannot be reduced by TMA.
  ElementType element = buffer.type.element;
  if (copy.isStore && copy.via.empty() && !element.isFloat() &&
      element.bitWidth >= 32 && chance(30))
    options.push_back(substitute(
        "reduce = \"$\"",
        {pick({"add", "min", "max", "umin", "umax", "and", "or", "xor"})}));
  rest += getAttributes(options);
  if (copy.isStore)
    return define("tile.async_store $, $$ : $ -> $",
                  {use(buffer), window.operand, rest,
                   buffer.type.getBufferText(), window.type});
  markWritten(buffer);
  return define("tile.async_copy $, $$ : $ -> $",
                {window.operand, buffer.name, rest, window.type,
                 buffer.type.getBufferText()});
}

void KernelWriter::startAndTrack(Copy copy, StringRef condition) {
  copy.token = start(copy, condition);
  copy.depth = depth;
  copies.push_back(std::move(copy));
}

bool KernelWriter::writeCopy() {
  std::optional<Buffer> buffer = pickBuffer();
  // A copy in would hide what has not been read yet.
  bool isStore = buffer && chance(isUnread(*buffer) ? 75 : 30);
  if (!buffer || !acquire(*buffer, /*isWrite=*/!isStore))
    return false;
  Copy copy = planCopy(*buffer, isStore);
  startAndTrack(copy, chance(25) ? getCondition() : "");
  return true;
}

bool KernelWriter::writeWait() {
  if (copies.empty())
    return false;
  std::string token = copies[between(0, copies.size() - 1)].token;
  return waitFor([&](const Copy &copy) { return copy.token == token; });
}
