//===- GlobalMemory.cpp - The arrays that a launch can reach --------------===//

#include "GlobalMemory.h"

#include "tile/Runtime/ElementType.h"

using namespace tile;
using namespace tile::sim;

/// What CUDA aligns an allocation to. An argument keeps its place within that.
static constexpr uintptr_t kAllocationAlignment = 256;

static_assert(std::atomic<Claim>::is_always_lock_free);

//===----------------------------------------------------------------------===//
// Ownership
//===----------------------------------------------------------------------===//

Ownership::Ownership(std::byte *first, std::byte *last, unsigned granuleBits)
    : begin(reinterpret_cast<uintptr_t>(first)),
      end(reinterpret_cast<uintptr_t>(last)), granuleBits(granuleBits),
      directory(end / kPageBytes - begin / kPageBytes + 1) {}

Ownership::Page &Ownership::getPage(uintptr_t address) {
  std::atomic<Page *> &entry =
      directory[address / kPageBytes - begin / kPageBytes];
  if (Page *page = entry.load(std::memory_order_acquire))
    return *page;

  std::lock_guard lock(mutex);
  if (Page *page = entry.load())
    return *page;
  Page &page = pages.emplace_back();
  page.claims = std::vector<std::atomic<Claim>>(8 * kPageBytes / granuleBits);
  uintptr_t start = llvm::alignDown(address, kPageBytes);
  uintptr_t first = std::max(start, begin);
  std::memcpy(&page.original[first - start], reinterpret_cast<void *>(first),
              std::min(start + kPageBytes, end) - first);
  entry.store(&page, std::memory_order_release);
  return page;
}

std::optional<Claim> Ownership::stake(std::byte *byte, unsigned bit,
                                      Claim claim) {
  auto address = reinterpret_cast<uintptr_t>(byte + bit / 8);
  std::atomic<Claim> &entry =
      getPage(address).claims[(address % kPageBytes * 8 + bit % 8) >>
                              llvm::countr_zero(granuleBits)];
  Claim old = entry.load(std::memory_order_relaxed), next;
  do {
    auto both = Claim::Kind(old.kind | claim.kind);
    bool isAlone =
        old.kind == Claim::None || (old.block == claim.block && !old.isCommon);
    if (!isAlone && both == Claim::Write)
      return old;
    if (both == old.kind && (isAlone || old.isCommon))
      return std::nullopt;
    next = claim.kind > old.kind ? claim : old;
    next.kind = both;
    next.isCommon = !isAlone;
  } while (!entry.compare_exchange_weak(old, next, std::memory_order_relaxed));
  return std::nullopt;
}

void Ownership::rollBack() {
  for (auto [index, entry] : llvm::enumerate(directory)) {
    Page *page = entry.exchange(nullptr);
    if (!page)
      continue;
    uintptr_t start = (begin / kPageBytes + index) * kPageBytes;
    for (uintptr_t address = std::max(start, begin);
         address < std::min(start + kPageBytes, end); ++address)
      for (unsigned bit = 0; bit < 8; bit += granuleBits)
        if (page->claims[(8 * (address - start) + bit) / granuleBits]
                .load()
                .kind > Claim::Read)
          *reinterpret_cast<std::byte *>(address) =
              page->original[address - start];
  }
  pages.clear();
}

//===----------------------------------------------------------------------===//
// GlobalArray
//===----------------------------------------------------------------------===//

GlobalArray::GlobalArray(std::string name, uint64_t address,
                         const Argument &argument, unsigned elementBits,
                         bool isWritable)
    : name(std::move(name)), base(address),
      data(static_cast<std::byte *>(argument.data)), sizes(argument.sizes),
      strides(argument.strides), elementBits(elementBits), writable(isWritable),
      lowestElement(argument.offset) {
  if (llvm::is_contained(sizes, 0))
    return;
  for (auto [dim, size, stride] : llvm::enumerate(sizes, strides)) {
    if (size == 1 || stride == 0)
      continue;
    axes.push_back({unsigned(dim), size, std::abs(stride), 0});
    lowestElement += std::min<int64_t>(0, (size - 1) * stride);
  }
  llvm::sort(axes, [](Axis a, Axis b) { return a.stride > b.stride; });
  int64_t reach = 0;
  for (Axis &axis : llvm::reverse(axes)) {
    axis.innerReach = reach;
    hasGaps |= axis.stride > reach + 1;
    reach += (axis.size - 1) * axis.stride;
  }
  beginByte = llvm::divideFloorSigned(lowestElement * this->elementBits, 8);
  endByte = llvm::divideCeilSigned(
      (lowestElement + reach + 1) * this->elementBits, 8);
}

/// Finds steps along the axes from `axis` on that add up to `offset`. Unless
/// elements overlap or interleave, each axis has only one candidate.
bool GlobalArray::locate(int64_t offset, unsigned axis,
                         MutableArrayRef<int64_t> steps) const {
  if (offset < 0 || axis == axes.size())
    return offset == 0;
  auto [dim, size, stride, innerReach] = axes[axis];
  for (int64_t step = std::min(offset / stride, size - 1);
       step >= 0 && offset - step * stride <= innerReach; --step) {
    steps[axis] = step;
    if (locate(offset - step * stride, axis + 1, steps))
      return true;
  }
  return false;
}

/// The distance from the lowest element to the one that holds a bit.
int64_t GlobalArray::getElementOffset(uint64_t address, unsigned bit) const {
  return llvm::divideFloorSigned(int64_t(address - base) * 8 + bit,
                                 elementBits) -
         lowestElement;
}

bool GlobalArray::contains(uint64_t address, unsigned bytes) const {
  auto byte = int64_t(address - base);
  if (byte < beginByte || byte + bytes > endByte)
    return false;
  if (!hasGaps)
    return true;

  // Half a byte is enough to make the whole one accessible.
  int64_t perByte = std::max<int64_t>(1, 8 / elementBits);
  SmallVector<int64_t, 8> steps(axes.size());
  for (int64_t next = getElementOffset(address),
               last = getElementOffset(address + bytes - 1);
       next <= last;) {
    int64_t skipped = 0;
    while (!locate(next + skipped, 0, steps))
      if (++skipped == perByte)
        return false;
    int64_t run = axes.back().stride == 1 ? axes.back().size - steps.back() : 1;
    next += llvm::alignTo(skipped + run, perByte);
  }
  return true;
}

bool GlobalArray::containsBit(uint64_t address, unsigned bit) const {
  SmallVector<int64_t, 8> steps(axes.size());
  return locate(getElementOffset(address, bit), 0, steps);
}

std::string GlobalArray::describe(uint64_t address, unsigned bit) const {
  int64_t offset = getElementOffset(address, bit);
  SmallVector<int64_t> steps(axes.size()), indices(sizes.size());
  if (!locate(offset, 0, steps)) {
    int64_t rest = offset;
    for (auto [axis, step] : llvm::zip_equal(axes, steps)) {
      step = rest / axis.stride;
      rest %= axis.stride;
    }
    if (rest != 0)
      return formatv("offset {0} of {1}", offset, name);
  }
  for (auto [axis, step] : llvm::zip_equal(axes, steps))
    indices[axis.dim] = strides[axis.dim] > 0 ? step : axis.size - 1 - step;
  return formatv("element {0} of {1}", formatList(indices), name);
}

std::string GlobalArray::describeExtent() const {
  return formatv("sizes {0} and strides {1}", formatList(sizes),
                 formatList(strides));
}

//===----------------------------------------------------------------------===//
// GlobalMemory
//===----------------------------------------------------------------------===//

uint64_t GlobalMemory::add(std::string name, const Argument &argument,
                           unsigned elementBits, bool isWritable,
                           uint64_t misalignment) {
  // The middle of the array's range leaves room for negative offsets.
  uint64_t address =
      (uint64_t(2 * arrays.size() + 3) << (kArrayShift - 1)) + misalignment;
  arrays.emplace_back(std::move(name), address, argument, elementBits,
                      isWritable);
  return address;
}

void GlobalMemory::addArguments(const Manifest &manifest,
                                MutableArrayRef<Argument> arguments) {
  for (auto [index, parameter, argument] :
       llvm::enumerate(manifest.parameters, arguments)) {
    if (parameter.kind != Parameter::Kind::Memref)
      continue;
    ElementType type = cantFail(ElementType::get(parameter.elementType));
    argument.data = reinterpret_cast<void *>(
        add(formatv("argument {0}", index), argument, type.getStorageBits(),
            parameter.isWritten,
            reinterpret_cast<uintptr_t>(argument.data) % kAllocationAlignment));
  }
}

uint64_t GlobalMemory::addConstant(StringRef name,
                                   std::vector<std::byte> bytes) {
  std::vector<std::byte> &kept = constants.emplace_back(std::move(bytes));
  Argument array{
      .data = kept.data(), .sizes = {int64_t(kept.size())}, .strides = {1}};
  return add(("the bytes of @" + name).str(), array, /*elementBits=*/8,
             /*isWritable=*/false, /*misalignment=*/0);
}

void GlobalMemory::trackOwnership(unsigned granuleBits) {
  auto getBegin = [](GlobalArray *array) {
    return array->data + array->beginByte;
  };
  SmallVector<GlobalArray *> sorted;
  for (GlobalArray &array : arrays)
    if (array.beginByte != array.endByte)
      sorted.push_back(&array);
  llvm::sort(sorted, [&](GlobalArray *a, GlobalArray *b) {
    return std::less()(getBegin(a), getBegin(b));
  });

  for (ArrayRef<GlobalArray *> rest = sorted; !rest.empty();) {
    std::byte *begin = getBegin(rest.front()), *end = begin + 1;
    ArrayRef<GlobalArray *> group = rest.take_while([&](GlobalArray *array) {
      if (getBegin(array) >= end)
        return false;
      end = std::max(end, array->data + array->endByte);
      return true;
    });
    rest = rest.drop_front(group.size());
    if (llvm::none_of(group, std::mem_fn(&GlobalArray::isWritable)))
      continue;
    Ownership &ownership = ownerships.emplace_back(begin, end, granuleBits);
    for (GlobalArray *array : group)
      array->ownership = &ownership;
  }
}

void GlobalMemory::rollBack() {
  for (Ownership &ownership : ownerships)
    ownership.rollBack();
}
