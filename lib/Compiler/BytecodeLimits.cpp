//===- BytecodeLimits.cpp - The limits on IR from bytecode ----------------===//

#include "SourceLimits.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

namespace {
/// Measures attributes and types as trees, though bytecode shares their parts
/// as aliases do.
class TreeChecker {
public:
  Error check(Operation &op);

private:
  struct Tree {
    unsigned depth = 0;
    uint64_t bytes = 0;
  };

  template <typename Node>
  Tree measure(Node node, unsigned level);

  template <typename Node>
  void add(Node node) {
    Tree tree = measure(node, 0);
    all = {std::max(all.depth, tree.depth), all.bytes + tree.bytes};
  }

  DenseMap<const void *, Tree> known;
  Tree all;
};
} // namespace

/// No more than the text of an attribute or a type has, without its parts.
static uint64_t countOwnBytes(Type) { return 1; }
static uint64_t countOwnBytes(Attribute attribute) {
  if (auto string = dyn_cast<StringAttr>(attribute))
    return 1 + string.size();
  if (auto elements = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return 1 + elements.getRawData().size();
  return 1;
}

/// Gives up, with a figure past the limit, once it is past one.
template <typename Node>
TreeChecker::Tree TreeChecker::measure(Node node, unsigned level) {
  if (level > kMaxNesting)
    return {};
  // A type that contains itself finds this entry.
  if (auto [entry, isNew] = known.try_emplace(node.getAsOpaquePointer());
      !isNew)
    return entry->second;
  Tree tree{0, countOwnBytes(node)};
  auto addPart = [&](auto part) {
    Tree inner = measure(part, level + 1);
    tree.depth = std::max(tree.depth, inner.depth + 1);
    tree.bytes = std::min(tree.bytes + inner.bytes, kMaxAliasedBytes + 1);
  };
  node.walkImmediateSubElements(addPart, addPart);
  return known[node.getAsOpaquePointer()] = tree;
}

Error TreeChecker::check(Operation &op) {
  add(Attribute(op.getLoc()));
  for (NamedAttribute attribute : op.getAttrDictionary())
    add(attribute.getValue());
  for (Type type : op.getResultTypes())
    add(type);
  for (Region &region : op.getRegions()) {
    for (Block &block : region) {
      for (BlockArgument argument : block.getArguments()) {
        add(argument.getType());
        add(Attribute(argument.getLoc()));
      }
    }
  }
  if (all.depth > kMaxNesting)
    return makeError("attributes or types are nested more than {0} deep; "
                     "flatten them",
                     kMaxNesting);
  if (all.bytes > kMaxAliasedBytes)
    return makeError("expected the attributes and types to stand for at most "
                     "{0} MiB of text, got more; repeat fewer in others",
                     kMaxAliasedBytes >> 20);
  return Error::success();
}

static Error checkBlock(Block &block, unsigned depth, TreeChecker &trees) {
  if (depth > kMaxNesting)
    return makeError("regions are nested more than {0} deep; flatten them",
                     kMaxNesting);
  for (Operation &op : block) {
    if (Error error = trees.check(op))
      return error;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        if (Error error = checkBlock(inner, depth + 1, trees))
          return error;
  }
  return Error::success();
}

Error tile::detail::checkBytecodeLimits(Block &block) {
  TreeChecker trees;
  return checkBlock(block, 0, trees);
}
