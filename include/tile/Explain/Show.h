//===- Show.h - What a layout means -----------------------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_SHOW_H
#define TILE_EXPLAIN_SHOW_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"

namespace tile {

/// The matrix of `layout` as Triton lists it: "register", "lane" and "warp", or
/// "offset". Null if there is none.
llvm::json::Value getBasesJson(const AnyLayout &layout);

/// Says what `swizzle` counts, and what it is over bytes if the elements are
/// known: a swizzle of 128 bytes is Sw<3,4,3> over those, but Sw<3,3,3> over
/// f16.
std::string describeUnit(CuteSwizzle swizzle,
                         std::optional<unsigned> elementBits);

/// The same for programs: the swizzle over "elements" and over "bytes".
llvm::json::Value getSwizzleJson(CuteSwizzle swizzle,
                                 std::optional<unsigned> elementBits);

/// The members "shape", "dtype", "bases" and "notations", and sizes.
llvm::json::Object getLayoutJson(const AnyLayout &layout, const Dtype &dtype);

/// A sentence on the size of `layout`.
std::string summarize(const AnyLayout &layout, const Dtype &dtype);

struct ShowRequest {
  AnyLayout layout;
  Dtype dtype;
  /// Where the elements of a thread layout lie; row-major if empty.
  std::optional<SharedLayout> buffer;
  /// A question, which is answered in place of the picture.
  std::optional<Dims> element;
  std::optional<int64_t> thread;
  bool wantsPicture = true;
};

/// Translates a layout into each notation, and draws it.
Expected<Explanation> explainLayout(const ShowRequest &request);

} // namespace tile

#endif // TILE_EXPLAIN_SHOW_H
