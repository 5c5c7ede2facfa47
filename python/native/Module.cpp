//===- Module.cpp - The extension tilelayout._native ----------------------===//
//
// It binds the bridge, and holds the whole path of a launch whose code is
// loaded. python/tilelayout/_native.pyi describes it.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <unistd.h>

using namespace tile::python;

static TileBridgeText toText(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static nb::bytes toBytes(TileBridgeText text) {
  return nb::bytes(text.data, text.size);
}

static nb::bytes toBytes(const std::string &text) {
  return nb::bytes(text.data(), text.size());
}

/// Of this thread, while it is within `withoutGil`.
static thread_local PyThreadState *savedState;

/// Once the interpreter is shutting down, it ends a daemon thread that asks for
/// the GIL by unwinding it. That would abort the process, so the thread waits
/// for the exit instead, as it does from Python 3.14 on.
static void takeGil() {
  try {
    PyEval_RestoreThread(savedState);
  } catch (...) {
    while (true)
      pause();
  }
}

template <typename Call>
static auto withoutGil(Call call) {
  savedState = PyEval_SaveThread();
  auto result = call();
  takeGil();
  return result;
}

[[noreturn]] static void raiseAnswer(const char *type) {
  TileBridgeText answer = tileBridgeGetAnswer();
  raiseError(type, std::string(answer.data, answer.size));
}

/// Makes a call of the bridge. Returns whether it had the code that it needs.
template <typename Call>
static bool check(const char *errorType, Call call) {
  TileBridgeStatus status = withoutGil(call);
  if (status == TileBridgeFailed)
    raiseAnswer(errorType);
  return status == TileBridgeDone;
}

template <typename Call>
static nb::bytes ask(const char *errorType, Call call) {
  check(errorType, call);
  return toBytes(tileBridgeGetAnswer());
}

namespace {
struct Program {
  Program(const nb::bytes &source, const nb::bytes &options) {
    TileBridgeText text = toText(source), json = toText(options);
    handle.reset(
        withoutGil([&] { return tileBridgeCreateProgram(text, json); }));
    if (!handle)
      raiseAnswer("CompileError");
  }

  nb::bytes ask(const std::string &question) {
    return ::ask("CompileError", [&] {
      return tileBridgeAskProgram(handle.get(), question.c_str());
    });
  }

  void simulate(const Arguments &arguments, nb::handle grid) {
    TileBridgeLaunch launch = arguments.getLaunch(grid);
    auto runSignalHandlers = [] {
      takeGil();
      int status = PyErr_CheckSignals();
      savedState = PyEval_SaveThread();
      return status;
    };
    TileBridgeStatus status = withoutGil([&] {
      return tileBridgeSimulate(handle.get(), &launch, runSignalHandlers);
    });
    if (PyErr_Occurred())
      throw nb::python_error();
    if (status == TileBridgeFailed)
      raiseAnswer("LaunchError");
  }

  std::unique_ptr<TileBridgeProgram, void (*)(TileBridgeProgram *)> handle{
      nullptr, tileBridgeDestroyProgram};
};

struct Site {
  Site(const Program &program, int device) {
    handle.reset(withoutGil(
        [&] { return tileBridgeCreateSite(program.handle.get(), device); }));
    if (!handle)
      raiseAnswer("LaunchError");
  }

  nb::bytes findPromises(const Arguments &arguments, nb::handle grid) const {
    TileBridgeLaunch launch = arguments.getLaunch(grid);
    return ask("LaunchError",
               [&] { return tileBridgeFindPromises(handle.get(), &launch); });
  }

  void addCode(const nb::bytes &promises, const nb::bytes &bundle) {
    TileBridgeText key = toText(promises), code = toText(bundle);
    check("LaunchError",
          [&] { return tileBridgeAddCode(handle.get(), key, code); });
  }

  bool launch(const Arguments &arguments, nb::handle grid) const {
    TileBridgeLaunch launch = arguments.getLaunch(grid);
    return check("LaunchError", [&] {
      TileBridgeStatus status = tileBridgeLaunch(handle.get(), &launch);
      return status == TileBridgeDone && arguments.mustWait()
                 ? tileBridgeSynchronize(arguments.getDevice())
                 : status;
    });
  }

  double time(const Arguments &arguments, nb::handle grid) const {
    TileBridgeLaunch launch = arguments.getLaunch(grid);
    double seconds = 0;
    if (!check("LaunchError",
               [&] { return tileBridgeTime(handle.get(), &launch, &seconds); }))
      raiseError("LaunchError", "cannot time a kernel that is not loaded");
    return seconds;
  }

  std::unique_ptr<TileBridgeSite, void (*)(TileBridgeSite *)> handle{
      nullptr, tileBridgeDestroySite};
};

/// The base of all that Python launches. Its table of sites is an attribute of
/// the subclass, where the garbage collector sees it.
struct Launcher {
  bool isTuned;
};
} // namespace

/// A key that is equal only for constants that give the same kernel.
static nb::object freeze(nb::handle value) {
  if (PyLong_CheckExact(value.ptr()) || PyUnicode_CheckExact(value.ptr()))
    return nb::borrow(value);
  static nb::handle helper =
      nb::object(nb::module_::import_("tilelayout._arguments").attr("freeze"))
          .release();
  return helper(value);
}

namespace {
/// The keyword arguments of a launch.
struct Keywords {
  Keywords(nb::handle names, PyObject *const *values) {
    if (!names.is_valid())
      return;
    for (nb::handle name : nb::borrow<nb::tuple>(names)) {
      nb::handle value = *values++;
      if (PyUnicode_CompareWithASCIIString(name.ptr(), "grid") == 0)
        grid = nb::borrow(value);
      else if (PyUnicode_CompareWithASCIIString(name.ptr(), "stream") == 0)
        stream = nb::borrow(value);
      else
        constants.emplace_back(name, value);
    }
  }

  nb::object grid = nb::int_(1), stream = nb::none();
  std::vector<std::pair<nb::handle, nb::handle>> constants;
};
} // namespace

/// All that decides which site serves a launch.
static nb::object makeKey(const Launcher &launcher, const Arguments &arguments,
                          const Keywords &keywords) {
  std::string types = arguments.getTypes();
  types += static_cast<char>(arguments.getDevice());
  if (launcher.isTuned)
    types += arguments.getMagnitudes();
  nb::object key = toBytes(types);
  for (auto [name, value] : keywords.constants)
    key = nb::make_tuple(key, name, freeze(value));
  return key;
}

static void launch(nb::handle self, Objects objects, const Keywords &keywords) {
  Arguments arguments(objects, keywords.stream);
  nb::object key = makeKey(*nb::inst_ptr<Launcher>(self), arguments, keywords);
  nb::object sites = self.attr("_sites");
  auto entry =
      nb::borrow<nb::tuple>(PyDict_GetItemWithError(sites.ptr(), key.ptr()));
  if (entry.is_valid()) {
    const nb::object &grid = keywords.grid;
    nb::object blocks = PyCallable_Check(grid.ptr()) ? grid(entry[1]) : grid;
    if (nb::cast<const Site &>(entry[0]).launch(arguments, blocks))
      return;
  } else if (PyErr_Occurred()) {
    throw nb::python_error();
  }
  nb::dict constants;
  for (auto [name, value] : keywords.constants)
    constants[name] = value;
  self.attr("_launch_slowly")(key, std::move(arguments), keywords.grid,
                              constants);
}

/// A method of CPython's own kind, since nanobind's would first gather the
/// arguments in a tuple and a dictionary.
static PyObject *launchMethod(PyObject *self, PyObject *const *values,
                              Py_ssize_t numPositional, PyObject *names) {
  try {
    launch(self, Objects(values, numPositional),
           Keywords(names, values + numPositional));
    return nb::none().release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

static PyMethodDef launcherMethods[] = {
    {"launch",
     reinterpret_cast<PyCFunction>(reinterpret_cast<void *>(launchMethod)),
     METH_FASTCALL | METH_KEYWORDS,
     "launch($self, *arguments, grid=1, stream=None, **constants)\n--\n\n"
     "Runs the kernel on a grid of blocks.\n\n"
     "On a GPU's arrays it is queued on `stream`, by default the current\n"
     "stream of their library. On the host's it runs in the simulator."},
    {}};
static PyType_Slot launcherSlots[] = {{Py_tp_methods, launcherMethods}, {}};

NB_MODULE(_native, module) {
  // A kernel in a module's globals may well outlive the interpreter's teardown.
  nb::set_leak_warnings(false);

  module.def("get_log", [] { return toBytes(tileBridgeGetLog()); });
  module.def("find_ptxas",
             [] { return ask("CompileError", tileBridgeFindPtxas); });
  module.def("describe_gpu", [](int device) {
    return ask("LaunchError", [&] { return tileBridgeDescribeGpu(device); });
  });
  module.def("ask_layout", [](const nb::bytes &request) {
    TileBridgeText text = toText(request);
    return ask("LayoutError", [&] { return tileBridgeAskLayout(text); });
  });

  nb::class_<NumpyArray>(module, "NumpyArray")
      .def(nb::init<uintptr_t, uint8_t, uint8_t, std::vector<int64_t>,
                    std::vector<int64_t>, bool>());
  nb::class_<Arguments>(module, "Arguments")
      .def(
          "__init__",
          [](Arguments *self, const nb::tuple &objects) {
            new (self) Arguments(getItems(objects), nb::none());
          },
          nb::keep_alive<1, 2>())
      .def_prop_ro("device", &Arguments::getDevice)
      .def_prop_ro(
          "types",
          [](const Arguments &self) { return toBytes(self.getTypes()); })
      .def_prop_ro("magnitudes", [](const Arguments &self) {
        return toBytes(self.getMagnitudes());
      });
  nb::class_<Program>(module, "Program")
      .def(nb::init<const nb::bytes &, const nb::bytes &>())
      .def("ask", &Program::ask)
      .def("simulate", &Program::simulate, nb::arg(), nb::arg().none());
  nb::class_<Site>(module, "Site")
      .def(nb::init<const Program &, int>())
      .def("find_promises", &Site::findPromises, nb::arg(), nb::arg().none())
      .def("add_code", &Site::addCode)
      .def("launch", &Site::launch, nb::arg(), nb::arg().none())
      .def("time", &Site::time, nb::arg(), nb::arg().none());
  nb::class_<Launcher>(module, "Launcher", nb::type_slots(launcherSlots))
      .def(nb::init<bool>());
}
