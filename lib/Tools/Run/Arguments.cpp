//===- Arguments.cpp - A run's arguments, from and to files ---------------===//

#include "Arguments.h"

#include "tile/HostData/Npy.h"
#include "tile/HostData/Values.h"
#include "tile/Layout/PlainText.h"
#include "tile/Runtime/Launch.h"
#include "tile/Tools/Support/Input.h"
#include "tile/Tools/Support/Output.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;

static bool isArray(const Parameter &parameter) {
  return parameter.kind == Parameter::Kind::Memref;
}

static std::string describe(const Parameter &parameter) {
  if (!isArray(parameter))
    return parameter.elementType;
  std::string text = "memref<";
  for (StaticValue size : parameter.sizes)
    text += (size ? std::to_string(*size) : "?") + "x";
  return text + parameter.elementType + ">";
}

static std::optional<int64_t> lookup(const std::map<size_t, int64_t> &counts,
                                     size_t index) {
  auto found = counts.find(index);
  return found == counts.end() ? std::nullopt : std::optional(found->second);
}

/// The sizes that `text` gives, such as "64x32", or else the memref's.
static Expected<SmallVector<int64_t>> parseShape(StringRef text,
                                                 const Parameter &parameter) {
  if (!text.empty()) {
    if (auto written = llvm::expectedToOptional(parseIntegers(text)))
      return SmallVector<int64_t>(std::move(*written));
    return makeError("expected a shape such as 64x32, got '{0}'", text);
  }
  SmallVector<int64_t> sizes;
  for (StaticValue size : parameter.sizes) {
    if (!size)
      return makeError("{0} has a dynamic size; give a shape after a colon, as "
                       "in zeros:64x32",
                       describe(parameter));
    sizes.push_back(*size);
  }
  return sizes;
}

namespace {
/// Makes the value of one argument.
class ArgumentReader {
public:
  ArgumentReader(const Parameter &parameter, size_t index,
                 const RunToolOptions &options)
      : parameter(parameter), text(options.arguments[index]),
        placement{lookup(options.pitches, index),
                  lookup(options.offsets, index).value_or(0)},
        width(lookup(options.widths, index)),
        seed(static_cast<uint64_t>(options.seed) * options.arguments.size() +
             index) {}

  Expected<HostValue> read(ArrayRef<HostValue> earlier);

  bool isUnsigned = false;

private:
  Expected<HostArray> generate(StringRef generator, StringRef shape) const;
  Expected<HostArray> share(StringRef number,
                            ArrayRef<HostValue> earlier) const;
  Expected<HostArray> readFile();
  Expected<HostArray> allocate(Expected<SmallVector<int64_t>> sizes) const;

  const Parameter &parameter;
  StringRef text;
  Placement placement;
  std::optional<int64_t> width;
  uint64_t seed;
};
} // namespace

Expected<HostValue> ArgumentReader::read(ArrayRef<HostValue> earlier) {
  Expected<ElementType> type = ElementType::get(parameter.elementType);
  if (!type)
    return type.takeError();
  if (!isArray(parameter))
    return parseScalar(trimSpaces(text), *type);
  // A file may be called "random:1.npy".
  if (text.ends_with(".npy"))
    return readFile();
  auto [generator, shape] = text.split(':');
  if (llvm::is_contained({"zeros", "iota", "random", "small"}, generator))
    return generate(generator, shape);
  if (generator == "same")
    return share(shape, earlier);
  return readFile();
}

Expected<HostArray> ArgumentReader::share(StringRef number,
                                          ArrayRef<HostValue> earlier) const {
  size_t index = 0;
  const HostArray *array = nullptr;
  if (!number.getAsInteger(10, index) && index < earlier.size())
    array = std::get_if<HostArray>(&earlier[index]);
  if (!array || array->getType().name != parameter.elementType)
    return makeError(
        "expected the number of an earlier array of {0}, as in same:0",
        parameter.elementType);
  if (width || placement.pitch || placement.offset)
    return makeError("it lies where argument {0} does; give --pitch, --offset "
                     "and --width for that one",
                     index);
  return array->share();
}

Expected<HostArray>
ArgumentReader::allocate(Expected<SmallVector<int64_t>> sizes) const {
  if (!sizes)
    return sizes.takeError();
  return HostArray::allocate(parameter, *sizes, placement, seed);
}

Expected<HostArray> ArgumentReader::generate(StringRef generator,
                                             StringRef shape) const {
  if (width)
    return makeError("--width is for files; a shape counts elements already");
  Expected<HostArray> array = allocate(parseShape(shape, parameter));
  if (!array)
    return array.takeError();
  if (generator == "zeros")
    fillWithZeros(*array);
  else if (generator == "iota")
    fillWithIota(*array);
  else if (generator == "small")
    fillWithSmall(*array, seed);
  else
    fillWithRandom(*array, seed);
  return array;
}

Expected<HostArray> ArgumentReader::readFile() {
  auto buffer = tile::readFile(text, /*maxBytes=*/UINT64_MAX);
  if (!buffer)
    return makeError("{0}; {1} takes a .npy file, or zeros, iota or random "
                     "with a shape, as in zeros:64x32",
                     toString(buffer.takeError()), describe(parameter));
  Expected<NpyFile> file = NpyFile::parse((*buffer)->getBuffer());
  if (!file)
    return file.takeError();
  Expected<HostArray> array = allocate(file->getSizes(parameter, width));
  if (!array)
    return array.takeError();
  if (Error error = file->copyTo(*array))
    return error;
  isUnsigned = file->kind == 'u';
  return array;
}

static Error checkNamesArray(StringRef option, size_t index,
                             const Manifest &manifest) {
  if (index >= manifest.parameters.size())
    return makeError("{0} names argument {1}, but @{2} has {3}, counted from 0",
                     option, index, manifest.name, manifest.parameters.size());
  if (!isArray(manifest.parameters[index]))
    return makeError("{0} needs an array, but argument {1} has type {2}",
                     option, index, describe(manifest.parameters[index]));
  return Error::success();
}

static Error checkOptions(const Manifest &manifest,
                          const RunToolOptions &options) {
  if (options.arguments.size() != manifest.parameters.size())
    return makeError(
        "@{0} takes {1} arguments ({2}), got {3}; give one --arg for each",
        manifest.name, manifest.parameters.size(),
        llvm::join(llvm::map_to_vector(manifest.parameters, describe), ", "),
        options.arguments.size());
  for (auto [option, counts] : {std::pair("--pitch", &options.pitches),
                                std::pair("--offset", &options.offsets),
                                std::pair("--width", &options.widths)})
    for (size_t index : llvm::make_first_range(*counts))
      if (Error error = checkNamesArray(option, index, manifest))
        return error;
  for (const auto &[index, path] : options.saves) {
    if (Error error = checkNamesArray("--save", index, manifest))
      return error;
    if (Error error = checkWritable(path))
      return error;
  }
  return Error::success();
}

/// How `--pitch` can mend the first array whose rows break a promise.
static std::string suggestPitch(const Manifest &manifest,
                                ArrayRef<HostValue> values) {
  for (auto [index, parameter, value] :
       llvm::enumerate(manifest.parameters, values)) {
    const auto *array = std::get_if<HostArray>(&value);
    if (!array || !parameter.promise || parameter.isContiguous)
      continue;
    int64_t multiple = llvm::divideCeil(*parameter.promise * 8,
                                        array->getType().getStorageBits());
    Argument view = array->getArgument();
    int64_t pitch = INT64_MAX;
    for (auto [fixed, stride] : llvm::zip(parameter.strides, view.strides))
      if (!fixed && stride > 1)
        pitch = std::min(pitch, stride);
    if (pitch != INT64_MAX && pitch % multiple != 0)
      return formatv("\nnote: --pitch {0}={1} pads the rows of argument {0}",
                     index, llvm::alignTo(pitch, multiple));
  }
  return "";
}

Expected<ToolArguments> ToolArguments::create(const Manifest &manifest,
                                              const RunToolOptions &options) {
  if (Error error = checkOptions(manifest, options))
    return error;
  ToolArguments arguments;
  for (auto [index, parameter] : llvm::enumerate(manifest.parameters)) {
    ArgumentReader reader(parameter, index, options);
    Expected<HostValue> value = reader.read(arguments.values);
    if (!value)
      return makeError("argument {0} ('{1}'): {2}", index,
                       options.arguments[index], toString(value.takeError()));
    arguments.values.push_back(std::move(*value));
    arguments.isUnsigned.push_back(reader.isUnsigned);
  }
  if (Error error =
          checkLaunch(manifest, getArguments(arguments.values), options.grid))
    return makeError("{0}{1}", toString(std::move(error)),
                     suggestPitch(manifest, arguments.values));
  return arguments;
}

Error ToolArguments::save(ArrayRef<HostValue> results,
                          const RunToolOptions &options) const {
  SmallVector<OutputFile> files;
  for (const auto &[index, path] : options.saves)
    files.push_back({path, [&, index](llvm::raw_ostream &os) {
                       writeNpy(std::get<HostArray>(results[index]),
                                isUnsigned[index], os);
                     }});
  return writeFiles(files);
}
