//===- Npy.cpp - Fuzzes the reader of .npy files --------------------------===//

#include "tile/HostData/Npy.h"

#include "Target.h"
#include "tile/HostData/Values.h"

using namespace tile;

static std::optional<HostArray> load(const NpyFile &file, StringRef type) {
  Parameter parameter = {.kind = Parameter::Kind::Memref,
                         .elementType = type.str(),
                         .sizes = std::vector<StaticValue>(file.shape.size()),
                         .strides = std::vector<StaticValue>(file.shape.size()),
                         .offset = 0,
                         .isContiguous = true};
  if (!parameter.strides.empty())
    parameter.strides.back() = 1;
  auto sizes = accept(file.getSizes(parameter, std::nullopt), file.data);
  if (!sizes)
    return std::nullopt;
  auto array = accept(HostArray::allocate(parameter, *sizes), file.data);
  if (!array)
    return std::nullopt;
  if (Error error = file.copyTo(*array)) {
    checkRefusal(std::move(error), file.data);
    return std::nullopt;
  }
  return array;
}

void tile::fuzz(StringRef input) {
  std::optional<NpyFile> file = accept(NpyFile::parse(input), input);
  if (!file)
    return;
  for (StringRef type :
       {"i1", "i4", "i8", "bf16", "f16", "i32", "f32", "f64"}) {
    std::optional<HostArray> array = load(*file, type);
    if (!array)
      continue;
    std::string written;
    llvm::raw_string_ostream os(written);
    writeNpy(*array, /*isUnsigned=*/false, os);
    std::optional<NpyFile> again = accept(NpyFile::parse(written), written);
    std::optional<HostArray> same = again ? load(*again, type) : std::nullopt;
    require(same && !llvm::errorToBool(compareArrays(*array, *same)),
            "the same array after saving it as " + type);
  }
}
