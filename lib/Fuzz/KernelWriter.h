//===- KernelWriter.h - A kernel that is being made -------------*- C++ -*-===//
//
// The writer emits text from top to bottom. Each statement picks its operands
// from what is in scope, or makes them, down to new kernel arguments.
//
// Random choices are made in separate statements or within braces, never among
// a call's arguments, whose order of evaluation differs between compilers.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_FUZZ_KERNELWRITER_H
#define TILE_LIB_FUZZ_KERNELWRITER_H

#include "tile/Fuzz/Generator.h"
#include "tile/Layout/LayoutSpec.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <deque>
#include <random>
#include <set>

namespace tile::fuzz {

/// What stands for a `$` in a pattern. A list is joined by commas.
struct Text : std::string {
  using std::string::string;
  Text(std::string text) : std::string(std::move(text)) {}
  Text(StringRef text) : std::string(text) {}
  Text(int64_t number) : std::string(std::to_string(number)) {}
  Text(const Dims &numbers);
  Text(const SmallVector<std::string> &items);
};
using Names = SmallVector<std::string>;

std::string substitute(StringRef pattern, std::initializer_list<Text> values);

ElementType getElement(StringRef name);
int64_t countElements(ArrayRef<int64_t> shape);

/// Whether `element` is an 8-bit or 4-bit float.
bool isNarrowFloat(ElementType element);

/// The elements in 16 bytes, the unit of the fast copies.
int64_t getChunk(ElementType element);

Dims permute(const Dims &shape, const Dims &order);

/// How a transpose spells its order, and a window its steps.
Names getOrderOption(const Dims &order);
std::string getStepText(const Dims &steps);

/// The names of `count` results of the op called `name`.
Names getResults(const std::string &name, int64_t first, int64_t count);

struct Layout {
  std::string alias;
  LayoutSpec spec;
};

/// The type of a tile or a buffer, or of a scalar if the shape is empty.
struct Type {
  Dims shape;
  ElementType element;
  const Layout *layout = nullptr;

  std::string str() const;
  std::string getBufferText() const;
  Type with(ElementType other) const { return {shape, other, layout}; }
};

/// What is known of the elements of a tile.
enum class Range {
  /// Integers from -3 to 3.
  Small,
  /// Integers far below 2^24, as dots of small ones give.
  Sum,
  Any,
};

struct Tile {
  std::string name;
  Type type;
  Range range = Range::Any;
};

/// A buffer or a view. All of it is written, or is being copied to.
struct Buffer {
  std::string name;
  Type type;
  /// Tells allocations apart, and gives the nesting depth of this one.
  int64_t allocation = 0;
  int depth = 0;
  /// Holds for all that is ever written to it.
  Range range = Range::Any;
  /// The dimension along which a copy may be forced to be cp.async.
  std::optional<int64_t> fastDim;
  bool suitsTma = false;
};

/// What an access asks of a memref argument.
struct ArrayNeeds {
  /// An array that may be written has a part for each block.
  bool isWritable = false;
  Range range = Range::Any;
  /// Rows along this dimension of the tile are contiguous and 16-byte aligned.
  std::optional<int64_t> fastDim;
};

struct Array {
  std::string name;
  ElementType element;
  ArrayNeeds traits;
  size_t tileRank = 0;
  Dims sizes;
  bool hasStaticSizes = false;
  /// As in the type; none for the identity layout.
  Names strides;
  std::string type;
  /// Whether only the op that it was made for may touch it.
  bool isExclusive = false;
};

/// The operand of an access, as in `%m[%i, %j]`, and the memref's type.
struct GlobalWindow {
  std::string operand;
  std::string type;
};

/// A copy that has not been waited for.
struct Copy {
  Buffer buffer;
  const Array *array = nullptr;
  bool isStore = false;
  StringRef via;
  std::string token;
  /// It may be waited for only at this nesting depth.
  int depth = 0;
  /// Whether its region must yield its token, or another in its place.
  bool isCargo = false;
};

/// All of a dot but its operands.
struct Dot {
  Type sum;
  Type a, b;
  Names options;
};

/// A value that passes through an `scf` op.
struct Carried {
  std::string name;
  std::string type;
};

/// What a loop or a branch carries; `values` has the tiles and then the tokens.
struct Cargo {
  std::vector<Tile> tiles;
  std::vector<Copy> copies;
  SmallVector<Carried> values;
};

struct Pipeline;
struct Stream;

Range getOperandRange(const Dot &dot);

class KernelWriter {
public:
  KernelWriter(uint64_t seed, const GeneratorOptions &options);

  FuzzCase write();

private:
  // Choices and text: KernelWriter.cpp
  int64_t between(int64_t least, int64_t greatest);
  bool chance(int percent) { return between(0, 99) < percent; }
  /// A chance that is none if `feature` is left out.
  bool wants(StringRef feature, int percent = 100);
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }
  /// An index below `size`, most likely one of the last.
  size_t pickRecent(size_t size);
  Dims pickOrder(size_t rank);
  ElementType pickElement();
  Dims pickShape();

  void emit(StringRef pattern, std::initializer_list<Text> values = {});
  std::string newName(StringRef prefix = "v");
  /// Emits an op that has one result, and returns the name of that.
  std::string define(StringRef pattern,
                     std::initializer_list<Text> values = {});
  /// The attribute dictionary of a tile op, which now and then is kept.
  std::string getAttributes(Names options = {});
  std::string addArgument(StringRef type, FuzzArgument argument);
  void writeStatements(int64_t count);

  // Layouts: Layouts.cpp
  const Layout *addLayout(const LayoutSpec &spec);
  Dims spreadBits(size_t rank, unsigned numBits);
  BlockedSpec pickBlocked(ArrayRef<int64_t> shape);
  MmaSpec pickMma(size_t rank, bool allowsVersion3);
  Bases pickBases(ArrayRef<int64_t> shape);
  LinearSpec pickLinear(ArrayRef<int64_t> shape);
  LayoutSpec pickThreadSpec(ArrayRef<int64_t> shape);
  LayoutSpec pickSharedSpec(const Type &type);
  bool fits(const LayoutSpec &spec, ArrayRef<int64_t> shape) const;
  /// Null, for no layout, about as often as the kernel likes.
  const Layout *pickLayout(ArrayRef<int64_t> shape);
  const Layout *pickNeighbour(const Type &type);
  const Layout *pickSharedLayout(const Type &type);

  // Scalars and global memory: Arrays.cpp
  std::string getLiteral(ElementType element, Range range);
  std::string getScalar(ElementType element, Range range);
  std::string getConstant(int64_t index);
  /// `index`, as a constant or as an argument.
  std::string getIndex(int64_t index);
  /// An index from 0 to `count` - 1 that only the run knows.
  std::string getIndexBelow(int64_t count);
  std::string getCondition();
  Dims pickSizes(ArrayRef<int64_t> shape, bool isWritable);
  const Array &addArray(const Type &type, ArrayNeeds needs,
                        bool isExclusive = false);
  /// An array that may be accessed at once.
  const Array &getArray(const Type &type, ArrayNeeds needs,
                        bool mayBeWritten = true);
  std::string getStart(const Array &array, size_t dim, int64_t extent,
                       StringRef via);
  GlobalWindow getWindow(const Array &array, ArrayRef<int64_t> shape,
                         StringRef via = "");
  std::string getFill(ElementType element, Range range);
  Tile load(const Type &type, Range range);
  void store(const Tile &tile, bool isExact = true);
  bool writeLoad();
  bool writeStore();
  bool writeScalarStore();

  // Tiles: Tiles.cpp
  Tile add(Tile tile);
  const std::string &use(const Tile &tile);
  Tile pickTile();
  Tile getTile(const Type &type, Range range = Range::Any);
  Tile makeConstant(const Type &type, Range range);
  Tile convert(const Tile &tile, const Layout *layout, bool isKept = false);
  Type deriveType(const Type &source, const Dims &shape);
  Tile slice(const Tile &tile, const Dims &offsets, const Dims &shape,
             const Dims &steps);
  void pickWindow(const Dims &whole, Dims &offsets, Dims &shape, Dims &steps);
  Tile concat(ArrayRef<Tile> pieces, int64_t dim);
  bool writeConversion();
  bool writeSlice();
  bool writeCut();
  bool writeConcat();
  bool writeTranspose();
  bool writePrint();

  // Reshapes, reductions and scans: Shapes.cpp
  Tile reshape(StringRef op, const Tile &tile, const Dims &shape,
               StringRef option = "");
  Tile expand(const Tile &tile, int64_t dim);
  Tile makeIota(const Type &type, int64_t dim);
  Tile makeBroadcast(const Type &type);
  StringRef pickCombiner(const Tile &tile);
  Names combinePairs(ArrayRef<Tile> left, ArrayRef<Tile> right, bool isScan);
  bool writeReshape();
  bool writeBitcast();
  bool writeDequantize();
  bool writeJoin();
  bool writeCombination();

  // Accesses that tiles steer: Masked.cpp
  std::string getMask(const Type &local);
  std::string getRows(const Type &local, bool mayRepeat);
  bool writeMaskedLoad();
  bool writeMaskedStore();

  // Elementwise ops: Arithmetic.cpp
  Tile apply(StringRef op, ArrayRef<Tile> operands);
  /// Integers are taken as signed or not at random, unless `isSigned`.
  Tile cast(const Tile &tile, ElementType to, bool isSigned = false);
  Tile bitcast(const Tile &tile);
  Tile makeSmall(const Tile &tile, ElementType element);
  Tile compare(const Tile &left, const Tile &right);
  Tile combine(const Tile &left, const Tile &right);
  Tile transform(const Tile &tile);
  bool writeArithmetic();
  bool writeMath();

  // Buffers: Buffers.cpp
  bool hasRoomFor(const Type &type, int64_t count = 1) const;
  Buffer planBuffer(const Type &type, Range range, bool isStage);
  Buffer allocate(Buffer plan, int64_t numStages = 0);
  Buffer getStage(const Buffer &ring, const std::string &index);
  Buffer getSubview(const Buffer &buffer, const Dims &offsets,
                    const Dims &shape, const Dims &steps, bool mayMove);
  Buffer transpose(const Buffer &buffer, const Dims &order);
  void fill(const Buffer &buffer);
  Buffer makeBuffer(const Type &type, Range range);
  std::optional<Buffer> pickBuffer();
  const std::string &use(const Buffer &buffer);
  void markWritten(const Buffer &buffer) { unread.insert(buffer.allocation); }
  bool isUnread(const Buffer &buffer) const {
    return unread.contains(buffer.allocation);
  }
  Tile localLoad(const Buffer &buffer, const Layout *layout);
  void localStore(const Buffer &buffer);
  bool writeBuffer();
  bool writeView();
  bool writeLocalAccess();

  // Copies: Copies.cpp
  /// Waits for each copy that `conflicts`, unless one is out of reach.
  bool waitFor(function_ref<bool(const Copy &)> conflicts);
  bool acquire(const Buffer &buffer, bool isWrite);
  bool acquire(const Array &array, bool isWrite);
  Copy planCopy(const Buffer &buffer, bool isStore, bool mayBeWritten = true);
  Names pickCopyOptions(const Copy &copy);
  std::string start(const Copy &copy, StringRef condition = "");
  void startAndTrack(Copy copy, StringRef condition = "");
  bool writeCopy();
  bool writeWait();

  // Dots: Dots.cpp
  Dot planDot(ArrayRef<int64_t> shapeOfA = {});
  const Layout *pickOperandLayout(const Dot &dot, int64_t index);
  Carried getOperand(const Dot &dot, int64_t index, const Buffer &buffer);
  Carried getOperand(const Dot &dot, int64_t index);
  Tile multiply(const Dot &dot, const Carried &a, const Carried &b, Tile c);
  bool writeDot();

  // Control flow: ControlFlow.cpp
  using LoopBody = function_ref<Names(const std::string &trip, Names values)>;
  /// Calls `write` in a new scope, stores what it left unused, ends its copies
  /// and then calls `finish`.
  void writeRegion(function_ref<void()> write,
                   function_ref<void()> finish = nullptr);
  std::string pickTripCount();
  Names writeLoop(ArrayRef<Carried> carried, const std::string &numTrips,
                  LoopBody body, int64_t numStages = 0);
  Cargo pickCargo();
  void unload(const Cargo &cargo, ArrayRef<std::string> values);
  Names writeCarrier(const Cargo &cargo, ArrayRef<std::string> values,
                     StringRef counter);
  bool writeFor();
  bool writeIf();
  bool writeRing();

  // Kernels like a GEMM or attention: Pipelines.cpp
  void planPipelineKernel();
  Dot planWideDot(ElementType input, int64_t m, int64_t k, int64_t mostN);
  Stream planStream(const Type &type, const Dims &counts, Range range);
  Pipeline planPipeline();
  std::string getTileWindow(const Array &array, const Dims &shape,
                            const Names &place);
  Carried fetch(const Stream &stream, Names place);
  std::string change(const std::string &name, const Type &type);
  Tile subtractMaximum(const Tile &tile);
  void writeTrip(const Pipeline &plan, const Names &place,
                 const std::optional<Carried> &fixedA, Names &sums);
  Names writeTrips(const Pipeline &plan, const std::string &row,
                   const std::string &column, const Names &sums);
  void writeResultTile(const Pipeline &plan, const std::string &row,
                       const std::string &column);
  void writePipeline();

  const GeneratorOptions &options;
  std::mt19937_64 engine;
  FuzzCase result;

  int64_t numWarps = 1;
  int64_t warpSize = 32;
  int64_t numBlocks = 1;
  int64_t clusterSize = 1;
  /// Whether tiles may be of a real kernel's size, which is slow to check.
  bool isLarge = false;
  bool isPipeline = false;
  /// The chances, in percent, that differ from kernel to kernel.
  int layoutChance = 0, oddChance = 0, raggedChance = 0, narrowChance = 0;

  std::string body;
  Names parameters, attributes;
  int64_t numNames = 0;
  int depth = 0;
  int indent = 0;
  int64_t sharedBytes = 0;
  std::deque<Layout> layouts;
  std::deque<Array> arrays;

  // What is in scope.
  std::vector<Tile> tiles;
  std::vector<Buffer> buffers;
  std::vector<Copy> copies;
  /// Indices of at least 0 that change as the kernel runs.
  Names counters;
  std::string blockNumber;
  llvm::StringSet<> used;
  /// The allocations that have been written since they were last read.
  std::set<int64_t> unread;
};

} // namespace tile::fuzz

#endif // TILE_LIB_FUZZ_KERNELWRITER_H
