//===- TokenBundles.cpp - Several tokens in the place of one --------------===//

#include "TokenBundles.h"

#include "../CarriedValues.h"
#include "tile/Dialect/Tile/IR/TileOps.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

TokenBundles::TokenBundles(Operation *kernel) : kernel(kernel) {
  DenseSet<OpOperand *> passedOn;
  kernel->walk([&](Operation *op) {
    for (const CarriedValue &carried : getCarriedValues(op)) {
      if (!isa<TokenType>(carried.targets.front().getType()))
        continue;
      void *first = carried.targets.front().getAsOpaquePointer();
      for (Value target : carried.targets)
        bundles.unionSets(first, target.getAsOpaquePointer());
      for (OpOperand *source : carried.sources) {
        passedOn.insert(source);
        // One `no_token` may serve unrelated bundles.
        if (!source->get().getDefiningOp<NoTokenOp>())
          bundles.unionSets(first, source->get().getAsOpaquePointer());
      }
    }
  });
  kernel->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isa<TokenType>(use.get().getType()) && !isa<AsyncWaitOp>(op) &&
          !passedOn.contains(&use))
        opaqueLeaders.insert(getLeader(use.get()));
  });
}

Value TokenBundles::getLeader(Value token) const {
  auto leader = bundles.findLeader(token.getAsOpaquePointer());
  return leader == bundles.member_end() ? token
                                        : Value::getFromOpaquePointer(*leader);
}

bool TokenBundles::canFollow(Value token) const {
  return !opaqueLeaders.contains(getLeader(token));
}

void TokenBundles::follow(Value token, ArrayRef<Value> followers) {
  followersByToken[token].assign(followers);
  unsigned &count = countsByLeader[getLeader(token)];
  count = std::max<unsigned>(count, followers.size());
}

/// Gives each value that `op` carries its count of followers, after all that it
/// carries already.
void TokenBundles::widen(Operation *op, ArrayRef<unsigned> counts,
                         SmallVectorImpl<Extension> &extensions) {
  SmallVector<CarriedValue> carried = getCarriedValues(op);
  Type token = TokenType::get(op->getContext());
  SmallVector<Type> types(op->getResultTypes());
  for (auto [value, count] : llvm::zip_equal(carried, counts))
    if (isa<OpResult>(value.targets.back()))
      types.append(count, token);
  Operation *wide = OpBuilder(op).insert(Operation::create(
      op->getLoc(), op->getName(), types, op->getOperands(),
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
      /*successors=*/{}, op->getNumRegions()));
  for (auto [to, from] : llvm::zip_equal(wide->getRegions(), op->getRegions()))
    to.takeBody(from);

  unsigned nextResult = op->getNumResults();
  for (auto [value, count] : llvm::zip_equal(carried, counts)) {
    if (!count)
      continue;
    for (Value target : value.targets) {
      auto result = dyn_cast<OpResult>(target);
      SmallVector<Value> &followers =
          followersByToken[result ? wide->getResult(result.getResultNumber())
                                  : target];
      while (followers.size() < count)
        followers.push_back(result ? Value(wide->getResult(nextResult++))
                                   : target.getParentBlock()->addArgument(
                                         token, target.getLoc()));
    }
    for (OpOperand *source : value.sources)
      extensions.push_back(
          {source->getOwner() == op ? wide : source->getOwner(),
           source->getOperandNumber(), count});
  }
  op->replaceAllUsesWith(wide->getResults().take_front(op->getNumResults()));
  op->erase();
}

void TokenBundles::rewrite() {
  SmallVector<std::pair<Operation *, SmallVector<unsigned>>> narrow;
  kernel->walk([&](Operation *op) {
    SmallVector<unsigned> counts;
    for (const CarriedValue &carried : getCarriedValues(op))
      counts.push_back(countsByLeader.lookup(getLeader(carried.targets[0])));
    if (llvm::sum_of(counts))
      narrow.emplace_back(op, counts);
  });
  SmallVector<Extension> extensions;
  for (auto &[op, counts] : narrow)
    widen(op, counts, extensions);

  for (auto [owner, operand, count] : extensions) {
    SmallVector<Value> followers =
        followersByToken.lookup(owner->getOperand(operand));
    OpBuilder builder(owner);
    while (followers.size() < count)
      followers.push_back(NoTokenOp::create(builder, owner->getLoc()));
    owner->insertOperands(owner->getNumOperands(), followers);
  }
  kernel->walk([&](AsyncWaitOp wait) {
    SmallVector<Value> tokens;
    for (Value token : wait.getTokens()) {
      tokens.push_back(token);
      tokens.append(followersByToken.lookup(token));
    }
    wait.getTokensMutable().assign(tokens);
  });
}
