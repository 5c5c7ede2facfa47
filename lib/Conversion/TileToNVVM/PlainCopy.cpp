//===- PlainCopy.cpp - The slow path of every copy ------------------------===//

#include "PlainCopy.h"

#include "MemoryAccess.h"

using namespace mlir;
using namespace tile;

void tile::forEachHeldVector(Emitter &emitter, const ThreadLayout &threads,
                             unsigned dim, unsigned vectorSize,
                             function_ref<void(Elements &)> body) {
  Bits inVector = threads.shape.pack(dim, vectorSize - 1);
  BitMatrix firsts =
      threads.registers.map([&](Bits column) { return column & ~inVector; })
          .dropRedundantColumns();
  BitMatrix byThread = threads.getThreads();
  emitter.emitIf(emitter.isActive(threads.getReplicaThreadBits()), [&] {
    emitter.emitLoop(bit(firsts.size()), [&](Int counter) {
      Elements elements(emitter, threads.shape, byThread.concat(firsts),
                        emitter.getThread() | (counter << byThread.size()));
      body(elements);
    });
  });
}

void tile::emitPlainCopy(Emitter &emitter, Direction direction,
                         const ThreadLayout &threads,
                         const GlobalWindow &window, const Buffer &buffer,
                         Value fill) {
  unsigned bits = buffer.view.elementBits;
  GlobalWindow::Bounds bounds = window.getBounds();
  forEachHeldVector(emitter, threads, 0, 1, [&](Elements &element) {
    MemoryAccess global{window.getAddress(element, 0), bits,
                        bounds.contains(element, 0)};
    MemoryAccess shared{SharedAddresses(buffer, element).get(0), bits,
                        element.isElement(0), buffer.name};
    if (direction == Direction::Load)
      return emitStore(
          emitter, shared,
          emitLoad(emitter, global, getFillWords(emitter, fill, bits)));
    emitter.emitIf(global.predicate, [&] {
      global.predicate = shared.predicate = emitter.i1(true);
      emitStore(emitter, global, emitLoad(emitter, shared));
    });
  });
}

Int tile::isZeroFill(Emitter &emitter, Value fill) {
  return fill ? emitter.toBits(fill).eq(0) : emitter.i1(true);
}
