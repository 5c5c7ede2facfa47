//===- ManifestTest.cpp - Manifests and bundles ---------------------------===//

#include "Runtime/Fixtures.h"
#include "tile/Runtime/ElementType.h"

using namespace tile;

static Error parseWith(StringRef from, StringRef to) {
  std::string text(kManifest);
  text.replace(text.find(from), from.size(), to);
  return Manifest::parse(text).takeError();
}

static std::string writeBundle(const CompiledKernel &kernel) {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  kernel.writeBundle(os);
  return bytes;
}

TEST(ElementType, KnowsWidthsAndKinds) {
  auto get = [](StringRef name) { return cantFail(ElementType::get(name)); };
  EXPECT_EQ(get("index").bitWidth, 64u);
  EXPECT_EQ(get("i1").getStorageBits(), 8u);
  EXPECT_TRUE(get("ui4").isPacked());
  EXPECT_TRUE(get("bf16").isFloat());
  EXPECT_FALSE(get("i16").isFloat());
  EXPECT_ERROR(ElementType::get("i24").takeError(), "unsupported type 'i24'");
}

TEST(Manifest, RoundTrips) {
  Manifest manifest = getManifest();
  EXPECT_EQ(manifest.parameters[1].sizes, (std::vector<StaticValue>{{}, 8}));
  EXPECT_EQ(manifest.parameters[2].promise, 4);
  EXPECT_TRUE(manifest.toJSON() == cantFail(llvm::json::parse(kManifest)));
}

TEST(Manifest, RefusesWhatIsMalformed) {
  struct {
    StringRef from, to, message;
  } cases[] = {
      {"\"version\": 1", "\"version\": 2", "has version 2"},
      {"\"version\": 1,", "", "with a version"},
      {"\"name\": \"k\",", "", "missing value at manifest.name"},
      {"128,", "4294967424,", "32-bit integer at manifest.threads"},
      {"128,", "2048,", "the thread count is 2048"},
      {"[1, 1, 1]", "[1, 1]", "three integers"},
      {"[1, 1, 1]", "[1, 0, 1]", "a cluster extent is 0"},
      {"[1, 1, 1]", "[3, 1, 3]", "3 x 1 x 3 blocks, expected at most 8"},
      {"\"memref\"", "\"tensor\"", "manifest.parameters[0].kind"},
      {"f16", "f17", "parameter 0: unsupported type"},
      {"[null, 1]", "[1]", "2 sizes but 1 strides"},
      {"[null, 8]", "[-1, 8]", "negative"},
      {"\"align\": 16", "\"align\": 0", "the promise is 0"},
      {"\"argument\": 0", "\"argument\": 2", "argument 2 is not a memref"},
      {"\"min\"", "\"pow\"", "the name of an operator"},
      {"[\"offset\", 0]", "[\"offset\"]", "number of operands"},
      {"[\"size\", 0, 1]", "[\"size\", 0, 2]", "what no argument has"},
      {"[\"scalar\", 2]", "[\"scalar\", 1]", "what no argument has"},
      {"[\"scalar\", 2]", "[\"scalar\", -1]", "what no argument has"},
      {"[64, 16]", "[64]", "rank 2 takes"},
      {"[64, 16]", "[64, 257]", "a box extent is 257"},
      {"[64, 16]", "[4, 16]", "a multiple of 16"},
      {"[64, 16]", "[128, 16]", "more than the swizzle's 128"},
      {"[1, 2]", "[1, 9]", "an element stride is 9"},
      {"_bytes\": 2", "_bytes\": 3", "an element has 3 bytes"},
      {"128}", "128, \"format\": \"signed\"}", "no element of 2 bytes"},
      {"128}", "128, \"format\": \"octal\"}", "or \"bfloat\""},
      {"128}", "16}", "the swizzle spans 16"},
  };
  for (auto [from, to, message] : cases)
    EXPECT_ERROR(parseWith(from, to), message);
  EXPECT_ERROR(Manifest::parse(std::string(1 << 20, '[')).takeError(),
               "nested");
}

TEST(Bundle, RoundTrips) {
  CompiledKernel kernel{getManifest(), "ptx", std::string("a\0b", 3)};
  CompiledKernel read =
      cantFail(CompiledKernel::readBundle(writeBundle(kernel)));
  EXPECT_TRUE(read.manifest.toJSON() == kernel.manifest.toJSON());
  EXPECT_EQ(read.ptx, kernel.ptx);
  EXPECT_EQ(read.cubin, kernel.cubin);
}

TEST(Bundle, RefusesEveryTruncationAndEveryChangedByte) {
  std::string bytes = writeBundle({getManifest(), "ptx", ""});
  auto refuses = [](StringRef bundle) {
    return errorToBool(CompiledKernel::readBundle(bundle).takeError());
  };
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_TRUE(refuses(bytes.substr(0, i))) << i;
    std::string changed = bytes;
    changed[i] ^= 0x81;
    EXPECT_TRUE(refuses(changed)) << i;
  }
  EXPECT_TRUE(refuses(bytes + "x"));
  bytes[8] = 2;
  EXPECT_ERROR(CompiledKernel::readBundle(bytes).takeError(),
               "the bundle has version 2");
}
