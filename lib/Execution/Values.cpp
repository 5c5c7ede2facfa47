//===- Values.cpp - Copying and comparing arguments -----------------------===//

#include "Values.h"

#include "tile/HostData/Values.h"

using namespace tile;

Expected<RunResult> tile::copyInputs(ArrayRef<HostValue> inputs) {
  RunResult result;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    const auto *array = std::get_if<HostArray>(&input);
    if (!array) {
      result.values.emplace_back(std::get<int64_t>(input));
      continue;
    }
    if (size_t first = findFirstSharer(inputs, index); first != index) {
      result.values.emplace_back(
          std::get<HostArray>(result.values[first]).share());
      continue;
    }
    Expected<HostArray> copy = array->clone();
    if (!copy)
      return copy.takeError();
    result.values.emplace_back(std::move(*copy));
  }
  return result;
}

Error tile::checkStrayWrites(const Manifest &manifest,
                             ArrayRef<HostValue> inputs,
                             const RunResult &result) {
  SmallVector<bool> mayChange(inputs.size());
  for (auto [index, parameter] : llvm::enumerate(manifest.parameters))
    if (parameter.isWritten)
      mayChange[findFirstSharer(inputs, index)] = true;
  for (auto [index, isWritten, input, value] :
       llvm::enumerate(mayChange, inputs, result.values)) {
    const auto *array = std::get_if<HostArray>(&value);
    if (!array || findFirstSharer(inputs, index) != index)
      continue;
    Expected<std::optional<int64_t>> stray =
        array->findStrayWrite(std::get<HostArray>(input), isWritten);
    if (!stray)
      return stray.takeError();
    if (*stray)
      return makeError("@{0} changed byte {1} of argument {2}, counted from "
                       "its first element, {3}",
                       manifest.name, **stray, index,
                       isWritten
                           ? "but no element lies there"
                           : "but its manifest says that it only reads that");
  }
  return Error::success();
}

Error tile::compareResults(const RunResult &expected, const RunResult &actual) {
  Error errors = Error::success();
  for (auto [index, want, got] :
       llvm::enumerate(expected.values, actual.values)) {
    if (!std::holds_alternative<HostArray>(want))
      continue;
    ArrayRef<float> bounds;
    if (index < expected.tolerances.byArgument.size())
      bounds = expected.tolerances.byArgument[index];
    if (Error error = compareArrays(std::get<HostArray>(want),
                                    std::get<HostArray>(got), bounds))
      errors =
          joinErrors(std::move(errors), makeError("argument {0}: {1}", index,
                                                  toString(std::move(error))));
  }
  return errors;
}
