//===- HostArray.cpp - An array laid out for a memref ---------------------===//

#include "tile/HostData/HostArray.h"

#include "Random.h"
#include "Strides.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Endian.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace tile;
using llvm::support::endian::read64le;
using llvm::support::endian::write64le;

/// The noise on either side of the elements. Windows start and end on multiples
/// of a word, and this also lets any element be accessed as a whole word.
static constexpr int64_t kGuardBytes = 4096;
static constexpr int64_t kWordBytes = 8;

static void visitIndices(ArrayRef<int64_t> sizes,
                         function_ref<void(HostArray::Index)> visit) {
  if (llvm::is_contained(sizes, 0))
    return;
  SmallVector<int64_t> index(sizes.size());
  for (size_t dim = 1; dim > 0;) {
    visit(index);
    for (dim = sizes.size(); dim > 0 && ++index[dim - 1] == sizes[dim - 1];)
      index[--dim] = 0;
    if (sizes.empty())
      return;
  }
}

namespace {
/// Bits relative to an array's first element.
struct BitRange {
  int64_t begin, end;

  void extend(int64_t size, int64_t strideBits) {
    (strideBits < 0 ? begin : end) +=
        std::max<int64_t>(size - 1, 0) * strideBits;
  }
};
} // namespace

/// The first window, and how many there are along each dimension.
static BitRange getWindow(const Argument &view, int64_t elementBits,
                          SmallVectorImpl<int64_t> &counts) {
  auto dims = llvm::to_vector(llvm::seq(view.sizes.size()));
  llvm::sort(dims, [&](size_t a, size_t b) {
    return std::abs(view.strides[a]) < std::abs(view.strides[b]);
  });
  BitRange window{-8 * kGuardBytes, elementBits + 8 * kGuardBytes};
  counts.assign(dims.size(), 1);
  if (llvm::is_contained(view.sizes, 0))
    return window;
  for (size_t dim : dims) {
    int64_t strideBits = view.strides[dim] * elementBits;
    if (std::abs(strideBits) <= window.end - window.begin)
      window.extend(view.sizes[dim], strideBits);
    else
      counts[dim] = view.sizes[dim];
  }
  return window;
}

static Error checkFitsMemory(const Argument &view, int64_t elementBits) {
  SmallVector<int64_t> counts;
  BitRange window = getWindow(view, elementBits, counts);
  double bytes = static_cast<double>(window.end - window.begin) / 8;
  for (int64_t count : counts)
    bytes *= count;
  // A run holds up to four copies: the input, two results and a scratch one.
  int64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4;
  if (bytes > limit)
    return makeError("the array takes {0:f0} bytes, more than a quarter of "
                     "this machine's memory ({1}); use a smaller one",
                     bytes, limit);
  return Error::success();
}

/// The bits from a well-aligned address to the first element.
static int64_t getMisalignment(const Parameter &parameter, int64_t elementBits,
                               const Placement &placement) {
  // A promise is about the first element, so the pointer makes up for a static
  // offset; otherwise the pointer is what an allocator aligned.
  int64_t fixed = parameter.promise ? 0 : parameter.offset.value_or(0);
  return (fixed + placement.offset) * elementBits % (8 * kGuardBytes);
}

Expected<HostArray> HostArray::allocate(const Parameter &parameter,
                                        ArrayRef<int64_t> sizes,
                                        const Placement &placement,
                                        uint64_t seed) {
  Expected<ElementType> type = ElementType::get(parameter.elementType);
  if (!type)
    return type.takeError();
  Expected<Argument> view = chooseView(parameter, *type, sizes, placement);
  if (!view)
    return view.takeError();
  int64_t elementBits = type->getStorageBits();
  if (Error error = checkFitsMemory(*view, elementBits))
    return error;

  BitRange range{0, elementBits};
  if (!llvm::is_contained(sizes, 0))
    for (auto [size, stride] : llvm::zip_equal(sizes, view->strides))
      range.extend(size, stride * elementBits);
  int64_t firstBit = llvm::alignTo(-range.begin, 8 * kGuardBytes) +
                     8 * 3 * kGuardBytes +
                     getMisalignment(parameter, elementBits, placement);
  int64_t dataBit = firstBit - view->offset * elementBits;
  if (dataBit % 8 != 0)
    return makeError("the array cannot start at that place within a byte; "
                     "declare the memref with 'offset: ?'");

  HostArray array(*type, *view);
  array.dataByte = dataBit / 8;
  if (Error error = array.map((firstBit + range.end) / 8 + 2 * kGuardBytes))
    return error;
  array.fillWithNoise(seed);
  return array;
}

Error HostArray::map(size_t numBytes) {
  void *bytes = mmap(nullptr, numBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED)
    return makeError("cannot reserve {0} bytes for the array: {1}", numBytes,
                     std::strerror(errno));
  // A huge page behind each narrow window would fill the gaps after all.
  madvise(bytes, numBytes, MADV_NOHUGEPAGE);
  storage.reset(static_cast<uint8_t *>(bytes),
                [=](uint8_t *start) { munmap(start, numBytes); });
  numStorageBytes = numBytes;
  return Error::success();
}

void HostArray::fillWithNoise(uint64_t seed) {
  // Narrower floats have too few NaNs to tell one array's from another's.
  uint64_t nans = 0;
  if (type.isFloat() && type.bitWidth >= 16)
    nans = llvm::APInt::getSplat(
               64, llvm::APFloat::getQNaN(*type.semantics).bitcastToAPInt())
               .getZExtValue();
  Random random(~seed);
  forEachWindow([&](size_t start, size_t size) {
    for (size_t byte = start; byte < start + size; byte += kWordBytes)
      write64le(storage.get() + byte, random.next() | nans);
  });
}

Expected<HostArray> HostArray::clone() const {
  HostArray copy(type, view);
  copy.dataByte = dataByte;
  if (Error error = copy.map(getStorage().size()))
    return error;
  forEachWindow([&](size_t start, size_t size) {
    std::memcpy(copy.storage.get() + start, storage.get() + start, size);
  });
  return copy;
}

Argument HostArray::getArgument(uint8_t *base) const {
  Argument argument = view;
  // With a large offset the pointer lies outside the storage.
  argument.data =
      reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(base) + dataByte);
  return argument;
}

int64_t HostArray::getBitPosition(Index index) const {
  int64_t position = view.offset;
  for (size_t dim = 0; dim < index.size(); ++dim)
    position += index[dim] * view.strides[dim];
  return 8 * dataByte + position * type.getStorageBits();
}

uint64_t HostArray::get(Index index) const {
  int64_t bit = getBitPosition(index);
  return read64le(storage.get() + (bit >> 3)) >> (bit & 7) &
         llvm::maxUIntN(type.getStorageBits());
}

void HostArray::set(Index index, uint64_t bits) {
  int64_t bit = getBitPosition(index);
  uint8_t *first = storage.get() + (bit >> 3);
  bits &= llvm::maxUIntN(type.bitWidth);
  if (type.isPacked()) {
    *first &= ~(llvm::maxUIntN(type.bitWidth) << (bit & 7));
    *first |= bits << (bit & 7);
    return;
  }
  for (unsigned shift = 0; shift < type.getStorageBits(); shift += 8)
    *first++ = bits >> shift;
}

void HostArray::forEachIndex(function_ref<void(Index)> visit) const {
  visitIndices(view.sizes, visit);
}

void HostArray::forEachWindow(
    function_ref<void(size_t start, size_t size)> visit) const {
  SmallVector<int64_t> counts;
  BitRange window = getWindow(view, type.getStorageBits(), counts);
  visitIndices(counts, [&](Index index) {
    int64_t bit = getBitPosition(index);
    size_t start = llvm::alignDown((bit + window.begin) / 8, kWordBytes);
    visit(start, llvm::alignTo((bit + window.end) / 8, kWordBytes) - start);
  });
}

Expected<std::optional<int64_t>>
HostArray::findStrayWrite(const HostArray &before, bool isWritten) const {
  std::optional<HostArray> updated;
  if (isWritten) {
    if (Error error = before.clone().moveInto(updated))
      return error;
    forEachIndex([&](Index index) { updated->set(index, get(index)); });
  }
  const uint8_t *expected = (updated ? *updated : before).storage.get();
  std::optional<int64_t> stray;
  forEachWindow([&](size_t start, size_t size) {
    const uint8_t *actual = storage.get() + start;
    if (!stray && std::memcmp(actual, expected + start, size) != 0)
      stray = std::mismatch(actual, actual + size, expected + start).first -
              storage.get() - getBitPosition({}) / 8;
  });
  return stray;
}

SmallVector<Argument> tile::getArguments(ArrayRef<HostValue> values) {
  SmallVector<Argument> arguments;
  for (const HostValue &value : values) {
    const auto *array = std::get_if<HostArray>(&value);
    arguments.push_back(array ? array->getArgument()
                              : Argument{std::get<int64_t>(value)});
  }
  return arguments;
}

size_t tile::findFirstSharer(ArrayRef<HostValue> values, size_t index) {
  const auto &array = std::get<HostArray>(values[index]);
  return llvm::find_if(values,
                       [&](const HostValue &value) {
                         const auto *other = std::get_if<HostArray>(&value);
                         return other && other->isSharedWith(array);
                       }) -
         values.begin();
}
