//===- PlainCopy.cpp - The slow path of every copy ------------------------===//

#include "PlainCopy.h"

#include "Atomics.h"
#include "MemoryAccess.h"
#include "tile/Plan/Copy.h"

using namespace mlir;
using namespace tile;

/// A loop that calls `body` for each vector of `vectorSize` elements along
/// `dim` that the thread holds in `threads`. Replicas stay out.
static void forEachHeldVector(Emitter &emitter, const ThreadLayout &threads,
                              unsigned dim, unsigned vectorSize,
                              llvm::function_ref<void(Elements &)> body) {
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

void tile::emitPlainCopyIn(Emitter &emitter, const ThreadLayout &threads,
                           const GlobalWindow &window, const Buffer &buffer,
                           Value fill) {
  unsigned bits = buffer.view.elementBits;
  GlobalWindow::Bounds bounds = window.getBounds();
  // A thread that gathers a whole byte of the buffer needs no atomics.
  std::optional<unsigned> byteDim = findByteDim(threads, buffer.view);
  unsigned dim = byteDim.value_or(0), size = byteDim ? 8 / bits : 1;
  forEachHeldVector(emitter, threads, dim, size, [&](Elements &vector) {
    auto load = [&](unsigned index) {
      Bits element = threads.shape.pack(dim, index);
      return emitLoad(emitter,
                      window.getAccess(vector, element, bits,
                                       bounds.contains(vector, element)),
                      getFillWords(emitter, fill, bits));
    };
    SmallVector<Value> words = load(0);
    for (unsigned index = 1; index < size; ++index)
      words[0] = (emitter.wrap(words[0]) & lowBits(index * bits)) |
                 (emitter.wrap(load(index)[0]) << index * bits);
    emitStore(emitter,
              SharedAddresses(buffer, vector)
                  .getAccess(0, size * bits, vector.isElement(0)),
              words);
  });
}

void tile::emitPlainCopyOut(Emitter &emitter, const ThreadLayout &threads,
                            const GlobalWindow &window, const Buffer &buffer,
                            StringRef reduction) {
  unsigned bits = buffer.view.elementBits;
  GlobalWindow::Bounds bounds = window.getBounds();
  forEachHeldVector(emitter, threads, 0, 1, [&](Elements &element) {
    emitter.emitIf(bounds.contains(element, 0), [&] {
      Int always = emitter.i1(true);
      SmallVector<Value> words = emitLoad(
          emitter, SharedAddresses(buffer, element).getAccess(0, bits, always));
      MemoryAccess access = window.getAccess(element, 0, bits, always);
      if (reduction.empty())
        return emitStore(emitter, access, words);
      Fragment term(emitter, window.elementType);
      term.setWords(Bits(0), words);
      emitAtomic(emitter, reduction, access.address, term.get(0));
    });
  });
}

Int tile::isZeroFill(Emitter &emitter, Value fill) {
  return fill ? emitter.toBits(fill).eq(0) : emitter.i1(true);
}
