//===- Dtype.cpp - The names of element types -----------------------------===//

#include "tile/Layout/Dtype.h"

#include "tile/Layout/LayoutText.h"
#include "tile/Layout/PlainText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;

Dtype Dtype::getOfWidth(unsigned bits) {
  return bits == Dtype().bits ? Dtype()
                              : Dtype{"i" + std::to_string(bits), bits};
}

static std::optional<Dtype> getIntegerType(StringRef name) {
  for (StringRef prefix : {"uint", "int", "ui", "si", "i", "u", "s", "b"}) {
    unsigned bits;
    if (name.starts_with(prefix) &&
        !name.drop_front(prefix.size()).rtrim('b').getAsInteger(10, bits) &&
        llvm::isPowerOf2_32(bits) && bits <= 128)
      return Dtype{"i" + std::to_string(bits), bits == 1 ? 8 : bits};
  }
  return std::nullopt;
}

/// A float that is named for its format, as in "float8e4m3fn" or "fp8e5".
static std::optional<Dtype> getNarrowFloat(StringRef name) {
  for (StringRef prefix : {"float", "fp", "f"})
    if (name.consume_front(prefix))
      break;
  bool saysByte = name.consume_front("8");
  bool saysNibble = !saysByte && name.consume_front("4");
  if (saysNibble ? name.empty() || name.starts_with("e2m1") : name == "e2m1")
    return saysByte ? std::nullopt : std::optional(Dtype{"f4E2M1FN", 4});
  if (saysNibble || (name.empty() && !saysByte))
    return std::nullopt;
  StringRef format = llvm::StringSwitch<StringRef>(name)
                         .Cases({"", "e4m3", "e4m3fn", "e4nv"}, "E4M3FN")
                         .Cases({"e5m2", "e5"}, "E5M2")
                         .Cases({"e4m3fnuz", "e4b8"}, "E4M3FNUZ")
                         .Cases({"e5m2fnuz", "e5b16"}, "E5M2FNUZ")
                         .Cases({"e8m0", "e8m0fnu", "ue8m0"}, "E8M0FNU")
                         .Case("e4m3b11fnuz", "E4M3B11FNUZ")
                         .Case("e4b15", "E4M3B15")
                         .Case("e3m4", "E3M4")
                         .Default("");
  if (format.empty())
    return std::nullopt;
  return Dtype{("f8" + format).str(), 8};
}

/// `name` is in lower case, without a namespace or underscores.
static std::optional<Dtype> getType(StringRef name) {
  // PyTorch's element of this type is a byte with two numbers.
  if (name == "float4e2m1fnx2")
    return Dtype{"i8", 8};
  if (std::optional<Dtype> integer = getIntegerType(name))
    return integer;
  return llvm::StringSwitch<std::optional<Dtype>>(name)
      .Cases({"f16", "fp16", "float16", "half"}, Dtype{"f16", 16})
      .Cases({"bf16", "bfloat16", "bfloat"}, Dtype{"bf16", 16})
      .Cases({"f32", "fp32", "float32", "float", "single"}, Dtype{"f32", 32})
      .Cases({"tf32", "tfloat32"}, Dtype{"tf32", 32})
      .Cases({"f64", "fp64", "float64", "double"}, Dtype{"f64", 64})
      .Cases({"bool", "boolean"}, Dtype{"i1", 8})
      .Cases({"char", "byte"}, Dtype{"i8", 8})
      .Case("short", Dtype{"i16", 16})
      .Cases({"int", "uint", "unsigned"}, Dtype{"i32", 32})
      .Case("long", Dtype{"i64", 64})
      .Case("index", Dtype{"index", 64})
      .Default(getNarrowFloat(name));
}

Expected<Dtype> tile::parseDtype(StringRef text) {
  StringRef written = trimSpaces(text);
  if (written.starts_with("!tt.ptr<") && llvm::all_of(written, llvm::isPrint))
    return Dtype{written.str(), 64};
  StringRef last = written.substr(written.find_last_of(".:") + 1).ltrim('_');
  last.consume_back("_t");
  last.consume_front("nv_");
  std::string name = last.lower();
  llvm::erase(name, '_');
  // CUDA's float4 is a vector, and NumPy's float_ and int_ are wider than C's.
  if (llvm::is_contained({"float4", "float_", "int_"}, last))
    return errorAt(written.data(),
                   "the width of '{0}' is ambiguous; name one element, as in "
                   "f32, f64, i64 or f4E2M1FN",
                   written);
  if (std::optional<Dtype> type = getType(name))
    return *type;
  return errorAt(written.data(),
                 "unknown element type '{0}'; expected one such as f16, bf16, "
                 "f32, tf32, f8E4M3FN, i8 or i4",
                 written);
}
