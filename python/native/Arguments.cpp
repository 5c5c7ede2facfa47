//===- Arguments.cpp - The Python objects of one launch -------------------===//

#include "Arguments.h"

#include <algorithm>
#include <bit>
#include <utility>

using namespace tile;
using namespace tile::python;

namespace {
/// The last byte of a type: the dimension whose stride is 1, or one of these.
enum Arrangement : char { kDense = -1, kNoUnitStride = -2, kScalar = -3 };

/// DLPack's codes for what Python's scalars hold.
enum ScalarCode : char { kInt = 0, kFloat = 2, kBool = 6 };
} // namespace

static constexpr int kMaxRank = 64;

void python::raiseError(const char *type, const std::string &message) {
  nb::object text = nb::steal(
      PyUnicode_DecodeUTF8(message.data(), message.size(), "replace"));
  PyErr_SetObject(nb::module_::import_("tilelayout._errors").attr(type).ptr(),
                  text.ptr());
  throw nb::python_error();
}

static nb::object getHelper(const char *name) {
  return nb::module_::import_("tilelayout._arguments").attr(name);
}

static void *toPointer(nb::handle address) {
  return reinterpret_cast<void *>(nb::cast<uintptr_t>(address));
}

std::vector<PyObject *> python::getItems(const nb::tuple &tuple) {
  std::vector<PyObject *> items;
  for (nb::handle item : tuple)
    items.push_back(item.ptr());
  return items;
}

Arguments::Arguments(Objects objects, nb::handle givenStream) {
  if (uintptr_t handle = 0; nb::try_cast(givenStream, handle, false))
    stream = reinterpret_cast<void *>(handle);
  else if (!givenStream.is_none())
    stream = toPointer(getHelper("get_stream_handle")(givenStream));

  std::optional<void *> given = stream;
  if (read(objects))
    return;
  nb::list listed;
  for (nb::handle object : objects)
    listed.append(object);
  nb::object result = getHelper("export")(
      listed,
      given ? nb::cast(reinterpret_cast<uintptr_t>(*given)) : nb::none());
  exported = nb::cast<nb::tuple>(result[0]);
  stream.reset();
  if (nb::object chosen = result[1]; !chosen.is_none())
    stream = toPointer(chosen);
  isUnordered = nb::cast<bool>(result[2]);
  if (!read(getItems(exported)))
    refuse("its __dlpack__ gave no unused DLPack capsule");
}

bool Arguments::read(Objects objects) {
  values.clear();
  extents.clear();
  types.clear();
  device.reset();
  values.reserve(objects.size());
  extents.reserve(objects.size() * 6);
  for (nb::handle object : objects)
    if (!readScalar(object) && !readExchanged(object) && !readExported(object))
      return false;
  // Only now do the extents stay where they are.
  int64_t *next = extents.data();
  for (TileBridgeValue &value : values) {
    value.sizes = next;
    value.strides = next + value.rank;
    next += 2 * value.rank;
  }
  return true;
}

void Arguments::refuse(const std::string &reason) const {
  raiseError("LaunchError",
             "argument " + std::to_string(values.size()) + ": " + reason);
}

bool Arguments::readScalar(nb::handle object) {
  PyObject *number = object.ptr();
  TileBridgeValue value = {};
  ScalarCode code = PyBool_Check(number) ? kBool : kInt;
  if (PyFloat_CheckExact(number)) {
    code = kFloat;
    value.kind = TileBridgeReal;
    value.real = PyFloat_AsDouble(number);
  } else if (PyLong_Check(number)) {
    int overflow = 0;
    value.integer = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow) {
      uint64_t large = 0;
      if (!nb::try_cast(object, large))
        refuse("the integer does not fit 64 bits");
      value.kind = TileBridgeUnsigned;
      value.integer = static_cast<int64_t>(large);
    }
  } else {
    return false;
  }
  values.push_back(value);
  types.append({code, 64, 1, 0, kScalar});
  return true;
}

/// The API of the last type that had one is kept, along with that type.
static const dlpack::ExchangeApi *findExchangeApi(nb::handle type) {
  static nb::handle knownType;
  static const dlpack::ExchangeApi *knownApi = nullptr;
  if (type.is(knownType))
    return knownApi;
  nb::object capsule =
      nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  const auto *api = static_cast<const dlpack::ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  if (!api)
    PyErr_Clear();
  while (api && api->major != dlpack::kMajorVersion)
    api = api->older;
  if (api) {
    knownApi = api;
    std::exchange(knownType, type.inc_ref()).dec_ref();
  }
  return api;
}

/// DLPack does not tell of PyTorch's `x.conj().imag`. Such a view skips the
/// real parts, which spares most tensors the question.
static bool isLazilyNegated(nb::handle object, const dlpack::Tensor &tensor) {
  if (tensor.rank > 0 && tensor.strides)
    for (int64_t stride : std::span(tensor.strides, tensor.rank))
      if (stride == 1)
        return false;
  nb::object isNegated = nb::getattr(object, "is_neg", nb::none());
  return !isNegated.is_none() && nb::cast<bool>(isNegated());
}

bool Arguments::readExchanged(nb::handle object) {
  const dlpack::ExchangeApi *api = findExchangeApi(object.type());
  if (!api || !api->view)
    return false;

  dlpack::Tensor tensor = {};
  if (api->view(object.ptr(), &tensor)) {
    // `__dlpack__` words its refusals better.
    PyErr_Clear();
    return false;
  }
  if (isLazilyNegated(object, tensor))
    refuse("this tensor is a negated view, whose memory has the other sign; "
           "pass its .resolve_neg()");
  addArray(tensor, /*isReadOnly=*/false);
  if (!stream && device != kHost &&
      api->getCurrentStream(tensor.deviceType, tensor.deviceId,
                            &stream.emplace()))
    throw nb::python_error();
  return true;
}

/// The capsule is left unconsumed, so that it frees its tensor with `exported`.
bool Arguments::readExported(nb::handle object) {
  auto open = [&](const char *name) {
    return PyCapsule_IsValid(object.ptr(), name)
               ? PyCapsule_GetPointer(object.ptr(), name)
               : nullptr;
  };
  if (void *plain = open("dltensor")) {
    addArray(*static_cast<dlpack::Tensor *>(plain), /*isReadOnly=*/false);
    return true;
  }
  if (auto *versioned =
          static_cast<dlpack::VersionedTensor *>(open("dltensor_versioned"))) {
    if (versioned->major != dlpack::kMajorVersion)
      refuse("expected version 1 of DLPack, got " +
             std::to_string(versioned->major));
    addArray(versioned->tensor, versioned->flags & dlpack::kReadOnlyFlag);
    return true;
  }
  if (!nb::isinstance<NumpyArray>(object))
    return false;
  const NumpyArray &array = nb::cast<const NumpyArray &>(object);
  addArray({reinterpret_cast<void *>(array.address), dlpack::kCpu, 0,
            static_cast<int32_t>(array.sizes.size()), array.typeCode,
            array.bits, 1, array.sizes.data(), array.strides.data(), 0},
           array.isReadOnly);
  return true;
}

static char getArrangement(std::span<const int64_t> sizes,
                           std::span<const int64_t> strides) {
  // A single row keeps a padded stride, which may be the better aligned.
  bool isDense = true;
  uint64_t dense = 1;
  for (size_t dim = sizes.size(); dim-- > 0; dense *= sizes[dim])
    isDense &= sizes[dim] == 1
                   ? dense == 1 || strides[dim] <= static_cast<int64_t>(dense)
                   : strides[dim] == static_cast<int64_t>(dense);
  if (isDense || dense == 0)
    return kDense;
  for (bool needsLength : {true, false})
    for (size_t dim = sizes.size(); dim-- > 0;)
      if (needsLength ? strides[dim] == 1 && sizes[dim] > 1 : sizes[dim] == 1)
        return static_cast<char>(dim);
  return kNoUnitStride;
}

static std::string describeDevice(int device) {
  return device == Arguments::kHost ? "the host"
                                    : "GPU " + std::to_string(device);
}

void Arguments::addArray(const dlpack::Tensor &tensor, bool isReadOnly) {
  dlpack::DeviceType type = tensor.deviceType;
  bool isOnHost = type == dlpack::kCpu || type == dlpack::kCudaHost;
  if (!isOnHost && type != dlpack::kCuda && type != dlpack::kCudaManaged)
    refuse("expected an array on the host or on a CUDA device, got DLPack's "
           "device type " +
           std::to_string(type));
  int place = isOnHost ? kHost : tensor.deviceId;
  if (device && place != *device)
    refuse("this array is on " + describeDevice(place) +
           ", but an earlier one is on " + describeDevice(*device) +
           "; put all on one device");
  device = place;
  if (tensor.rank < 0 || tensor.rank > kMaxRank)
    refuse("expected at most " + std::to_string(kMaxRank) + " dimensions");

  size_t rank = tensor.rank, start = extents.size();
  extents.resize(start + 2 * rank);
  std::span sizes(extents.data() + start, rank);
  std::span strides(sizes.data() + rank, rank);
  uint64_t dense = 1;
  for (size_t dim = rank; dim-- > 0; dense *= sizes[dim]) {
    sizes[dim] = tensor.sizes[dim];
    strides[dim] =
        tensor.strides ? tensor.strides[dim] : static_cast<int64_t>(dense);
  }
  values.push_back(
      {.kind = isReadOnly ? TileBridgeReadOnlyArray : TileBridgeArray,
       .data = static_cast<char *>(tensor.data) + tensor.byteOffset,
       .rank = rank});
  types.append({static_cast<char>(tensor.typeCode),
                static_cast<char>(tensor.bits),
                static_cast<char>(std::min<int>(tensor.lanes, INT8_MAX)),
                static_cast<char>(rank), getArrangement(sizes, strides)});
}

std::string Arguments::getMagnitudes() const {
  std::string magnitudes;
  auto add = [&](uint64_t count) {
    magnitudes += static_cast<char>(std::bit_width(count ? count - 1 : 0));
  };
  for (const TileBridgeValue &value : values) {
    add(value.integer);
    std::for_each_n(value.sizes, value.rank, add);
  }
  return magnitudes;
}

TileBridgeLaunch Arguments::getLaunch(nb::handle grid) const {
  TileBridgeLaunch launch = {
      values.data(), values.size(), {1, 1, 1}, stream.value_or(nullptr)};
  bool isValid = false;
  if (PyTuple_Check(grid.ptr()) || PyList_Check(grid.ptr())) {
    size_t rank = 0;
    for (nb::handle extent : nb::tuple(grid))
      if (!(isValid = rank < 3 && nb::try_cast(extent, launch.grid[rank++])))
        break;
  } else {
    isValid = nb::try_cast(grid, launch.grid[0]);
  }
  if (!isValid)
    raiseError("LaunchError", "expected a grid of 1 to 3 integers, got " +
                                  std::string(nb::repr(grid).c_str()));
  return launch;
}
