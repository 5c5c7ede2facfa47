"""Configures lit. `config` is supplied by lit and by lit.site.cfg.py."""

import ctypes
import os
import shutil
import subprocess

import lit.formats

config = globals()["config"]

config.name = "TileLayout"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["Inputs", "Support", "Unit", "lit.cfg.py"]
config.test_source_root = os.path.join(config.tile_source_dir, "test")
config.test_exec_root = os.path.join(config.tile_binary_dir, "test")

path = os.pathsep.join(
    [
        os.path.join(config.tile_binary_dir, "bin"),
        config.llvm_tools_dir,
        os.environ["PATH"],
    ]
)
config.environment["PATH"] = path
packed_python = os.path.join(config.tile_binary_dir, "pack", "tilelayout", "python")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["PYTHONPATH"] = os.pathsep.join(
    [os.path.join(config.tile_source_dir, "test/Support"), packed_python]
)
config.environment["TILELAYOUT_CACHE_DIR"] = os.path.join(
    config.test_exec_root, "kernel-cache"
)

if config.asan_runtime:
    config.available_features.add("asan")
    # LLVM's own libraries are not instrumented, so they never undo a poisoning.
    # They also replace the signal stack that ASan would free with its thread.
    options = "allow_user_poisoning=0:use_sigaltstack=0:allocator_may_return_null=1"
    config.environment["ASAN_OPTIONS"] = options
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1"
    # Programs of others that load our code need the runtime from their start.
    preload = f"env LD_PRELOAD={config.asan_runtime}"
    config.substitutions += [
        (r"\bmlir-opt\b", f"{preload} mlir-opt"),
        ("%python", f"{preload} ASAN_OPTIONS={options}:detect_leaks=0 %python"),
    ]

config.substitutions += [
    ("%python", config.python),
    ("%plugin", os.path.join(config.tile_binary_dir, "lib", "TilePlugin.so")),
    ("%mock_cuda", f"env LD_LIBRARY_PATH={config.test_exec_root}/MockCuda"),
    ("%examples", os.path.join(config.tile_source_dir, "examples")),
    ("%root", config.tile_source_dir),
    ("%build", config.tile_binary_dir),
]


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


if os.path.isdir(packed_python):
    config.available_features.add("python-package")
finds_torch = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))"
if subprocess.call([config.python, "-c", finds_torch]) == 0:
    config.available_features.add("torch")
if has_gpu():
    config.available_features.add("gpu")
if shutil.which("ptxas", path=path):
    config.available_features.add("ptxas")
if shutil.which("chromium", path=path):
    config.available_features.add("chromium")
if reference := os.environ.get("TILE_REFERENCE_DIR"):
    config.available_features.add("reference")
    config.environment["TILE_REFERENCE_DIR"] = reference
    config.substitutions.append(("%reference", reference))
