//===- Arguments.h - The Python objects of one launch -----------*- C++ -*-===//

#ifndef TILE_PYTHON_NATIVE_ARGUMENTS_H
#define TILE_PYTHON_NATIVE_ARGUMENTS_H

#include "Bridge.h"
#include "DLPack.h"

#include <nanobind/nanobind.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tile::python {

namespace nb = nanobind;

using Objects = std::span<PyObject *const>;

/// The items of `tuple`, which keeps them alive.
std::vector<PyObject *> getItems(const nb::tuple &tuple);

/// Raises the exception that tilelayout._errors calls `type`.
[[noreturn]] void raiseError(const char *type, const std::string &message);

/// A NumPy array, of which DLPack would refuse some: those that are read-only,
/// and those of a type that another package adds.
struct NumpyArray {
  uintptr_t address;
  uint8_t typeCode, bits;
  std::vector<int64_t> sizes, strides;
  bool isReadOnly;
};

class Arguments {
public:
  static constexpr int kHost = -1;

  /// `stream` is None for the current stream of the arrays' library. The caller
  /// keeps the objects alive.
  Arguments(Objects objects, nb::handle stream);
  Arguments(Arguments &&) = default;

  /// Five bytes for each argument, which tilelayout._arguments decodes.
  const std::string &getTypes() const { return types; }

  /// The bit length of each size and integer: what an autotuner tells apart.
  std::string getMagnitudes() const;

  /// Without arrays, that is the first GPU if there is a stream.
  int getDevice() const { return device.value_or(stream ? 0 : kHost); }

  /// Whether some array's library would not wait for the launch by itself.
  bool mustWait() const { return isUnordered; }

  /// `grid` is an integer, or a sequence of one to three.
  TileBridgeLaunch getLaunch(nb::handle grid) const;

private:
  /// Fails if an object is of no kind that can be read without Python's help.
  bool read(Objects objects);
  bool readScalar(nb::handle object);
  bool readExchanged(nb::handle object);
  bool readExported(nb::handle object);
  void addArray(const dlpack::Tensor &tensor, bool isReadOnly);
  [[noreturn]] void refuse(const std::string &reason) const;

  std::vector<TileBridgeValue> values;
  /// The sizes and then the strides of each array.
  std::vector<int64_t> extents;
  std::string types;
  std::optional<int> device;
  std::optional<void *> stream;
  bool isUnordered = false;
  /// The capsules of the arrays that Python exported.
  nb::tuple exported;
};

} // namespace tile::python

#endif // TILE_PYTHON_NATIVE_ARGUMENTS_H
