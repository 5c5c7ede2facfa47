"""The package's exceptions. Each message is a whole diagnostic."""

# The library words its messages for the command-line tools.
_PYTHON_SPELLINGS = {
    "<unknown>:0: ": "",
    "choose with --kernel": "choose with kernel=",
    "such as --shape 64x64": "such as shape=(64, 64)",
    "use arith.select": "use tilelayout.where",
    "add --tv": "add thread_value=True",
    "with tile-run --device sim": "by launching on NumPy arrays",
}


class _Diagnostic(Exception):
    __module__ = "tilelayout"

    def __init__(self, message: str) -> None:
        for option, spelling in _PYTHON_SPELLINGS.items():
            message = message.replace(option, spelling)
        super().__init__(message)


class CompileError(_Diagnostic, RuntimeError):
    """A kernel is invalid, or asks for what its target cannot do."""

    __module__ = "tilelayout"


class LaunchError(_Diagnostic, RuntimeError):
    """Arguments do not suit a kernel, the GPU refuses it, or the simulator faults."""

    __module__ = "tilelayout"


class LayoutError(_Diagnostic, ValueError):
    """A layout is invalid, or an operation on layouts has no result."""

    __module__ = "tilelayout"
