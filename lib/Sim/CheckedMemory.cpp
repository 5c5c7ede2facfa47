//===- CheckedMemory.cpp - Memory as one cluster sees it ------------------===//

#include "CheckedMemory.h"

using namespace tile;
using namespace tile::sim;

int64_t Launch::getBlock(int64_t cluster, unsigned rank) const {
  int64_t block = 0, stride = 1;
  for (auto [extent, size] : llvm::zip_equal(grid, manifest.cluster)) {
    int64_t numClusters = extent / size;
    block += (cluster % numClusters * size + rank % size) * stride;
    cluster /= numClusters;
    rank /= size;
    stride *= extent;
  }
  return block;
}

void CheckedMemory::reset(int64_t index) {
  blocks.clear();
  for (unsigned rank : llvm::seq(launch.getClusterSize()))
    blocks.push_back(launch.getBlock(index, rank));
  threadsPerBlock = launch.getNumWarps() * kWarpSize;
  sharedPitch = llvm::alignTo(launch.manifest.sharedBytes,
                              llvm::divideCeil(launch.sharedGranuleBits, 8));
  shared.resize(blocks.size() * sharedPitch);
  sharedCells.assign(8 * shared.size() / launch.sharedGranuleBits, {});
  globalPages.clear();
  pageAllocator.Reset();
}

const Instruction &CheckedMemory::getInstruction(Access access) const {
  return launch.program.instructions[ordering.getProgramCounter(access.time)];
}

Access CheckedMemory::getLastWrite(uint32_t address) const {
  unsigned rank = getSharedRank(address);
  uint32_t offset = address - mapShared(kSharedBase, rank);
  if (rank >= blocks.size() || offset >= sharedPitch)
    return {};
  return sharedCells[8 * (rank * sharedPitch + offset) /
                     launch.sharedGranuleBits]
      .write;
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

std::string CheckedMemory::describeThread(unsigned thread) const {
  std::string text = formatv("thread {0}", thread % threadsPerBlock);
  if (blocks.size() > 1)
    text += " of block " +
            formatList(launch.getBlockId(blocks[thread / threadsPerBlock]));
  return text;
}

std::string CheckedMemory::describe(Access access, StringRef verb) const {
  Timing timing = ordering.getTiming(access.time);
  bool isWgmma = getInstruction(access).opcode == Opcode::Wgmma;
  StringRef means = isWgmma                      ? "a wgmma of "
                    : isAsyncProxy(timing)       ? "a TMA copy of "
                    : timing == Timing::Deferred ? "a cp.async of "
                    : timing == Timing::Atomic   ? "an atomic of "
                                                 : "";
  return formatv("{0}{1} {2}", means,
                 describeThread(ordering.getThread(access)), verb);
}

std::string CheckedMemory::describeShared(unsigned rank, uint32_t offset,
                                          const Buffer *buffer,
                                          unsigned bit) const {
  offset += bit / 8;
  Access write = getLastWrite(mapShared(kSharedBase + offset, rank));
  const Instruction *writer = write ? &getInstruction(write) : nullptr;
  if (!buffer && writer)
    buffer = writer->buffer;
  std::string text = formatv("shared byte {0}", offset);
  if (buffer)
    text = buffer->describe(offset - buffer->offset, bit % 8);
  else if (writer && writer->opcode == Opcode::MBarrierInit)
    text = "the mbarrier at " + text;
  if (blocks.size() > 1)
    text += " of block " + formatList(launch.getBlockId(blocks[rank]));
  return text;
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
  bool isOnThread = ordering.isThread(completion.agent);
  if (hazard.kind == Hazard::Kind::MissingFence)
    fail(request,
         "missing proxy fence: {0} {1}, which {2}; {3} must execute "
         "fence.proxy.async in between, before any barrier",
         element, earlier, describeThread(completion.agent));
  else if (hazard.kind == Hazard::Kind::InFlight || !isOnThread)
    fail(request, "missing wait: {0} {1}, which {2}", element,
         describe(hazard.earlier, hazard.wasWrite ? "may still be writing"
                                                  : "may still be reading"));
  else
    fail(request,
         "race in {3} memory: {0} {1}, which {2} with no barrier in between",
         element, earlier, space == Space::Shared ? "shared" : "global");

  fault.add(getInstruction(hazard.earlier).op->getLoc(), "{0} it here",
            earlier);
  if (hazard.kind != Hazard::Kind::Race ||
      completion.time == hazard.earlier.time)
    return;
  mlir::Location wait =
      launch.getLocation(ordering.getProgramCounter(completion.time));
  if (isOnThread)
    fault.add(wait, "this wait completes the copy for {0} only",
              describeThread(completion.agent));
  else if (getInstruction(hazard.earlier).opcode == Opcode::Wgmma)
    fault.add(wait, "this wait completes it for its own warp only; others need "
                    "a barrier after the wait");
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
  unsigned rank = 0;
  if (blocks.size() > 1)
    rank = request.isRemote
               ? std::min<unsigned>(getSharedRank(request.address),
                                    blocks.size() - 1)
               : ordering.getThread(request.access) / threadsPerBlock;
  // The hardware's shared addresses have 32 bits.
  int64_t offset = int32_t(request.address - mapShared(kSharedBase, rank));
  int64_t end = offset + request.bytes;
  if (offset < 0 || end > int64_t(launch.manifest.sharedBytes))
    return fail(request,
                "out of bounds: {0} {1} bytes at shared byte {2}, but the "
                "block has {3}",
                request.bytes, offset, launch.manifest.sharedBytes);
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
                describeShared(rank, offset, buffer),
                offset % request.alignment, request.alignment);

  unsigned granule = launch.sharedGranuleBits;
  unsigned shift = llvm::countr_zero(granule);
  for (unsigned bit = 0; bit < 8 * request.bytes; bit += granule) {
    if (!request.touches(bit, granule))
      continue;
    Cell &cell =
        sharedCells[(8 * (rank * sharedPitch + offset) + bit) >> shift];
    if (!request.isWrite && !discards) {
      const Buffer *owner =
          cell.write ? getInstruction(cell.write).buffer : nullptr;
      if (!cell.write || (buffer && owner && owner != buffer)) {
        fail(request,
             "read of unwritten shared memory: {0} {1}, which no write is "
             "ordered before",
             describeShared(rank, offset, buffer, bit));
        noteBuffer(buffer);
        return nullptr;
      }
    }
    if (std::optional<Hazard> hazard =
            request.isWrite
                ? ordering.write(cell, request.access, Space::Shared)
                : ordering.read(cell, request.access, Space::Shared)) {
      report(*hazard, request, Space::Shared,
             describeShared(rank, offset, buffer, bit));
      noteBuffer(buffer);
      return nullptr;
    }
  }
  return &shared[rank * sharedPitch + offset];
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
  for (unsigned bit = 0; request.mask != UINT8_MAX && bit < 8; ++bit)
    if (request.touches(bit, 1) && !array->containsBit(address, bit))
      return fail(request, "out of bounds: {0} {1}, which has {2}",
                  array->describe(address, bit), array->describeExtent());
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
  if (isAtomic(ordering.getTiming(request.access.time)))
    kind = Claim::Atomic;
  unsigned thread = ordering.getThread(request.access);
  Claim claim{.kind = kind,
              .thread = thread % threadsPerBlock,
              .pc = ordering.getProgramCounter(request.access.time),
              .block = uint64_t(blocks[thread / threadsPerBlock])};
  unsigned granule = launch.globalGranuleBits;
  unsigned shift = llvm::countr_zero(granule);
  for (unsigned bit = 0; bit < 8 * request.bytes; bit += granule) {
    if (!request.touches(bit, granule))
      continue;
    if (std::optional<Claim> other = ownership->stake(host, bit, claim)) {
      report(*other, request, array->describe(address, bit));
      return nullptr;
    }
    Cell &cell =
        getGlobalCell((8 * reinterpret_cast<uintptr_t>(host) + bit) >> shift);
    if (std::optional<Hazard> hazard =
            kind == Claim::Write
                ? ordering.write(cell, request.access, Space::Global)
                : ordering.read(cell, request.access, Space::Global)) {
      report(*hazard, request, Space::Global, array->describe(address, bit));
      return nullptr;
    }
  }
  return host;
}
