//===- Picture.cpp - A tile as a labelled grid ----------------------------===//

#include "tile/Explain/Picture.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/LayoutSpec.h"

using namespace tile;

/// The bytes of the widest access, which is the unit that swizzles move.
constexpr int64_t kChunkBytes = kMaxVectorBits / 8;

/// The most replicas that a picture lists, as a logarithm.
constexpr unsigned kMaxReplicaBits = 10;

std::string Picture::getRowName(int64_t row) const {
  std::string name;
  for (int64_t extent : llvm::reverse(
           shape.getExtents().drop_back(std::min(1u, shape.getRank())))) {
    name.insert(0, std::to_string(row % extent) + (name.empty() ? "" : ","));
    row /= extent;
  }
  return name;
}

int64_t Picture::getRunLength(int64_t cell) const {
  int64_t room = getNumColumns() - cell % getNumColumns(), length = 1;
  while (length < room && cells[cell + length] == cells[cell])
    ++length;
  return length;
}

int64_t Picture::getColumnWidth(int64_t charWidth, int64_t margin) const {
  int64_t width = 1;
  for (int64_t cell = 0, end = cells.size(); cell < end;) {
    int64_t length = getRunLength(cell);
    int64_t needed = int64_t(cells[cell].label.size()) * charWidth + margin;
    width = std::max(width, llvm::divideCeilSigned(needed, length));
    cell += length;
  }
  return width;
}

/// Whether there is room to label every element on its own.
static bool isSmall(const Picture &picture) {
  return picture.getNumColumns() <= 32 && picture.getNumRows() <= 64;
}

/// The packed coordinate of each cell; none if there are too many.
static std::vector<Bits> getCoordinates(const TileShape &shape) {
  std::vector<Bits> coordinates;
  if (shape.getNumElements() > kMaxPictureCells)
    return coordinates;
  coordinates.push_back(0);
  for (unsigned dim = 0; dim < shape.getRank(); ++dim) {
    std::vector<Bits> outer = std::exchange(coordinates, {});
    for (Bits start : outer)
      for (int64_t index = 0; index < shape[dim]; ++index)
        coordinates.push_back(start | shape.pack(dim, index));
  }
  return coordinates;
}

static std::string labelThread(int64_t thread, int64_t value, bool hasValue) {
  std::string label = "T" + std::to_string(thread);
  return hasValue ? label + ":" + std::to_string(value) : label;
}

static void addAddresses(Picture &picture, ArrayRef<Bits> coordinates,
                         const SharedLayout &buffer, unsigned elementBits) {
  Picture::Fact offsets = {"offset"}, bytes = {"byte address"},
                banks = {"bank"};
  for (Bits coordinate : coordinates) {
    offsets.values.push_back(buffer.getOffset(coordinate));
    bytes.values.push_back(offsets.values.back() * elementBits / 8);
    banks.values.push_back(bytes.values.back() / kBankBytes % kNumBanks);
  }
  llvm::append_values(picture.facts, std::move(offsets), std::move(bytes),
                      std::move(banks));
}

Picture tile::drawThreads(const ThreadLayout &threads, unsigned elementBits,
                          const std::optional<SharedLayout> &buffer) {
  Picture picture = {"", threads.shape};
  bool isDetailed = isSmall(picture);
  bool coloursWarps = !isDetailed && threads.getNumWarps() > 1;
  picture.caption =
      isDetailed ? "T5:2 is register 2 of thread 5." : "T5 is thread 5.";
  if (coloursWarps)
    picture.caption += formatv(" A warp, of {0} threads, has one colour.",
                               threads.getWarpSize());

  BitMatrix holders = threads.registers.concat(threads.getThreads());
  BitMatrix inverse =
      *holders.solve(BitMatrix::identity(threads.shape.getNumBits()));
  unsigned registerBits = threads.registers.size();
  Picture::Fact thread = {"thread"}, registers = {"register"};
  for (Bits alias : holders.getKernel().slice(0, kMaxReplicaBits).enumerate())
    if (alias) {
      thread.replicas.push_back(int64_t(alias >> registerBits));
      registers.replicas.push_back(int64_t(alias & lowBits(registerBits)));
    }
  if (!thread.replicas.empty())
    picture.caption += " Of an element's replicas, the first is shown.";

  std::vector<Bits> coordinates = getCoordinates(threads.shape);
  for (Bits coordinate : coordinates) {
    Bits holder = inverse.apply(coordinate);
    auto id = int64_t(holder >> registerBits);
    thread.values.push_back(id);
    registers.values.push_back(int64_t(holder & lowBits(registerBits)));
    picture.cells.push_back(
        {labelThread(id, registers.values.back(), isDetailed),
         (coloursWarps ? id / threads.getWarpSize() : id) % kNumColours});
  }
  llvm::append_values(picture.facts, std::move(thread), std::move(registers));
  SharedLayout rowMajor = SharedLayout::getDense(
      threads.shape, getRowMajorOrder(threads.shape.getRank()));
  addAddresses(picture, coordinates, buffer.value_or(rowMajor), elementBits);
  if (!buffer)
    for (Picture::Fact &fact : llvm::drop_begin(picture.facts, 2))
      fact.name.insert(0, "row-major ");
  return picture;
}

Picture tile::drawFirstRows(const ThreadLayout &threads, unsigned elementBits,
                            int64_t numRows) {
  Picture picture = drawThreads(threads, elementBits);
  if (picture.cells.empty())
    return picture;
  picture.caption = formatv("Rows 0 to {0} of {1}. T5 is thread 5.",
                            numRows - 1, picture.getNumRows());
  picture.shape = TileShape({numRows, picture.getNumColumns()});
  picture.cells.resize(picture.shape.getNumElements());
  for (Picture::Fact &fact : picture.facts)
    fact.values.resize(picture.cells.size());
  for (auto [cell, thread] : llvm::zip(picture.cells, picture.facts[0].values))
    cell.colour = thread % kNumColours;
  return picture;
}

Picture tile::drawBuffer(const SharedLayout &buffer, unsigned elementBits) {
  Picture picture = {"", buffer.getShape()};
  bool isDetailed = isSmall(picture);
  picture.caption =
      isDetailed
          ? "Each element's offset. Elements of one colour share four banks."
          : "b12 is a chunk of 16 bytes, in banks 12 to 15.";
  addAddresses(picture, getCoordinates(picture.shape), buffer, elementBits);
  for (auto [offset, byte] :
       llvm::zip(picture.facts[0].values, picture.facts[1].values)) {
    int64_t chunk = byte % kLineBytes / kChunkBytes;
    picture.cells.push_back(
        {isDetailed ? std::to_string(offset)
                    : "b" + std::to_string(chunk * kChunkBytes / kBankBytes),
         chunk});
  }
  return picture;
}

Picture tile::drawOffsets(const SwizzledLayout &layout) {
  Picture picture = {"The value at each coordinate."};
  SmallVector<int64_t> extents;
  for (const CuteLayout &mode : layout.layout.getModes())
    extents.push_back(mode.getSize());
  if (llvm::errorToBool(TileShape::verify(extents)))
    return picture;
  picture.shape = TileShape(extents);
  Picture::Fact indices = {"index"}, values = {"value"};
  for (Bits coordinate : getCoordinates(picture.shape)) {
    int64_t index = 0;
    for (unsigned dim = extents.size(); dim-- > 0;)
      index = index * extents[dim] + picture.shape.unpack(coordinate, dim);
    int64_t value = layout.apply(index);
    indices.values.push_back(index);
    values.values.push_back(value);
    picture.cells.push_back(
        {std::to_string(value), llvm::mod(value, kNumColours)});
  }
  llvm::append_values(picture.facts, std::move(values), std::move(indices));
  return picture;
}

Picture tile::drawThreadValues(const CuteLayout &layout,
                               const TileShape &tile) {
  Picture picture = {"", tile};
  bool isDetailed = isSmall(picture);
  picture.caption =
      isDetailed ? "T5:2 is value 2 of thread 5." : "T5 is thread 5.";
  if (std::max(layout.getSize(), tile.getNumElements()) > kMaxPictureCells)
    return picture;
  picture.cells.resize(tile.getNumElements());
  std::vector<int64_t> none(tile.getNumElements(), -1);
  picture.facts = {{"thread", none}, {"value", none}};
  for (int64_t thread = layout[0].getSize(); thread-- > 0;)
    for (int64_t value = layout[1].getSize(); value-- > 0;) {
      int64_t index = layout[0].apply(thread) + layout[1].apply(value);
      int64_t cell = index % tile[0] * tile[1] + index / tile[0];
      picture.cells[cell] = {labelThread(thread, value, isDetailed),
                             thread % kNumColours};
      picture.facts[0].values[cell] = thread;
      picture.facts[1].values[cell] = value;
    }
  return picture;
}
