//===- ShapeRelations.cpp - Ops that rearrange or combine elements --------===//

#include "Relation.h"

#include "../Queries.h"
#include "../SliceRoutes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Plan/Bitcast.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Dot.h"
#include "tile/Plan/Reduction.h"
#include "tile/Plan/Reshape.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// What a conversion that a later pass adds is taken to cost.
constexpr Cost kConversionsCostPerElement = 8;

namespace {
/// An op whose operands each have a port of their own.
struct RearrangeRelation : Relation {
  unsigned getPort(OpOperand &operand) const override {
    return 1 + operand.getOperandNumber();
  }
};

class TransposeRelation : public RearrangeRelation {
public:
  explicit TransposeRelation(TransposeOp op) : order(op.getPermutation()) {}

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    if (port == 0)
      return {{layout, layout.permute(invertPermutationVector(order))}};
    return {{layout.permute(order), layout}};
  }

private:
  SmallVector<int64_t> order;
};

/// A slice or a concatenation: a choice of registers, or else a trip through
/// shared memory, which takes its operands in any layout.
class SliceRelation : public RearrangeRelation {
public:
  explicit SliceRelation(Operation *op) : op(op) {}

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    Proposals proposals;
    if (std::optional<FreeRoute> route = findFreeRoute(op, port, layout))
      proposals.emplace_back(route->begin(), route->end());
    if (port == 0)
      proposals.emplace_back(1 + op->getNumOperands()).front() = layout;
    return proposals;
  }

  unsigned getFirstAlike(unsigned port) const override {
    return std::min(port, 1u);
  }

  Cost getCost(const PortLayouts &layouts) const override {
    return layouts[1] ? 0 : estimateSharedRoute(op, *layouts[0]);
  }

private:
  Operation *op;
};

/// A reshape that moves no data or, between extents that rule that out, one
/// that goes through shared memory at the same cost in any two layouts.
class ReshapeRelation : public RearrangeRelation {
public:
  explicit ReshapeRelation(ReshapeOp op)
      : shapes{getTileShape(op), getTileShape(op.getSource())} {}

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    PortLayouts layouts(2);
    layouts[port] = layout;
    layouts[1 - port] = getReshapedLayout(layout, shapes[1 - port]);
    return layouts[0] ? Proposals{layouts} : Proposals();
  }

private:
  TileShape shapes[2];
};

/// The wide elements lead, since each of their layouts has one of their parts.
class BitcastRelation : public RearrangeRelation {
public:
  explicit BitcastRelation(BitcastOp op)
      : shapes{getTileShape(op), getTileShape(op.getSource())},
        dim(op.getDim()), widePort(shapes[1][dim] < shapes[0][dim]) {}

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    PortLayouts layouts(2);
    layouts[widePort] = port == widePort
                            ? layout
                            : getBitcastLayout(layout, shapes[widePort], dim);
    layouts[1 - widePort] =
        getBitcastLayout(*layouts[widePort], shapes[1 - widePort], dim);
    Proposals proposals = {layouts};
    // The result is then converted, which may suit its users or be written.
    if (port == 0 && !haveSameRegisters(*layouts[0], layout))
      proposals.push_back({layout, layouts[1]});
    return proposals;
  }

  Cost getCost(const PortLayouts &layouts) const override {
    return isFreeBitcast(*layouts[1], *layouts[0], dim)
               ? 0
               : kConversionsCostPerElement * layouts[0]->countLiveRegisters();
  }

private:
  TileShape shapes[2];
  unsigned dim;
  unsigned widePort;
};

/// The result leads: it is the larger tile, and many of its layouts need the
/// same source.
class BroadcastRelation : public RearrangeRelation {
public:
  explicit BroadcastRelation(BroadcastOp op) : op(op) {}

  SmallVector<ThreadLayout, 3> getFavourites() const override {
    Type source = op->getOperand(0).getType();
    if (!getLayoutAttr(source))
      return {};
    return {spreadReplicas(getThreadLayout(source),
                           getTileShape(op->getResult(0)))};
  }

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    if (port != 0)
      return {};
    return {
        {layout, getBroadcastSource(layout, getTileShape(op->getOperand(0)))}};
  }

private:
  Operation *op;
};

/// A reduction or a scan. Its sources lead. They have port 1 if the results are
/// smaller tiles, and otherwise port 0.
class CombineRelation : public Relation {
public:
  template <typename CombineOp>
  CombineRelation(CombineOp op, unsigned numWarps)
      : plan(isa<ScanOp>(op) ? planScan : planReduce), dim(op.getDim()),
        elementBits(llvm::map_to_vector(op.getSources(), getElementBits)),
        sourcePort(isa<ReduceOp>(op) && isTile(op->getResultTypes()[0])),
        fallback(getDefaultLayout(getTileShape(op.getSources()[0]),
                                  elementBits[0], numWarps)) {}

  unsigned getPort(OpOperand &) const override { return sourcePort; }
  bool isBoundByResults() const override { return sourcePort == 0; }

  SmallVector<ThreadLayout, 3> getFavourites() const override {
    return {*getChoice(fallback)[0]};
  }

  Proposals propose(unsigned port, const ThreadLayout &layout) const override {
    if (port != sourcePort)
      return haveSameRegisters(layout, getFavourites()[0])
                 ? Proposals{getChoice(fallback)}
                 : Proposals();
    ThreadLayout separable = getSeparableLayout(layout, dim);
    ThreadLayout moved = moveWarpsOff(separable, dim);
    Proposals proposals = {getChoice(separable), getChoice(moved)};
    if (plan == planScan)
      proposals.push_back(getChoice(raiseWarps(moved, dim)));
    // It may be written, and will then be converted.
    if (port == 0)
      proposals.push_back({layout});
    return proposals;
  }

  Cost getCost(const PortLayouts &layouts) const override {
    const ThreadLayout &layout = *layouts[sourcePort];
    Cost cost = plan(getSeparableLayout(layout, dim), dim, elementBits).cost;
    if (!isSeparable(layout, dim))
      cost += kConversionsCostPerElement * layout.countLiveRegisters();
    return cost;
  }

private:
  PortLayouts getChoice(const ThreadLayout &source) const {
    if (sourcePort == 0)
      return {source};
    return {getReducedLayout(source, dim), source};
  }

  decltype(&planReduce) plan;
  unsigned dim;
  SmallVector<unsigned> elementBits;
  unsigned sourcePort;
  /// For sources that like no layout, such as an iota.
  ThreadLayout fallback;
};
} // namespace

std::unique_ptr<Relation> tile::detail::createShapeRelation(Operation *op,
                                                            unsigned numWarps) {
  using std::make_unique;
  return llvm::TypeSwitch<Operation *, std::unique_ptr<Relation>>(op)
      .Case([](TransposeOp transpose) {
        return make_unique<TransposeRelation>(transpose);
      })
      .Case<ExtractSliceOp, ConcatOp>(
          [](Operation *slice) { return make_unique<SliceRelation>(slice); })
      .Case([](ReshapeOp reshape) {
        return make_unique<ReshapeRelation>(reshape);
      })
      .Case([](BitcastOp bitcast) {
        return make_unique<BitcastRelation>(bitcast);
      })
      .Case([](BroadcastOp broadcast) {
        return make_unique<BroadcastRelation>(broadcast);
      })
      .Case<ReduceOp, ScanOp>([&](auto combine) {
        return make_unique<CombineRelation>(combine, numWarps);
      })
      .Default([](Operation *) { return make_unique<Relation>(); });
}
