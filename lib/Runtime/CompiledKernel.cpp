//===- CompiledKernel.cpp - The bundle file format ------------------------===//
//
// In little-endian order: the magic, a 32-bit version, then the manifest, the
// PTX and the cubin, each after its 64-bit length, and last the 64-bit XXH3
// hash of all that came before.
//
//===----------------------------------------------------------------------===//

#include "tile/Runtime/CompiledKernel.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/xxhash.h"

using namespace tile;

static constexpr StringRef kMagic = "\x89TILE\r\n\x1a";

void CompiledKernel::writeBundle(llvm::raw_ostream &os) const {
  std::string bytes(kMagic);
  llvm::raw_string_ostream stream(bytes);
  llvm::support::endian::Writer writer(stream, llvm::endianness::little);
  writer.write(kBundleVersion);
  std::string json = formatv("{0}", manifest.toJSON());
  for (StringRef section :
       {StringRef(json), StringRef(ptx), StringRef(cubin)}) {
    writer.write<uint64_t>(section.size());
    stream << section;
  }
  writer.write<uint64_t>(llvm::xxh3_64bits(bytes));
  os << bytes;
}

bool CompiledKernel::isBundle(StringRef bytes) {
  return bytes.starts_with(kMagic.take_until(llvm::isSpace));
}

Expected<CompiledKernel> CompiledKernel::readBundle(StringRef bytes) {
  if (!isBundle(bytes))
    return makeError("not a kernel bundle; make one with tile-compile --emit "
                     "bundle");
  if (!bytes.starts_with(kMagic))
    return makeError("the bundle is damaged, as if its line ends were "
                     "converted; copy it again as a binary file");
  llvm::DataExtractor reader(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  llvm::DataExtractor::Cursor cursor(kMagic.size());
  uint32_t version = reader.getU32(cursor);
  std::array<StringRef, 3> sections;
  for (StringRef &section : sections)
    section = reader.getBytes(cursor, reader.getU64(cursor));
  uint64_t expectedHash = llvm::xxh3_64bits(bytes.take_front(cursor.tell()));
  bool isIntact =
      reader.getU64(cursor) == expectedHash && cursor.tell() == bytes.size();
  bool isTruncated = llvm::errorToBool(cursor.takeError());

  if (version > kBundleVersion)
    return makeError("the bundle has version {0}, and this TileLayout reads up "
                     "to version {1}; upgrade it or recompile the kernel",
                     version, kBundleVersion);
  if (isTruncated || !isIntact)
    return makeError("the bundle is {0}; copy it again or recompile the kernel",
                     isTruncated ? "truncated" : "damaged");
  Expected<Manifest> manifest = Manifest::parse(sections[0]);
  if (!manifest)
    return manifest.takeError();
  return CompiledKernel{std::move(*manifest), sections[1].str(),
                        sections[2].str()};
}
