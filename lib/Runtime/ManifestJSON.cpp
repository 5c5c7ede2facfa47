//===- ManifestJSON.cpp - The manifest as JSON ----------------------------===//

#include "tile/Runtime/Manifest.h"

#include "tile/Support/Limits.h"

using namespace tile;
namespace json = llvm::json;

/// By HostExpr::Kind. A constant is a bare number.
static constexpr StringRef kExprNames[] = {"",       "scalar", "offset", "size",
                                           "stride", "add",    "sub",    "mul",
                                           "div",    "rem",    "min",    "max"};

static bool isOperator(HostExpr::Kind kind) {
  return kind >= HostExpr::Kind::Add;
}

static bool hasDim(HostExpr::Kind kind) {
  return kind == HostExpr::Kind::Size || kind == HostExpr::Kind::Stride;
}

// llvm::json finds these by argument-dependent lookup.
namespace tile {

static json::Value toJSON(const HostExpr &expr) {
  if (expr.kind == HostExpr::Kind::Constant)
    return expr.value;
  json::Array list{kExprNames[static_cast<unsigned>(expr.kind)]};
  for (const HostExpr &operand : expr.operands)
    list.push_back(toJSON(operand));
  if (!isOperator(expr.kind))
    list.push_back(expr.value);
  if (hasDim(expr.kind))
    list.push_back(expr.dim);
  return list;
}

static json::Value toJSON(const Parameter &parameter) {
  json::Object object{{"type", parameter.elementType}};
  if (parameter.kind == Parameter::Kind::Scalar) {
    object["kind"] = "scalar";
    if (parameter.promise)
      object["multiple_of"] = *parameter.promise;
    return object;
  }
  object["kind"] = "memref";
  object["sizes"] = parameter.sizes;
  object["strides"] = parameter.strides;
  object["offset"] = parameter.offset;
  object["contiguous"] = parameter.isContiguous;
  object["written"] = parameter.isWritten;
  if (parameter.promise)
    object["align"] = *parameter.promise;
  return object;
}

/// By `TensorMap::Format`.
static constexpr StringRef kFormatNames[] = {"unsigned", "signed", "float",
                                             "bfloat"};

static json::Value toJSON(const TensorMap &map) {
  json::Object object{{"argument", map.argument},
                      {"offset_bytes", map.offsetBytes},
                      {"element_bytes", map.elementBytes},
                      {"sizes", map.sizes},
                      {"stride_bytes", map.strideBytes},
                      {"box", map.box},
                      {"element_strides", map.elementStrides},
                      {"swizzle_bytes", map.swizzleBytes}};
  if (map.format != TensorMap::Format::Unsigned)
    object["format"] = kFormatNames[unsigned(map.format)];
  return object;
}

static bool refuse(json::Path path, llvm::StringLiteral message) {
  path.report(message);
  return false;
}

/// Unlike llvm::json's own, this does not truncate.
static bool readUnsigned(const json::Value *value, unsigned &result,
                         json::Path path) {
  std::optional<int64_t> number = value ? value->getAsInteger() : std::nullopt;
  if (!number || !llvm::isUInt<32>(*number))
    return refuse(path, "expected an unsigned 32-bit integer");
  result = *number;
  return true;
}

static bool mapUnsigned(const json::Value &object, StringRef key,
                        unsigned &result, json::Path path) {
  return readUnsigned(object.getAsObject()->get(key), result, path.field(key));
}

static bool fromJSON(const json::Value &value, HostExpr &expr,
                     json::Path path) {
  const json::Array *list = value.getAsArray();
  if (!list)
    return json::fromJSON(value, expr.value, path);
  StringRef name =
      list->empty() ? "" : list->front().getAsString().value_or("");
  const StringRef *known = llvm::find(kExprNames, name);
  if (name.empty() || known == std::end(kExprNames))
    return refuse(path, "expected the name of an operator");
  expr.kind = static_cast<HostExpr::Kind>(known - kExprNames);
  if (list->size() != (isOperator(expr.kind) || hasDim(expr.kind) ? 3u : 2u))
    return refuse(path, "wrong number of operands");
  if (isOperator(expr.kind)) {
    expr.operands.resize(2);
    return fromJSON((*list)[1], expr.operands[0], path.index(1)) &&
           fromJSON((*list)[2], expr.operands[1], path.index(2));
  }
  return json::fromJSON((*list)[1], expr.value, path.index(1)) &&
         (!hasDim(expr.kind) ||
          readUnsigned(&(*list)[2], expr.dim, path.index(2)));
}

static bool fromJSON(const json::Value &value, Parameter &parameter,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  std::string kind;
  if (!fields || !fields.map("kind", kind) ||
      !fields.map("type", parameter.elementType))
    return false;
  if (kind == "scalar")
    return fields.map("multiple_of", parameter.promise);
  if (kind != "memref")
    return refuse(path.field("kind"), "expected \"scalar\" or \"memref\"");
  parameter.kind = Parameter::Kind::Memref;
  return fields.map("sizes", parameter.sizes) &&
         fields.map("strides", parameter.strides) &&
         fields.map("offset", parameter.offset) &&
         fields.map("contiguous", parameter.isContiguous) &&
         fields.map("written", parameter.isWritten) &&
         fields.map("align", parameter.promise);
}

static bool fromJSON(const json::Value &value, TensorMap &map,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  std::string format = kFormatNames[0].str();
  if (!fields || !fields.mapOptional("format", format))
    return false;
  const StringRef *known = llvm::find(kFormatNames, format);
  if (known == std::end(kFormatNames))
    return refuse(path.field("format"),
                  "expected \"unsigned\", \"signed\", \"float\" or \"bfloat\"");
  map.format = static_cast<TensorMap::Format>(known - kFormatNames);
  return mapUnsigned(value, "argument", map.argument, path) &&
         fields.map("offset_bytes", map.offsetBytes) &&
         mapUnsigned(value, "element_bytes", map.elementBytes, path) &&
         fields.map("sizes", map.sizes) &&
         fields.map("stride_bytes", map.strideBytes) &&
         fields.map("box", map.box) &&
         fields.map("element_strides", map.elementStrides) &&
         mapUnsigned(value, "swizzle_bytes", map.swizzleBytes, path);
}

} // namespace tile

static bool readCluster(const json::Array *list,
                        std::array<unsigned, 3> &cluster, json::Path path) {
  if (!list || list->size() != cluster.size())
    return refuse(path, "expected three integers");
  return llvm::all_of(llvm::seq(3u), [&](unsigned axis) {
    return readUnsigned(&(*list)[axis], cluster[axis], path.index(axis));
  });
}

static bool readManifest(const json::Value &value, Manifest &manifest,
                         json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields.map("name", manifest.name) &&
         fields.map("target", manifest.target) &&
         mapUnsigned(value, "threads", manifest.numThreads, path) &&
         mapUnsigned(value, "shared_bytes", manifest.sharedBytes, path) &&
         readCluster(value.getAsObject()->getArray("cluster"), manifest.cluster,
                     path.field("cluster")) &&
         fields.map("may_alias", manifest.mayAlias) &&
         fields.map("parameters", manifest.parameters) &&
         fields.map("tensor_maps", manifest.tensorMaps);
}

json::Value Manifest::toJSON() const {
  return json::Object{{"version", kVersion},
                      {"name", json::fixUTF8(name)},
                      {"target", target},
                      {"threads", numThreads},
                      {"shared_bytes", sharedBytes},
                      {"cluster", json::Array(cluster)},
                      {"may_alias", mayAlias},
                      {"parameters", parameters},
                      {"tensor_maps", tensorMaps}};
}

Expected<Manifest> Manifest::fromJSON(const json::Value &value) {
  const json::Object *object = value.getAsObject();
  int64_t version = object ? object->getInteger("version").value_or(0) : 0;
  if (version < 1)
    return makeError("malformed manifest: expected an object with a version");
  if (version > kVersion)
    return makeError("the manifest has version {0}, and this TileLayout reads "
                     "up to version {1}; upgrade it or recompile the kernel",
                     version, kVersion);

  Manifest manifest;
  json::Path::Root root("manifest");
  Error error =
      readManifest(value, manifest, root) ? manifest.verify() : root.getError();
  if (error)
    return makeError("malformed manifest: {0}", toString(std::move(error)));
  return manifest;
}

static bool isNestedTooDeeply(StringRef text) {
  int64_t depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > kMaxNesting;
}

Expected<Manifest> Manifest::parse(StringRef text) {
  if (isNestedTooDeeply(text))
    return makeError("malformed manifest: nested more than {0} deep",
                     kMaxNesting);
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return makeError("malformed manifest: {0}", toString(value.takeError()));
  return fromJSON(*value);
}
