//===- CheckedMemory.cpp - Memory as one block sees it --------------------===//

#include "CheckedMemory.h"

using namespace tile;
using namespace tile::sim;

void CheckedMemory::reset(int64_t index) {
  block = index;
  shared.resize(launch.manifest.sharedBytes);
  sharedCells.assign(llvm::divideCeil(shared.size(), launch.sharedGranule), {});
  globalPages.clear();
  pageAllocator.Reset();
}

const Instruction &CheckedMemory::getInstruction(Access access) const {
  return launch.program.instructions[ordering.getProgramCounter(access.time)];
}

Access CheckedMemory::getLastWrite(uint32_t address) const {
  uint32_t offset = address - kSharedBase;
  return offset < shared.size()
             ? sharedCells[offset / launch.sharedGranule].write
             : Access();
}

Cell &CheckedMemory::getGlobalCell(uintptr_t granule) {
  Page *&page = globalPages[granule / kCellsPerPage];
  if (!page)
    page = new (pageAllocator.Allocate<Page>()) Page();
  return (*page)[granule % kCellsPerPage];
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

std::string CheckedMemory::describe(Access access, StringRef verb) const {
  Timing timing = ordering.getTiming(access.time);
  StringRef means = timing == Timing::AsyncProxy ? "a TMA copy of "
                    : timing == Timing::Deferred ? "a cp.async of "
                    : timing == Timing::Atomic   ? "an atomic add of "
                                                 : "";
  return formatv("{0}thread {1} {2}", means, ordering.getThread(access), verb);
}

std::string CheckedMemory::describeShared(uint32_t offset,
                                          const Buffer *buffer) const {
  if (buffer)
    return buffer->describe(offset - buffer->offset);
  Access write = getLastWrite(kSharedBase + offset);
  if (write && getInstruction(write).opcode == Opcode::MBarrierInit)
    return formatv("the mbarrier at shared byte {0}", offset);
  return formatv("shared byte {0}", offset);
}

template <typename... Args>
std::nullptr_t CheckedMemory::fail(const Request &request, const char *format,
                                   Args &&...args) {
  fault.add(getInstruction(request.access).op->getLoc(), format,
            describe(request.access, request.isWrite ? "writes" : "reads"),
            std::forward<Args>(args)...);
  return nullptr;
}

void CheckedMemory::noteBuffer(const Buffer *buffer) {
  if (buffer)
    fault.add(buffer->location, "the buffer is allocated here");
}

void CheckedMemory::report(const Hazard &hazard, const Request &request,
                           Space space, StringRef element) {
  std::string earlier =
      describe(hazard.earlier, hazard.wasWrite ? "wrote" : "read");
  Stamp completion = ordering.getCompletion(hazard.earlier);
  bool isOnMBarrier = completion.agent >= launch.manifest.numThreads;
  if (hazard.kind == Hazard::Kind::MissingFence)
    fail(request,
         "missing proxy fence: {0} {1}, which {2}; thread {3} must execute "
         "fence.proxy.async in between, before any barrier",
         element, earlier, completion.agent);
  else if (hazard.kind == Hazard::Kind::InFlight || isOnMBarrier)
    fail(request, "missing wait: {0} {1}, which {2}", element,
         describe(hazard.earlier, hazard.wasWrite ? "may still be writing"
                                                  : "may still be reading"));
  else
    fail(request,
         "race in {3} memory: {0} {1}, which {2} with no barrier in between",
         element, earlier, space == Space::Shared ? "shared" : "global");

  fault.add(getInstruction(hazard.earlier).op->getLoc(), "{0} it here",
            earlier);
  if (hazard.kind == Hazard::Kind::Race && !isOnMBarrier &&
      completion.time != hazard.earlier.time)
    fault.add(launch.getLocation(ordering.getProgramCounter(completion.time)),
              "this wait completes the copy for thread {0} only",
              completion.agent);
}

void CheckedMemory::report(Claim other, const Request &request,
                           StringRef element) {
  std::string earlier =
      formatv("thread {0} of block {1} {2}", unsigned(other.thread),
              formatList(launch.getBlockId(other.block)),
              other.kind > Claim::Read ? "wrote" : "read");
  fail(request, "race between blocks: {0} {1}, which {2}", element, earlier);
  fault.add(launch.getLocation(other.pc), "{0} it here", earlier);
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

std::byte *CheckedMemory::accessShared(const Request &request,
                                       const Buffer *buffer, bool discards) {
  // The hardware's shared addresses have 32 bits.
  int64_t offset = int32_t(request.address - kSharedBase);
  int64_t end = offset + request.bytes;
  if (offset < 0 || end > int64_t(shared.size()))
    return fail(request,
                "out of bounds: {0} {1} bytes at shared byte {2}, but the "
                "block has {3}",
                request.bytes, offset, shared.size());
  if (buffer &&
      (offset < buffer->offset || end > buffer->offset + buffer->bytes)) {
    fail(request, "out of bounds: {0} {1} bytes at byte {2} of a buffer of {3}",
         request.bytes, offset - buffer->offset, buffer->bytes);
    noteBuffer(buffer);
    return nullptr;
  }
  if (offset & (request.alignment - 1))
    return fail(request,
                "misaligned access: {0} {1}, whose address is {2} past a "
                "multiple of {3} bytes",
                describeShared(offset, buffer), offset % request.alignment,
                request.alignment);

  unsigned shift = llvm::countr_zero(launch.sharedGranule);
  for (int64_t byte = offset; byte < end; byte += launch.sharedGranule) {
    Cell &cell = sharedCells[byte >> shift];
    if (!request.isWrite && !discards) {
      const Buffer *owner =
          cell.write ? getInstruction(cell.write).buffer : nullptr;
      if (!cell.write || (buffer && owner && owner != buffer)) {
        fail(request,
             "read of unwritten shared memory: {0} {1}, which no write is "
             "ordered before",
             describeShared(byte, buffer));
        noteBuffer(buffer);
        return nullptr;
      }
    }
    if (std::optional<Hazard> hazard =
            request.isWrite
                ? ordering.write(cell, request.access, Space::Shared)
                : ordering.read(cell, request.access, Space::Shared)) {
      report(*hazard, request, Space::Shared, describeShared(byte, buffer));
      noteBuffer(buffer);
      return nullptr;
    }
  }
  return &shared[offset];
}

std::byte *CheckedMemory::accessGlobal(const Request &request) {
  uint64_t address = request.address;
  const GlobalArray *array = launch.memory.find(address);
  if (!array)
    return fail(request, "out of bounds: {0} {1:x}, which is in no argument",
                address);
  if (!array->contains(address, request.bytes)) {
    while (array->contains(address, 1))
      ++address;
    return fail(request, "out of bounds: {0} {1}, which has {2}",
                array->describe(address), array->describeExtent());
  }
  if (address & (request.alignment - 1))
    return fail(request,
                "misaligned access: {0} {1}, whose address is {2} past a "
                "multiple of {3} bytes",
                array->describe(address), address % request.alignment,
                request.alignment);
  if (request.isWrite && !array->isWritable())
    return fail(request, "{0} {1}, which is read-only",
                array->describe(address));

  std::byte *host = array->getHost(address);
  Ownership *ownership = array->getOwnership();
  if (!ownership)
    return host;
  Claim::Kind kind = request.isWrite ? Claim::Write : Claim::Read;
  if (ordering.getTiming(request.access.time) == Timing::Atomic)
    kind = Claim::Atomic;
  Claim claim{.kind = kind,
              .thread = ordering.getThread(request.access),
              .pc = ordering.getProgramCounter(request.access.time),
              .block = uint64_t(block)};
  unsigned shift = llvm::countr_zero(launch.globalGranule);
  for (unsigned byte = 0; byte < request.bytes; byte += launch.globalGranule) {
    if (std::optional<Claim> other = ownership->stake(host + byte, claim)) {
      report(*other, request, array->describe(address + byte));
      return nullptr;
    }
    Cell &cell =
        getGlobalCell(reinterpret_cast<uintptr_t>(host + byte) >> shift);
    if (std::optional<Hazard> hazard =
            kind == Claim::Write
                ? ordering.write(cell, request.access, Space::Global)
                : ordering.read(cell, request.access, Space::Global)) {
      report(*hazard, request, Space::Global, array->describe(address + byte));
      return nullptr;
    }
  }
  return host;
}
