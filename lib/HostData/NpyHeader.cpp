//===- NpyHeader.cpp - Parses the header of a .npy file -------------------===//

#include "tile/HostData/Npy.h"
#include "tile/Support/Limits.h"
#include "llvm/Support/DataExtractor.h"

using namespace tile;

namespace {
/// Reads a Python literal such as
/// {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
struct HeaderParser {
  bool consume(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  /// Items up to `close`, with commas between and perhaps after them.
  bool parseList(StringRef close, function_ref<bool()> parseItem) {
    while (!consume(close)) {
      if (!parseItem())
        return false;
      if (!consume(","))
        return consume(close);
    }
    return true;
  }

  bool parseString(StringRef &result) {
    char quote = consume("'") ? '\'' : consume("\"") ? '"' : 0;
    std::tie(result, text) = text.split(quote);
    return quote != 0;
  }

  bool parseExtent() {
    text = text.ltrim();
    int64_t &extent = shape->emplace_back();
    if (text.consumeInteger(10, extent) || extent < 0)
      return false;
    // Python 2 marked long integers.
    consume("L");
    return shape->size() <= kMaxMemrefRank;
  }

  bool parseField() {
    StringRef key;
    if (!parseString(key) || !consume(":"))
      return false;
    if (key == "descr")
      return !(isStructured = consume("[")) && parseString(type.emplace());
    if (key == "fortran_order")
      return isFortranOrder.emplace(consume("True")) || consume("False");
    shape.emplace(0);
    return key == "shape" && consume("(") &&
           parseList(")", [&] { return parseExtent(); });
  }

  bool parse() {
    return consume("{") && parseList("}", [&] { return parseField(); }) &&
           text.trim().empty() && type && isFortranOrder && shape;
  }

  StringRef text;
  bool isStructured = false;
  std::optional<StringRef> type;
  std::optional<bool> isFortranOrder;
  std::optional<SmallVector<int64_t>> shape;
};
} // namespace

static Error parseType(StringRef text, NpyFile &file) {
  StringRef rest = text.ltrim("<>|=");
  file.isBigEndian = text.starts_with(">");
  file.kind = rest.empty() ? '?' : rest.front();
  if (file.kind == 'O')
    return makeError(
        "the array holds pickled objects; save an array of numbers");
  if (!StringRef("biufV").contains(file.kind) ||
      rest.substr(1).getAsInteger(10, file.itemBytes) ||
      !llvm::is_contained({1u, 2u, 4u, 8u}, file.itemBytes))
    return makeError("unsupported dtype '{0}'; save an array of bool, integers "
                     "or floats of up to 64 bits",
                     text.take_front(16));
  return Error::success();
}

static Error checkDataSize(const NpyFile &file) {
  uint64_t numBytes = file.itemBytes;
  for (int64_t extent : file.shape)
    numBytes = llvm::SaturatingMultiply<uint64_t>(numBytes, extent);
  // Like numpy.load, ignore what follows the array.
  if (numBytes > file.data.size())
    return makeError(
        "the file is truncated: its shape needs {0} bytes of data, "
        "and it has {1}",
        numBytes, file.data.size());
  return Error::success();
}

Expected<NpyFile> NpyFile::parse(StringRef bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"))
    return makeError("this is a .npz archive, or one of torch.save; save one "
                     "array with numpy.save");
  if (bytes.starts_with('\x80'))
    return makeError("this is a pickle; save the array with numpy.save");
  if (!bytes.consume_front("\x93NUMPY"))
    return makeError("not a .npy file; write it with numpy.save");

  llvm::DataExtractor reader(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  llvm::DataExtractor::Cursor cursor(0);
  unsigned major = reader.getU8(cursor), minor = reader.getU8(cursor);
  uint32_t length = major == 1 ? reader.getU16(cursor) : reader.getU32(cursor);
  HeaderParser header{reader.getBytes(cursor, length)};
  bool isTruncated = llvm::errorToBool(cursor.takeError());
  if (major > 3 || (major == 0 && !isTruncated))
    return makeError("the file has .npy version {0}.{1}, expected 1 to 3",
                     major, minor);
  if (isTruncated)
    return makeError("the file is truncated within its header");
  // The header's newline has become two bytes, so every element has moved.
  if (header.text.ends_with('\r'))
    return makeError("the file's bytes were converted to CRLF line ends; copy "
                     "it again as a binary file");
  if (!header.parse())
    return makeError("{0}", header.isStructured
                                ? "the dtype is structured; save one field"
                                : "the .npy header is malformed");

  NpyFile file;
  file.isFortranOrder = *header.isFortranOrder;
  file.shape = *header.shape;
  file.data = bytes.drop_front(cursor.tell());
  if (Error error = parseType(*header.type, file))
    return error;
  if (Error error = checkDataSize(file))
    return error;
  return file;
}
