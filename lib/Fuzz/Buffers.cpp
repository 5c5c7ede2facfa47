//===- Buffers.cpp - Random buffers and views ----------------------------===//

#include "KernelWriter.h"

#include "tile/Hardware/Target.h"

using namespace tile;
using namespace tile::fuzz;

//===----------------------------------------------------------------------===//
// Allocations and views
//===----------------------------------------------------------------------===//

constexpr int64_t kMostStages = 4;

/// A bound that allows for excess, padding and alignment.
static int64_t getBytes(const Type &type) {
  return (int64_t(type.element.getStorageBits())
          << TileShape(type.shape).getNumBits()) /
             8 * 7 / 4 +
         1024 * (type.shape[0] <= kMostStages ? type.shape[0] : 1);
}

bool KernelWriter::hasRoomFor(const Type &type, int64_t count) const {
  // The smallest target has 99 KiB, and conversions need their share.
  constexpr int64_t kMostBytes = 64 * 1024;
  return sharedBytes + count * getBytes(type) <= kMostBytes;
}

/// Chooses a layout, which often is one that lets copies force their mechanism.
Buffer KernelWriter::planBuffer(const Type &type, Range range, bool isStage) {
  Buffer plan{"", {type.shape, type.element}, 0, depth, range};
  int64_t rank = type.shape.size(), chunk = getChunk(type.element);
  int64_t inner = rank == 2 && chance(20) ? 0 : rank - 1;
  if (type.shape[inner] % chunk != 0 || !wants("via", 65)) {
    // A layout with a dimension fewer describes a stage.
    Type described = type;
    if (!isStage && rank > 1 && type.shape[0] <= kMostStages && chance(30))
      described.shape.erase(described.shape.begin());
    plan.type.layout = pickSharedLayout(described);
    return plan;
  }
  // Several boxes along a dimension must be equal and aligned.
  auto suitsBoxes = [](int64_t extent) {
    return extent <= 256 || extent % 256 == 0;
  };
  plan.fastDim = inner;
  plan.suitsTma = cantFail(Target::get(result.target)).hasTma() &&
                  llvm::all_of(type.shape, suitsBoxes) && wants("tma");
  if (rank != 2 || !wants("shared-layouts", layoutChance))
    return plan;
  int64_t swizzle = pick({32, 64, 128});
  if (type.shape[inner] % (swizzle / 16 * chunk) == 0 &&
      type.shape[1 - inner] % 8 == 0) {
    plan.type.layout = addLayout(
        NvmmaSpec{swizzle, inner == 0, type.element.getStorageBits(), rank});
  } else if (chance(50)) {
    plan.type.layout = addLayout(
        SwizzledSpec{chunk, pick({1, 2}), pick({2, 4, 8}), {inner, 1 - inner}});
    plan.suitsTma = false;
  }
  return plan;
}

/// With `numStages`, a ring of what `plan` describes.
Buffer KernelWriter::allocate(Buffer plan, int64_t numStages) {
  sharedBytes += std::max<int64_t>(numStages, 1) * getBytes(plan.type);
  if (numStages)
    plan.type.shape.insert(plan.type.shape.begin(), numStages);
  plan.allocation = numNames;
  plan.name =
      define("tile.alloc$ : $", {getAttributes(), plan.type.getBufferText()});
  return plan;
}

/// The stage inherits the `fastDim` of `ring`, as it is.
Buffer KernelWriter::getStage(const Buffer &ring, const std::string &index) {
  Buffer stage = ring;
  stage.type.shape.erase(stage.type.shape.begin());
  // Only a layout of one stage may be repeated on it.
  if (stage.type.layout &&
      (stage.type.layout->spec.getRank() != stage.type.shape.size() ||
       chance(50)))
    stage.type.layout = nullptr;
  stage.name = define("tile.stage $[$] : $ -> $",
                      {ring.name, index, ring.type.getBufferText(),
                       stage.type.getBufferText()});
  return stage;
}

static Buffer getPlainView(Buffer buffer, const Dims &shape) {
  buffer.type = {shape, buffer.type.element};
  buffer.fastDim.reset();
  return buffer;
}

/// If `mayMove`, the window may start anywhere that keeps it in bounds.
Buffer KernelWriter::getSubview(const Buffer &buffer, const Dims &offsets,
                                const Dims &shape, const Dims &steps,
                                bool mayMove) {
  Names starts;
  for (auto [dim, offset] : llvm::enumerate(offsets)) {
    int64_t slack = buffer.type.shape[dim] - (shape[dim] - 1) * steps[dim] - 1;
    if (!mayMove || slack == 0 || chance(50)) {
      starts.push_back(std::to_string(offset));
      continue;
    }
    int64_t unit = chance(50) ? 1 : shape[dim];
    starts.push_back(
        define("arith.muli $, $ : index",
               {getIndexBelow(slack / unit + 1), getConstant(unit)}));
  }
  Buffer view = getPlainView(buffer, shape);
  view.name = define("tile.subview $[$]$$ : $ -> $",
                     {buffer.name, starts, getStepText(steps), getAttributes(),
                      buffer.type.getBufferText(), view.type.getBufferText()});
  return view;
}

Buffer KernelWriter::transpose(const Buffer &buffer, const Dims &order) {
  Buffer view = getPlainView(buffer, permute(buffer.type.shape, order));
  view.name = define("tile.transpose $$ : $ -> $",
                     {buffer.name, getAttributes(getOrderOption(order)),
                      buffer.type.getBufferText(), view.type.getBufferText()});
  return view;
}

/// Writes all of a buffer that nothing else touches.
void KernelWriter::fill(const Buffer &buffer) {
  if (wants("copies", 65))
    startAndTrack(planCopy(buffer, /*isStore=*/false));
  else
    localStore(buffer);
}

Buffer KernelWriter::makeBuffer(const Type &type, Range range) {
  Buffer buffer = allocate(planBuffer(type, range, /*isStage=*/false));
  Dims shape = type.shape, offsets(shape.size(), 0), steps(shape.size(), 1);
  int64_t dim = between(0, shape.size() - 1), extent = shape[dim];
  if (extent < 2 || !wants("views", 20)) {
    fill(buffer);
    return buffers.emplace_back(buffer);
  }
  // Two parts, side by side or interleaved, may be in flight together.
  bool isInterleaved = chance(25);
  int64_t first = isInterleaved ? (extent + 1) / 2
                  : chance(60)  ? extent / 2
                                : between(1, extent - 1);
  steps[dim] = isInterleaved ? 2 : 1;
  for (bool isFirst : {true, false}) {
    shape[dim] = isFirst ? first : extent - first;
    offsets[dim] = isFirst ? 0 : isInterleaved ? 1 : first;
    fill(getSubview(buffer, offsets, shape, steps, /*mayMove=*/false));
  }
  return buffers.emplace_back(buffer);
}

std::optional<Buffer> KernelWriter::pickBuffer() {
  if (buffers.empty() && !(wants("buffers") && writeBuffer()))
    return std::nullopt;
  return buffers[pickRecent(buffers.size())];
}

bool KernelWriter::writeBuffer() {
  Type type = tiles.empty() || chance(50) ? Type{pickShape(), pickElement()}
                                          : pickTile().type;
  if (!hasRoomFor(type))
    return false;
  makeBuffer(type, Range::Any);
  return true;
}

bool KernelWriter::writeView() {
  std::optional<Buffer> buffer = pickBuffer();
  if (!buffer)
    return false;
  const Dims &whole = buffer->type.shape;
  Dims offsets, shape, steps;
  pickWindow(whole, offsets, shape, steps);
  Buffer view;
  if (whole.size() > 1 && chance(20)) {
    view = getStage(*buffer, chance(30) ? getConstant(between(0, whole[0] - 1))
                                        : getIndexBelow(whole[0]));
    view.fastDim.reset();
  } else if (whole.size() > 1 && wants("transpose", 25)) {
    view = transpose(*buffer, pickOrder(whole.size()));
  } else if (wants("if", 15)) {
    std::string name = newName();
    std::string type = Type{shape, buffer->type.element}.getBufferText();
    emit("$ = scf.if $ -> $ {", {name, getCondition(), type});
    for (StringRef end : {"} else {", "}"}) {
      view = getSubview(*buffer, offsets, shape, steps, /*mayMove=*/true);
      emit("scf.yield $ : $", {view.name, type});
      emit(end);
      offsets.assign(offsets.size(), 0);
    }
    view.name = name;
  } else {
    view = getSubview(*buffer, offsets, shape, steps, /*mayMove=*/true);
  }
  buffers.push_back(view);
  if (wants("copies", 35))
    writeCopy();
  else
    writeLocalAccess();
  return true;
}

//===----------------------------------------------------------------------===//
// Plain accesses
//===----------------------------------------------------------------------===//

const std::string &KernelWriter::use(const Buffer &buffer) {
  unread.erase(buffer.allocation);
  return buffer.name;
}

Tile KernelWriter::localLoad(const Buffer &buffer, const Layout *layout) {
  Type type{buffer.type.shape, buffer.type.element, layout};
  return {define("tile.local_load $$ : $ -> $",
                 {use(buffer), getAttributes(), buffer.type.getBufferText(),
                  type.str()}),
          type, buffer.range};
}

void KernelWriter::localStore(const Buffer &buffer) {
  const Dims &shape = buffer.type.shape;
  Tile tile =
      getTile({shape, buffer.type.element, pickLayout(shape)}, buffer.range);
  emit("tile.local_store $, $$ : $ -> $",
       {use(tile), buffer.name, getAttributes(), tile.type.str(),
        buffer.type.getBufferText()});
  markWritten(buffer);
}

bool KernelWriter::writeLocalAccess() {
  std::optional<Buffer> buffer = pickBuffer();
  bool isWrite = chance(35);
  if (!buffer || !acquire(*buffer, isWrite))
    return false;
  if (isWrite)
    localStore(*buffer);
  else
    add(localLoad(*buffer, pickLayout(buffer->type.shape)));
  return true;
}
