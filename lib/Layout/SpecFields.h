//===- SpecFields.h - The fields of each layout kind ------------*- C++ -*-===//

#ifndef TILE_LIB_LAYOUT_SPECFIELDS_H
#define TILE_LIB_LAYOUT_SPECFIELDS_H

#include "SpecRules.h"

namespace tile::detail {

/// One `name = value` between a layout's braces, bound to a member of a spec.
struct Field {
  enum Presence {
    Required,
    /// May be left out, but is printed.
    Optional,
    /// May be left out, and is when printed, as it has its default value.
    Omitted,
  };

  StringRef name;
  std::variant<int64_t *, bool *, Dims *, Bases *, ParentSpec *> value;
  Presence presence = Required;
};

/// The fields of `spec` in the order in which they are printed.
inline SmallVector<Field> getFields(LayoutSpec &spec) {
  using Fields = SmallVector<Field>;
  auto omitIf = [](bool isDefault) {
    return isDefault ? Field::Omitted : Field::Optional;
  };
  return std::visit(
      Overloaded{[](BlockedSpec &s) -> Fields {
                   return {{"sizePerThread", &s.sizePerThread},
                           {"threadsPerWarp", &s.threadsPerWarp},
                           {"warpsPerCTA", &s.warpsPerCTA},
                           {"order", &s.order}};
                 },
                 [](MmaSpec &s) -> Fields {
                   return {{"versionMajor", &s.versionMajor},
                           {"versionMinor", &s.versionMinor, Field::Optional},
                           {"warpsPerCTA", &s.warpsPerCTA},
                           {"instrShape", &s.instrShape, Field::Optional}};
                 },
                 [&](DotOperandSpec &s) -> Fields {
                   return {{"opIdx", &s.opIdx},
                           {"parent", &s.parent},
                           {"kWidth", &s.kWidth, omitIf(s.kWidth == 0)}};
                 },
                 [](SliceSpec &s) -> Fields {
                   return {{"dim", &s.dim}, {"parent", &s.parent}};
                 },
                 [](LinearSpec &s) -> Fields {
                   return {{"register", &s.registers},
                           {"lane", &s.lanes},
                           {"warp", &s.warps}};
                 },
                 [](SwizzledSpec &s) -> Fields {
                   return {{"vec", &s.vec},
                           {"perPhase", &s.perPhase},
                           {"maxPhase", &s.maxPhase},
                           {"order", &s.order}};
                 },
                 [&](NvmmaSpec &s) -> Fields {
                   return {{"swizzlingByteWidth", &s.swizzlingByteWidth},
                           {"transposed", &s.transposed, Field::Optional},
                           {"elementBitWidth", &s.elementBitWidth},
                           {"rank", &s.rank, omitIf(s.rank == 2)}};
                 },
                 [&](SharedLinearSpec &s) -> Fields {
                   return {{"offset", &s.offsets},
                           {"order", &s.order, omitIf(s.order.empty())}};
                 },
                 [&](PaddedSpec &s) -> Fields {
                   return {{"offset", &s.offsets, omitIf(s.offsets.empty())},
                           {"order", &s.order, omitIf(s.order.empty())},
                           {"shape", &s.shape, omitIf(s.shape.empty())}};
                 },
                 [](CuteSpec &) { return Fields(); }},
      spec);
}

} // namespace tile::detail

#endif // TILE_LIB_LAYOUT_SPECFIELDS_H
