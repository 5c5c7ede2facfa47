//===- ElementType.cpp - Scalar types without MLIR ------------------------===//

#include "tile/Runtime/ElementType.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;
using llvm::APFloat;

static ArrayRef<ElementType> getKnownTypes() {
  static const ElementType kTypes[] = {
      {"index", 64},
      {"bf16", 16, &APFloat::BFloat()},
      {"f16", 16, &APFloat::IEEEhalf()},
      {"f32", 32, &APFloat::IEEEsingle()},
      {"f64", 64, &APFloat::IEEEdouble()},
      {"i1", 1},
      {"i2", 2},
      {"i4", 4},
      {"i8", 8},
      {"i16", 16},
      {"i32", 32},
      {"i64", 64},
      {"f8E4M3FN", 8, &APFloat::Float8E4M3FN()},
      {"f8E5M2", 8, &APFloat::Float8E5M2()},
      {"f8E8M0FNU", 8, &APFloat::Float8E8M0FNU()},
      {"f4E2M1FN", 4, &APFloat::Float4E2M1FN()},
  };
  return kTypes;
}

Expected<ElementType> ElementType::get(StringRef name) {
  // Memory does not know an integer's signedness.
  StringRef signless =
      name.starts_with("si") || name.starts_with("ui") ? name.substr(1) : name;
  for (const ElementType &type : getKnownTypes())
    if (type.name == signless)
      return type;
  auto names = llvm::map_range(
      getKnownTypes(), [](const ElementType &type) { return type.name; });
  return makeError("unsupported type '{0}'; use one of {1}", name,
                   llvm::join(names, ", "));
}
