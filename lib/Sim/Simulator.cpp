//===- Simulator.cpp - Runs a grid of blocks on the host's cores ----------===//
//
// A launch without a fault gives the same result in any order of its blocks, so
// they run in parallel. Which fault comes first does depend on the order. After
// one, the writes are undone and the blocks run again one by one. So do they
// from the start where the order of atomics shows. The blocks of a cluster run
// together, on one thread of the host.
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/Simulator.h"

#include "Cluster.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Runtime/ElementType.h"
#include "llvm/Support/Threading.h"

#include <thread>

using namespace mlir;
using namespace tile;
using namespace tile::sim;

SimCounts &SimCounts::operator+=(const SimCounts &other) {
  instructions += other.instructions;
  wavefronts += other.wavefronts;
  idealWavefronts += other.idealWavefronts;
  globalBytesRead += other.globalBytesRead;
  globalBytesWritten += other.globalBytesWritten;
  return *this;
}

namespace {
/// What running the blocks comes to.
struct GridResult {
  /// What each block printed, if anything.
  std::map<int64_t, std::string> outputs;
  std::vector<SimCounts> counts;
  Fault fault;
  int64_t faultyBlock = 0;
};
} // namespace

/// The narrowest element in `space`, if the kernel accesses parts of bytes
/// there; else the widest access.
static unsigned getFieldBits(const Launch &launch, Space space) {
  if (llvm::none_of(launch.program.instructions, [&](const Instruction &each) {
        return each.space == space && (each.opcode == Opcode::LoadField ||
                                       each.opcode == Opcode::StoreField);
      }))
    return kMaxVectorBits;
  unsigned bits = 8;
  if (space == Space::Shared)
    for (const Buffer &buffer : launch.program.buffers)
      bits = std::gcd(bits, unsigned(buffer.elementBits));
  else
    for (const Parameter &parameter : launch.manifest.parameters)
      bits = std::gcd(
          bits,
          cantFail(ElementType::get(parameter.elementType)).getStorageBits());
  return bits;
}

/// Sets the granules to the most that divides every access of the kernel.
static void chooseGranules(Launch &launch) {
  unsigned shared = kMaxVectorBits / 8, global = shared, element = shared;
  for (const Parameter &parameter : launch.manifest.parameters)
    if (parameter.kind == Parameter::Kind::Memref)
      element = std::gcd(
          element,
          llvm::divideCeil(
              cantFail(ElementType::get(parameter.elementType)).bitWidth, 8));

  for (const Instruction &instruction : launch.program.instructions) {
    switch (instruction.opcode) {
    case Opcode::Load:
    case Opcode::Store: {
      unsigned &granule = instruction.space == Space::Shared ? shared : global;
      granule = std::gcd(granule, instruction.bytes);
      break;
    }
    case Opcode::Atomic:
      global = std::gcd(global, instruction.bytes);
      break;
    case Opcode::CopyAsync:
      shared = std::gcd(shared, instruction.bytes);
      global = std::gcd(global, instruction.bytes);
      [[fallthrough]];
    case Opcode::TensorLoad:
      // These read only part of their bytes at an edge.
      global = std::gcd(global, element);
      break;
    case Opcode::MBarrierInit:
    case Opcode::MBarrierInval:
      shared = std::gcd(shared, sizeof(uint64_t));
      break;
    default:
      break;
    }
  }
  launch.sharedGranuleBits =
      std::min(8 * shared, getFieldBits(launch, Space::Shared));
  launch.globalGranuleBits =
      std::min(8 * global, getFieldBits(launch, Space::Global));
}

/// Whether TMA can use a parameter in place. Without these attributes the GPU
/// would read the map's first bytes as a pointer, or copy it to local memory.
static bool isTensorMap(LLVM::LLVMFuncOp kernel, unsigned index) {
  constexpr unsigned kAlignment = 64;
  auto type = kernel.getArgAttrOfType<TypeAttr>(
      index, LLVM::LLVMDialect::getByValAttrName());
  auto alignment = kernel.getArgAttrOfType<IntegerAttr>(
      index, LLVM::LLVMDialect::getAlignAttrName());
  return type &&
         isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(type.getValue()) &&
         DataLayout().getTypeSize(type.getValue()) == Launch::kMapBytes &&
         alignment && alignment.getValue().uge(kAlignment) &&
         kernel.getArgAttr(index, NVVM::NVVMDialect::getGridConstantAttrName());
}

/// A GPU takes the cluster's shape from the code, and the host from the
/// manifest.
static Error checkCluster(LLVM::LLVMFuncOp kernel, const Manifest &manifest) {
  SmallVector<int64_t, 3> declared,
      described(manifest.cluster.begin(), manifest.cluster.end());
  if (auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(
          NVVM::NVVMDialect::getClusterDimAttrName()))
    llvm::append_range(declared, sizes.asArrayRef());
  declared.resize(described.size(), 1);
  if (declared == described)
    return Error::success();
  return makeError("the kernel's nvvm.cluster_dim is {0}, but its manifest's "
                   "cluster is {1}",
                   formatList(declared), formatList(described));
}

static LogicalResult prepare(LLVM::LLVMFuncOp kernel,
                             ArrayRef<Argument> hostArguments, Launch &launch) {
  const Manifest &manifest = launch.manifest;
  auto refuse = [&](Error error) {
    return emitError(kernel.getLoc(), toString(std::move(error)));
  };
  if (Error error = checkLaunch(manifest, hostArguments, launch.grid))
    return refuse(std::move(error));
  if (Error error = checkCluster(kernel, manifest))
    return refuse(std::move(error));

  SmallVector<Argument> arguments(hostArguments);
  launch.memory.addArguments(manifest, arguments);
  SmallVector<uint64_t, 48> parameters = flattenArguments(manifest, arguments);
  for (auto [index, map] : llvm::enumerate(manifest.tensorMaps)) {
    if (Error error = resolveTensorMap(map, manifest, arguments)
                          .moveInto(launch.tensorMaps.emplace_back()))
      return refuse(std::move(error));
    if (parameters.size() < kernel.getNumArguments() &&
        !isTensorMap(kernel, parameters.size()))
      return refuse(makeError(
          "parameter {0} is a tensor map, so it needs llvm.byval of 128 bytes, "
          "an llvm.align of 64 or more, and nvvm.grid_constant",
          parameters.size()));
    parameters.push_back(Launch::kFirstMapAddress + index * Launch::kMapBytes);
  }

  if (failed(decode(kernel, parameters, manifest, launch.grid, launch.memory,
                    launch.program)))
    return failure();
  chooseGranules(launch);
  launch.memory.trackOwnership(launch.globalGranuleBits);
  return success();
}

static GridResult runBlocks(Launch &launch, int64_t numBlocks,
                            unsigned numWorkers,
                            const decltype(SimOptions::progress) &progress,
                            std::atomic<bool> &hasFailed) {
  GridResult result;
  result.counts.resize(launch.program.instructions.size());
  unsigned clusterSize = launch.getClusterSize();
  std::atomic<int64_t> nextCluster = 0;
  std::mutex mutex;
  int64_t numFinished = 0;

  auto work = [&] {
    Cluster cluster(launch, hasFailed);
    for (int64_t index;
         !hasFailed && (index = nextCluster++) < numBlocks / clusterSize;) {
      std::optional<unsigned> faultyRank = cluster.run(index);
      std::lock_guard lock(mutex);
      for (unsigned rank : llvm::seq(clusterSize))
        if (std::string output = cluster.takeOutput(rank); !output.empty())
          result.outputs[launch.getBlock(index, rank)] = std::move(output);
      if (faultyRank && !hasFailed.exchange(true)) {
        result.fault = cluster.fault;
        result.faultyBlock = launch.getBlock(index, *faultyRank);
      }
      if (!faultyRank && progress)
        progress(numFinished += clusterSize, numBlocks);
    }
    std::lock_guard lock(mutex);
    for (auto [sum, part] : llvm::zip_equal(result.counts, cluster.counts))
      sum += part;
  };

  std::vector<std::thread> helpers;
  for (unsigned worker = 1; worker < numWorkers; ++worker)
    helpers.emplace_back(work);
  work();
  for (std::thread &helper : helpers)
    helper.join();
  return result;
}

static LogicalResult report(const Launch &launch, const GridResult &result) {
  ArrayRef remarks = result.fault.remarks;
  InFlightDiagnostic error =
      emitError(remarks.front().first, remarks.front().second);
  error.attachNote() << "in block "
                     << formatList(launch.getBlockId(result.faultyBlock));
  for (const auto &[location, text] : remarks.drop_front())
    error.attachNote(location) << text;
  return error;
}

static SimStatistics summarize(const Program &program,
                               ArrayRef<SimCounts> allCounts) {
  SimStatistics statistics;
  for (auto [instruction, counts] :
       llvm::zip_equal(program.instructions, allCounts)) {
    if (instruction.family.empty() || counts.instructions == 0)
      continue;
    SimFamily family(instruction.family, instruction.bytes);
    statistics.total[family] += counts;
    statistics.byLocation[instruction.op->getLoc()][family] += counts;
  }
  return statistics;
}

LogicalResult tile::simulate(LLVM::LLVMFuncOp kernel, const Manifest &manifest,
                             ArrayRef<Argument> arguments, Grid grid,
                             const SimOptions &options,
                             SimStatistics *statistics) {
  Launch launch{manifest, grid};
  launch.countsWavefronts = statistics != nullptr;
  if (failed(prepare(kernel, arguments, launch)))
    return failure();
  int64_t numBlocks = grid[0] * grid[1] * grid[2];
  if (numBlocks > int64_t(1) << kBlockIndexBits)
    return emitError(kernel.getLoc())
           << "the grid has " << numBlocks << " blocks; the simulator runs at "
           << "most " << (int64_t(1) << kBlockIndexBits);

  unsigned numWorkers = std::min<int64_t>(
      numBlocks / launch.getClusterSize(),
      llvm::hardware_concurrency(options.numThreads).compute_thread_count());
  if (launch.program.dependsOnBlockOrder)
    numWorkers = 1;
  std::atomic<bool> ownStop = false;
  std::atomic<bool> &stop = options.stop ? *options.stop : ownStop;
  GridResult result =
      runBlocks(launch, numBlocks, numWorkers, options.progress, stop);
  if (!result.fault.remarks.empty() && numWorkers > 1) {
    launch.memory.rollBack();
    stop = false;
    result = runBlocks(launch, numBlocks, /*numWorkers=*/1, nullptr, stop);
  }

  raw_ostream &output = options.output ? *options.output : llvm::outs();
  for (const auto &[block, text] : result.outputs)
    output << text;
  output.flush();
  if (!result.fault.remarks.empty())
    return report(launch, result);
  if (stop)
    return emitError(kernel.getLoc(), "the simulation was stopped");
  if (statistics)
    *statistics = summarize(launch.program, result.counts);
  return success();
}
