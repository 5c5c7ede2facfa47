//===- Interpreter.cpp - Runs kernels on whole tiles ----------------------===//

#include "tile/Interpreter/Interpreter.h"

#include "Block.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Support/Limits.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

/// The most that a kernel which compiles can have.
constexpr int64_t kMaxTileElements = 1 << 22;

static bool isNumber(Type type) {
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() >= 1 &&
          type.getIntOrFloatBitWidth() <= 64);
}

static bool isSupported(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return isNumber(memref.getElementType());
  if (!isa<RankedTensorType, SharedType>(type))
    return isNumber(type) || isa<TokenType>(type);
  auto shaped = cast<ShapedType>(type);
  int64_t size = 1;
  for (int64_t extent : shaped.getShape())
    if (extent < 1 || extent > kMaxTileElements ||
        (size *= extent) > kMaxTileElements)
      return false;
  return isNumber(shaped.getElementType());
}

static LogicalResult checkTypes(ValueRange values) {
  for (Value value : values)
    if (!isSupported(value.getType()))
      return emitError(value.getLoc())
             << "the interpreter cannot hold a value of type "
             << value.getType() << "; use numbers of up to 64 bits, in static "
             << "tiles of 1 to " << kMaxTileElements << " elements";
  return success();
}

/// Checks what `runBlock` takes for granted.
static LogicalResult checkKernel(gpu::GPUFuncOp kernel) {
  if (failed(checkTypes(kernel.getArguments())))
    return failure();
  WalkResult result = kernel.walk([](Operation *op) -> WalkResult {
    // Only these two have regions that may end in any way.
    if (op->hasTrait<OpTrait::IsTerminator>() &&
        isa<gpu::GPUFuncOp, scf::ExecuteRegionOp>(op->getParentOp()) &&
        !isa<gpu::ReturnOp, scf::YieldOp>(op))
      return emitError(op->getLoc())
             << "the interpreter does not know " << op->getName()
             << "; write control flow with scf";
    return checkTypes(op->getResults());
  });
  return failure(result.wasInterrupted());
}

static FailureOr<Datum> bind(BlockArgument parameter,
                             const Argument &argument) {
  Type type = parameter.getType();
  if (isNumber(type))
    return makeScalar(Format(type).truncate(argument.scalar));
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return emitError(parameter.getLoc())
           << "expected a scalar or a memref as an argument, got " << type
           << "; pass a memref and load the tile";
  auto fits = [](int64_t expected, int64_t actual) {
    return actual >= 0 &&
           (ShapedType::isDynamic(expected) || expected == actual);
  };
  if (argument.strides.size() != argument.sizes.size() ||
      !llvm::equal(memref.getShape(), argument.sizes, fits))
    return emitError(parameter.getLoc())
           << "expected an array that fits " << type << " as argument "
           << parameter.getArgNumber() << ", got one of sizes ["
           << argument.sizes << "]; pass another";
  return Datum(
      View{std::make_shared<Memory>(argument.data, memref.getElementType()),
           {argument.offset, argument.sizes, argument.strides}});
}

/// An array that is passed twice has one record of its rounding errors.
static void shareMemory(Datum &datum, ArrayRef<Datum> earlier) {
  auto *view = std::get_if<View>(&datum);
  for (const Datum &other : earlier)
    if (const auto *same = std::get_if<View>(&other);
        view && same && same->memory->coincidesWith(*view->memory))
      view->memory = same->memory;
}

static std::vector<float> getErrors(const Datum &argument) {
  const auto *view = std::get_if<View>(&argument);
  if (!view || !view->memory->hasErrors())
    return {};
  Window window(view->array);
  std::vector<float> errors(window.getNumElements());
  window.forEach([&](int64_t element, int64_t position) {
    errors[element] = view->memory->getError(position);
  });
  return errors;
}

static std::optional<int64_t> countBlocks(Grid grid) {
  std::optional<int64_t> count = 1;
  for (int64_t extent : grid)
    count =
        count && extent >= 0 ? llvm::checkedMul(*count, extent) : std::nullopt;
  return count;
}

LogicalResult tile::interpret(gpu::GPUFuncOp kernel,
                              ArrayRef<Argument> arguments, Grid grid,
                              const InterpreterOptions &options,
                              Tolerances *tolerances) {
  FailureOr<ClusterShape> cluster = getClusterShape(kernel);
  if (failed(cluster) || failed(checkKernel(kernel)))
    return failure();
  if (arguments.size() != kernel.getArguments().size())
    return emitError(kernel.getLoc())
           << "expected " << kernel.getArguments().size() << " arguments, got "
           << arguments.size() << "; pass one for each of the kernel's";
  std::optional<int64_t> numBlocks = countBlocks(grid);
  if (!numBlocks || *numBlocks > kMaxHostBlocks)
    return emitError(kernel.getLoc())
           << "expected a grid of 0 to " << kMaxHostBlocks
           << " blocks in the interpreter, got [" << ArrayRef<int64_t>(grid)
           << "]; run a smaller one, or use a GPU";

  Launch launch{kernel,
                {},
                grid,
                *cluster,
                options.output ? *options.output : llvm::outs(),
                tolerances != nullptr};
  for (auto [parameter, argument] :
       llvm::zip_equal(kernel.getArguments(), arguments)) {
    FailureOr<Datum> datum = bind(parameter, argument);
    if (failed(datum))
      return failure();
    shareMemory(*datum, launch.arguments);
    launch.arguments.push_back(*datum);
  }

  for (int64_t block = 0; block < *numBlocks; ++block) {
    if (failed(runBlock(launch, {block % grid[0], block / grid[0] % grid[1],
                                 block / grid[0] / grid[1]})))
      return failure();
    if (options.progress)
      options.progress(block + 1, *numBlocks);
  }
  if (tolerances) {
    tolerances->byArgument.clear();
    for (const Datum &argument : launch.arguments)
      tolerances->byArgument.push_back(getErrors(argument));
  }
  return success();
}
