//===- StagedCopies.cpp - The copies that can fill a ring -----------------===//

#include "StagedCopies.h"

#include "../KernelRules.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;
using namespace tile::ordering;

std::optional<int64_t> tile::detail::getWrittenStages(scf::ForOp loop) {
  if (auto stages = loop->getAttrOfType<IntegerAttr>(kStagesAttrName))
    return stages.getValue().getLimitedValue(kMaxStages);
  return std::nullopt;
}

bool tile::detail::wantsStages(scf::ForOp loop) {
  if (std::optional<int64_t> stages = getWrittenStages(loop))
    return *stages > 1;
  if (std::optional<APInt> trips = loop.getStaticTripCount();
      trips && trips->ule(1))
    return false;
  return loop.getBody()
      ->walk<WalkOrder::PreOrder>([](Operation *op) {
        return isa<DotOp>(op)                 ? WalkResult::interrupt()
               : isa<LoopLikeOpInterface>(op) ? WalkResult::skip()
                                              : WalkResult::advance();
      })
      .wasInterrupted();
}

SharedType tile::detail::getRingType(SharedType buffer, int64_t numStages) {
  SmallVector<int64_t> shape = {numStages};
  llvm::append_range(shape, buffer.getShape());
  if (llvm::errorToBool(TileShape::verify(shape)))
    return {};
  Type element = buffer.getElementType();
  if (!buffer.getLayout())
    return SharedType::get(shape, element);

  // Not every spelling of a layout says that it describes just one stage.
  unsigned bits = getStorageBits(element);
  SharedLayout stage = getSharedLayout(buffer);
  SharedLayout ring = getRingLayout(stage, numStages, bits);
  auto gives = [&](Attribute layout) {
    return llvm::expectedToOptional(getSharedLayout(layout, shape, bits)) ==
           ring;
  };
  Attribute layout = buffer.getLayout();
  if (!gives(layout))
    layout = getLayoutAttr(buffer.getContext(), stage, bits);
  return gives(layout) ? SharedType::get(shape, element, layout) : SharedType();
}

BufferUsers::BufferUsers(AllocOp allocation) {
  SmallVector<Value> views = {allocation};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (isBufferView(user))
        views.push_back(user->getResult(0));
      else if (auto copy = dyn_cast<AsyncCopyOp>(user))
        copies.push_back(copy);
      else if (llvm::is_contained(getAccessedMemory(user), view) &&
               !mayWrite(user, view))
        readers.push_back(user);
      else
        other = user;
    }
  }
}

AsyncWaitOp tile::detail::getWait(Operation *copy) {
  if (!copy->hasOneUse())
    return {};
  auto wait = dyn_cast<AsyncWaitOp>(*copy->user_begin());
  return wait && wait->getBlock() == copy->getBlock() ? wait : nullptr;
}

void StagedCopy::dropWait() {
  wait->eraseOperand(copy->use_begin()->getOperandNumber());
  if (wait.getTokens().empty())
    wait.erase();
}

/// Checks that the copies are all in flight at once, so that they are disjoint.
static std::optional<Obstacle> checkCopies(ArrayRef<AsyncCopyOp> copies,
                                           Lookahead &lookahead) {
  Operation *last = nullptr;
  for (AsyncCopyOp copy : copies) {
    if (copy->getParentOp() != lookahead.loop)
      return Obstacle{copy,
                      "this fills the buffer outside the loop's own body"};
    AsyncWaitOp wait = getWait(copy);
    if (!wait)
      return Obstacle{copy, "this is not waited for directly in its own trip"};
    for (Operation *op : {copy.getOperation(), wait.getOperation()})
      if (isKept(op))
        return Obstacle{op, "this has tile.keep"};
    if (!last || last->isBeforeInBlock(copy))
      last = copy;
  }
  for (AsyncCopyOp copy : copies) {
    if (getWait(copy)->isBeforeInBlock(last))
      return Obstacle{last, "this fills the buffer a second time in one trip"};
    if (std::optional<Obstacle> obstacle = lookahead.findObstacle(copy))
      return obstacle;
  }
  return std::nullopt;
}

/// Checks that no trip sees what an earlier one left in an outer buffer.
static std::optional<Obstacle>
checkIsFresh(AllocOp allocation, const BufferUsers &users, Block *body) {
  int64_t numFilled = 0;
  for (AsyncCopyOp copy : users.copies)
    if (!copy.getCondition())
      numFilled += copy.getBuffer().getType().getNumElements();
  if (numFilled != allocation.getType().getNumElements())
    return Obstacle{allocation, "this buffer keeps contents between trips"};
  for (Operation *reader : users.readers) {
    Operation *place = body->findAncestorOpInBlock(*reader);
    if (!place || llvm::any_of(users.copies, [&](AsyncCopyOp copy) {
          return place->isBeforeInBlock(copy);
        }))
      return Obstacle{reader, "this may read what an earlier trip has copied"};
  }
  return std::nullopt;
}

static std::optional<Obstacle> checkBuffer(AllocOp allocation,
                                           Lookahead &lookahead) {
  BufferUsers users(allocation);
  if (isKept(allocation) || allocation.getOffset())
    return Obstacle{allocation, "this has tile.keep or an offset"};
  if (users.other)
    return Obstacle{users.other, "this writes the buffer or passes it on"};
  if (std::optional<Obstacle> obstacle = checkCopies(users.copies, lookahead))
    return obstacle;
  for (Operation *reader : users.readers)
    if (isa<AsyncStoreOp>(reader) && !reader->use_empty() && !getWait(reader))
      return Obstacle{reader, "this may still read the buffer in a later trip"};
  if (!getRingType(allocation.getType(), kMaxStages))
    return Obstacle{allocation, "this buffer cannot be a stage of a ring"};
  if (allocation->getParentOp() != lookahead.loop)
    return checkIsFresh(allocation, users, lookahead.loop.getBody());
  return std::nullopt;
}

SmallVector<StagedCopy> tile::detail::findStagedCopies(
    scf::ForOp loop, const KernelAnalysis &analysis,
    llvm::function_ref<void(AsyncCopyOp, Obstacle)> refuse) {
  if (loop.getOps<AsyncCopyOp>().empty())
    return {};
  Lookahead lookahead(loop, analysis);
  SmallVector<StagedCopy> staged;
  DenseMap<Value, bool> isStaged;
  for (AsyncCopyOp copy : loop.getOps<AsyncCopyOp>()) {
    Value buffer = skipViews(copy.getBuffer());
    auto allocation = buffer.getDefiningOp<AllocOp>();
    auto [entry, isNew] = isStaged.try_emplace(buffer);
    if (isNew) {
      std::optional<Obstacle> obstacle =
          allocation
              ? checkBuffer(allocation, lookahead)
              : Obstacle{copy,
                         "control flow chooses the buffer that this fills"};
      entry->second = !obstacle;
      if (obstacle && refuse)
        refuse(copy, *obstacle);
    }
    if (entry->second)
      staged.push_back({allocation, copy, getWait(copy)});
  }
  return staged;
}

/// Moves `op`, an allocation or a view that only `loop` accesses, and the views
/// of it into the loop.
static void sinkInto(scf::ForOp loop, Operation *op) {
  if (loop->isAncestor(op))
    return;
  for (Operation *user : llvm::to_vector(op->getUsers()))
    if (isBufferView(user))
      sinkInto(loop, user);
  if (op->use_empty())
    op->erase();
  else
    op->moveBefore(&loop.getBody()->front());
}

SmallVector<StagedCopy> tile::detail::sinkStagedBuffers(
    scf::ForOp loop, const KernelAnalysis &analysis,
    llvm::function_ref<void(AsyncCopyOp, Obstacle)> refuse) {
  SmallVector<StagedCopy> copies = findStagedCopies(loop, analysis, refuse);
  for (StagedCopy &staged : copies)
    sinkInto(loop, staged.allocation);
  return copies;
}
