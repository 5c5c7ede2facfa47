//===- Npy.cpp - Elements to and from .npy files --------------------------===//

#include "tile/HostData/Npy.h"

#include "llvm/Support/EndianStream.h"

using namespace tile;
using Index = HostArray::Index;

/// The kinds of dtype that `type` travels as, the usual one first.
static StringRef getKinds(ElementType type) {
  if (type.isPacked())
    return "u";
  if (type.bitWidth == 1)
    return "bui";
  if (!type.isFloat())
    return "iu";
  // ml_dtypes saves the types that NumPy lacks as raw bytes, but for this one.
  if (type.name == "f8E5M2")
    return "uVf";
  return llvm::is_contained({"f16", "f32", "f64"}, type.name) ? "f" : "uV";
}

static unsigned getItemBytes(ElementType type) {
  return llvm::divideCeil(type.bitWidth, 8);
}

static int64_t getElementsPerItem(ElementType type) {
  return type.isPacked() ? 8 / type.bitWidth : 1;
}

static std::string getDtypeName(char kind, unsigned itemBytes) {
  if (kind == 'b')
    return "bool";
  StringRef stem = kind == 'i'   ? "int"
                   : kind == 'u' ? "uint"
                   : kind == 'f' ? "float"
                                 : "void";
  return formatv("{0}{1}", stem, 8 * itemBytes);
}

Expected<SmallVector<int64_t>>
NpyFile::getSizes(const Parameter &parameter,
                  std::optional<int64_t> width) const {
  Expected<ElementType> type = ElementType::get(parameter.elementType);
  if (!type)
    return type.takeError();
  if (!getKinds(*type).contains(kind) || itemBytes != getItemBytes(*type))
    return makeError(
        "expected {0}{1} for elements of type {2}, got {3}; {4}",
        type->isPacked() ? "packed " : "",
        getDtypeName(getKinds(*type)[0], getItemBytes(*type)),
        parameter.elementType, getDtypeName(kind, itemBytes),
        type->isPacked() ? "put the lower index in the lower bits of a byte"
        : getKinds(*type).contains('V') ? "save their bits, with view()"
                                        : "convert the array with astype()");

  SmallVector<int64_t> sizes = shape;
  if (!type->isPacked() && width)
    return makeError("a width is for packed types, not for {0}", type->name);
  if (!type->isPacked() || sizes.empty() ||
      sizes.size() != parameter.sizes.size())
    return sizes;
  int64_t perByte = getElementsPerItem(*type);
  if (!width)
    width = parameter.sizes.back();
  if (!width)
    width = std::min(shape.back(), INT64_MAX / perByte) * perByte;
  if (llvm::divideCeilSigned(*width, perByte) != shape.back())
    return makeError("a row of {0} packed {1} takes {2} bytes, but the file's "
                     "last extent is {3}",
                     *width, parameter.elementType,
                     llvm::divideCeilSigned(*width, perByte), shape.back());
  sizes.back() = *width;
  return sizes;
}

static uint64_t readElement(const NpyFile &file, Index index,
                            ElementType type) {
  size_t rank = index.size();
  int64_t perItem = getElementsPerItem(type), item = 0;
  for (size_t step = 0; step < rank; ++step) {
    size_t dim = file.isFortranOrder ? rank - 1 - step : step;
    bool isPacked = type.isPacked() && dim == rank - 1;
    item =
        item * file.shape[dim] + (isPacked ? index[dim] / perItem : index[dim]);
  }
  const uint8_t *bytes = file.data.bytes_begin() + item * file.itemBytes;
  uint64_t bits = 0;
  for (unsigned i = 0; i < file.itemBytes; ++i)
    bits = bits << 8 | bytes[file.isBigEndian ? i : file.itemBytes - 1 - i];
  if (type.isPacked() && rank > 0)
    bits >>= index.back() % perItem * type.bitWidth;
  return type.bitWidth == 1 ? bits != 0 : bits & llvm::maxUIntN(type.bitWidth);
}

Error NpyFile::copyTo(HostArray &array) const {
  ElementType type = array.getType();
  array.forEachIndex(
      [&](Index index) { array.set(index, readElement(*this, index, type)); });
  bool isIntact = true;
  array.forEachIndex([&](Index index) {
    isIntact &= array.get(index) == readElement(*this, index, type);
  });
  if (!isIntact)
    return makeError("the memref's strides put elements that differ at one "
                     "address; pass a smaller array, or widen the strides");
  return Error::success();
}

static void writeHeader(const HostArray &array, char kind,
                        llvm::raw_ostream &os) {
  ElementType type = array.getType();
  auto shape = llvm::to_vector(array.getSizes());
  if (!shape.empty())
    shape.back() = llvm::divideCeil(shape.back(), getElementsPerItem(type));
  std::string header =
      formatv("'descr': '{0}{1}{2}', 'fortran_order': False, "
              "'shape': ({3}{4}), ",
              getItemBytes(type) == 1 ? '|' : '<', kind, getItemBytes(type),
              llvm::iterator_range(shape), shape.size() == 1 ? "," : "");
  header = "{" + header + "}";

  // Spaces and a newline pad the header, so that the data is aligned.
  constexpr StringRef kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kPrefixBytes = kMagic.size() + sizeof(uint16_t);
  size_t length =
      llvm::alignTo(kPrefixBytes + header.size() + 1, 64) - kPrefixBytes;
  os << kMagic;
  llvm::support::endian::write<uint16_t>(os, length, llvm::endianness::little);
  os << llvm::left_justify(header, length - 1) << '\n';
}

void tile::writeNpy(const HostArray &array, bool isUnsigned,
                    llvm::raw_ostream &os) {
  ElementType type = array.getType();
  StringRef kinds = getKinds(type);
  writeHeader(array, isUnsigned && kinds.contains('u') ? 'u' : kinds[0], os);

  uint64_t item = 0;
  unsigned numBits = 0;
  array.forEachIndex([&](Index index) {
    item |= array.get(index) << numBits;
    numBits += type.getStorageBits();
    bool endsRow = index.empty() || index.back() + 1 == array.getSizes().back();
    if (numBits < 8 && !endsRow)
      return;
    for (unsigned shift = 0; shift < numBits; shift += 8)
      os << static_cast<char>(item >> shift);
    item = numBits = 0;
  });
}
