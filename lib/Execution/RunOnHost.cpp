//===- RunOnHost.cpp - Lower, interpret and simulate ----------------------===//

#include "Values.h"
#include "tile/Runtime/Launch.h"

using namespace mlir;
using namespace tile;

static LogicalResult report(Location location, Error error) {
  if (!error)
    return success();
  return emitError(location) << toString(std::move(error));
}

static LogicalResult checkInputs(FunctionOpInterface kernel,
                                 ArrayRef<HostValue> inputs, const Grid &grid) {
  FailureOr<Manifest> manifest = getManifest(kernel);
  if (failed(manifest))
    return failure();
  return report(kernel.getLoc(),
                checkLaunch(*manifest, getArguments(inputs), grid));
}

FailureOr<LoweredKernel> tile::lowerForInputs(FunctionOpInterface kernel,
                                              const Target &target,
                                              ArrayRef<HostValue> inputs) {
  // An empty grid suits every cluster.
  if (failed(checkInputs(kernel, inputs, /*grid=*/{0, 0, 0})))
    return failure();
  auto source = dyn_cast<gpu::GPUFuncOp>(kernel.getOperation());
  if (!source)
    return lowerKernel(kernel, target);

  // Promises are attributes, and `lowerKernel` works on a copy.
  DictionaryAttr attributes = source->getAttrDictionary();
  addPromises(source, getArguments(inputs), /*overlap=*/false);
  FailureOr<LoweredKernel> lowered = lowerKernel(kernel, target);
  if (!attributes.contains(source.getArgAttrsAttrName()))
    source.removeArgAttrsAttr();
  source->setAttrs(attributes);
  return lowered;
}

FailureOr<RunResult> tile::runOnInterpreter(gpu::GPUFuncOp kernel,
                                            ArrayRef<HostValue> inputs,
                                            const RunOptions &options) {
  if (failed(checkInputs(kernel, inputs, options.grid)))
    return failure();
  Expected<RunResult> result = copyInputs(inputs);
  if (!result)
    return report(kernel.getLoc(), result.takeError());
  if (failed(interpret(kernel, getArguments(result->values), options.grid,
                       {options.output, options.progress},
                       &result->tolerances)))
    return failure();
  return std::move(*result);
}

FailureOr<RunResult> tile::runOnSimulator(const LoweredKernel &kernel,
                                          ArrayRef<HostValue> inputs,
                                          const RunOptions &options) {
  Location location = kernel.function->getLoc();
  Expected<RunResult> result = copyInputs(inputs);
  if (!result)
    return report(location, result.takeError());
  if (failed(simulate(kernel.function, kernel.manifest,
                      getArguments(result->values), options.grid,
                      {options.output, options.progress, options.numThreads},
                      options.statistics)) ||
      failed(
          report(location, checkStrayWrites(kernel.manifest, inputs, *result))))
    return failure();
  return std::move(*result);
}
