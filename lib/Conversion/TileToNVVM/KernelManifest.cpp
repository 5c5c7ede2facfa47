//===- KernelManifest.cpp - A kernel's manifest in the IR -----------------===//

#include "tile/Conversion/TileToNVVM/KernelManifest.h"

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"
#include "tile/Dialect/Tile/IR/Clusters.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "tile/Runtime/ElementType.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace tile;
namespace json = llvm::json;

static Attribute toAttribute(Builder &builder, const json::Value &value) {
  if (const json::Object *object = value.getAsObject()) {
    NamedAttrList fields;
    for (const auto &[key, field] : *object)
      fields.append(StringRef(key), toAttribute(builder, field));
    return fields.getDictionary(builder.getContext());
  }
  if (const json::Array *array = value.getAsArray()) {
    SmallVector<Attribute> elements;
    for (const json::Value &element : *array)
      elements.push_back(toAttribute(builder, element));
    return builder.getArrayAttr(elements);
  }
  if (std::optional<bool> truth = value.getAsBoolean())
    return builder.getBoolAttr(*truth);
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  if (std::optional<StringRef> text = value.getAsString())
    return builder.getStringAttr(*text);
  return builder.getUnitAttr();
}

static json::Value toJSONValue(Attribute attribute) {
  if (auto fields = dyn_cast<DictionaryAttr>(attribute)) {
    json::Object object;
    for (NamedAttribute field : fields)
      object[json::fixUTF8(field.getName())] = toJSONValue(field.getValue());
    return object;
  }
  if (auto elements = dyn_cast<ArrayAttr>(attribute))
    return json::Array(llvm::map_range(elements, toJSONValue));
  if (auto truth = dyn_cast<BoolAttr>(attribute))
    return truth.getValue();
  if (auto number = dyn_cast<IntegerAttr>(attribute))
    return number.getValue().trySExtValue();
  if (auto text = dyn_cast<StringAttr>(attribute))
    return json::fixUTF8(text);
  return nullptr;
}

void tile::setManifest(FunctionOpInterface kernel, const Manifest &manifest) {
  Builder builder(kernel.getContext());
  kernel->setAttr(kManifestAttrName, toAttribute(builder, manifest.toJSON()));
}

static StaticValue toStatic(int64_t value) {
  return ShapedType::isDynamic(value) ? StaticValue() : value;
}

static FailureOr<Parameter> describe(FunctionOpInterface kernel,
                                     BlockArgument argument) {
  Parameter parameter;
  auto memref = dyn_cast<MemRefType>(argument.getType());
  parameter.elementType =
      llvm::to_string(memref ? memref.getElementType() : argument.getType());
  Expected<ElementType> element = ElementType::get(parameter.elementType);
  if (!element || (memref && !memref.isStrided()))
    return emitError(argument.getLoc(), "cannot pass ")
           << argument.getType()
           << " to a kernel; expected a number or a strided memref of numbers"
           << (element ? "" : " (" + toString(element.takeError()) + ")");

  if (auto promise = kernel.getArgAttrOfType<IntegerAttr>(
          argument.getArgNumber(),
          memref ? kAlignAttrName : kMultipleOfAttrName))
    parameter.promise = promise.getValue().getLimitedValue(INT64_MAX);
  if (!memref)
    return parameter;
  if (Error error = verifyIsGlobal(memref))
    return emitError(argument.getLoc(), "cannot pass ")
           << memref << " to a kernel: " << toString(std::move(error));

  parameter.kind = Parameter::Kind::Memref;
  auto [strides, offset] = memref.getStridesAndOffset();
  llvm::append_range(parameter.sizes,
                     llvm::map_range(memref.getShape(), toStatic));
  llvm::append_range(parameter.strides, llvm::map_range(strides, toStatic));
  parameter.offset = toStatic(offset);
  parameter.isContiguous = memref.getLayout().isIdentity();
  return parameter;
}

/// The arguments and unknown memrefs that `kernel` may write.
static llvm::DenseSet<Value> findWrittenRoots(FunctionOpInterface kernel) {
  KernelAnalysis analysis(kernel);
  llvm::DenseSet<Value> roots;
  kernel.walk([&](Operation *op) {
    if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      return;
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) &&
          (!isa<MemoryEffectOpInterface>(op) ||
           hasEffect<MemoryEffects::Write>(op, operand)))
        roots.insert_range(analysis.getRoots(operand));
  });
  return roots;
}

FailureOr<Manifest> tile::getManifest(FunctionOpInterface kernel) {
  if (Attribute attached = kernel->getAttr(kManifestAttrName)) {
    Expected<Manifest> manifest = Manifest::fromJSON(toJSONValue(attached));
    if (manifest)
      return std::move(*manifest);
    InFlightDiagnostic error =
        emitError(kernel.getLoc(), toString(manifest.takeError()));
    error.attachNote() << "only convert-tile-to-nvvm writes "
                       << kManifestAttrName
                       << "; lower the kernel again from a source without it";
    return error;
  }

  FailureOr<ClusterShape> cluster = getClusterShape(kernel);
  if (failed(cluster))
    return failure();
  Manifest manifest;
  manifest.cluster = *cluster;
  manifest.name = kernel.getName();
  manifest.mayAlias = kernel->hasAttr(kMayAliasAttrName);
  llvm::DenseSet<Value> written = findWrittenRoots(kernel);
  for (BlockArgument argument :
       kernel.getArguments().take_front(kernel.getNumArguments())) {
    FailureOr<Parameter> parameter = describe(kernel, argument);
    if (failed(parameter))
      return failure();
    parameter->isWritten = written.contains(argument);
    manifest.parameters.push_back(std::move(*parameter));
  }
  return manifest;
}
