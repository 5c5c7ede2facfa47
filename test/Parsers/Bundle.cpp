//===- Bundle.cpp - Fuzzes bundles, and launches by their manifests -------===//
//
// A mutated bundle fails its checksum, so an input may also be a bare manifest.
//
//===----------------------------------------------------------------------===//

#include "Target.h"
#include "tile/Runtime/CompiledKernel.h"
#include "tile/Runtime/Launch.h"

using namespace tile;

/// A dense array at `address`, which nothing reads, or an integer.
static Argument makeArgument(const Parameter &parameter, uint64_t address) {
  Argument argument = {.scalar = 64,
                       .data = reinterpret_cast<void *>(address),
                       .offset = parameter.offset.value_or(0)};
  for (StaticValue size : parameter.sizes)
    argument.sizes.push_back(size.value_or(64));
  argument.strides.resize(argument.sizes.size());
  uint64_t dense = 1;
  for (size_t dim : llvm::reverse(llvm::seq(argument.sizes.size()))) {
    argument.strides[dim] = parameter.strides[dim].value_or(int64_t(dense));
    dense *= uint64_t(argument.sizes[dim]);
  }
  return argument;
}

static void launch(const Manifest &manifest) {
  SmallVector<Argument> arguments;
  for (const Parameter &parameter : manifest.parameters)
    arguments.push_back(makeArgument(parameter, (arguments.size() + 1) << 40));
  Grid grid = {manifest.cluster[0], manifest.cluster[1], manifest.cluster[2]};
  if (Error error = checkLaunch(manifest, arguments, grid))
    return checkRefusal(std::move(error), "");
  flattenArguments(manifest, arguments);
  for (const TensorMap &map : manifest.tensorMaps)
    accept(resolveTensorMap(map, manifest, arguments), "");
}

void tile::fuzz(StringRef input) {
  std::optional<CompiledKernel> kernel =
      accept(CompiledKernel::readBundle(input), input);
  std::optional<Manifest> manifest =
      kernel ? kernel->manifest : accept(Manifest::parse(input), input);
  if (!manifest)
    return;

  std::string bundle;
  llvm::raw_string_ostream os(bundle);
  CompiledKernel{*manifest, "ptx", "cubin"}.writeBundle(os);
  auto again = accept(CompiledKernel::readBundle(bundle), bundle);
  require(again && again->manifest.toJSON() == manifest->toJSON(),
          "the same manifest from its bundle");
  launch(*manifest);
}
