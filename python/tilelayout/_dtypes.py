"""The types of scalars and of elements."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, repr=False)
class DType:
    """A type of number. The IR's integers have no sign: ops take it from here."""

    name: str
    bits: int
    kind: Literal["signed", "unsigned", "float"]

    def __repr__(self) -> str:
        return self.name

    @property
    def _ir(self) -> str:
        return f"i{self.bits}" if self.kind == "unsigned" else self.name

    @property
    def _storage_bits(self) -> int:
        return 8 if self.bits == 1 else self.bits


index = DType("index", 64, "signed")
i1 = DType("i1", 1, "unsigned")
i2 = DType("i2", 2, "signed")
i4 = DType("i4", 4, "signed")
i8 = DType("i8", 8, "signed")
i16 = DType("i16", 16, "signed")
i32 = DType("i32", 32, "signed")
i64 = DType("i64", 64, "signed")
u2 = DType("u2", 2, "unsigned")
u4 = DType("u4", 4, "unsigned")
u8 = DType("u8", 8, "unsigned")
u16 = DType("u16", 16, "unsigned")
u32 = DType("u32", 32, "unsigned")
u64 = DType("u64", 64, "unsigned")
f4E2M1FN = DType("f4E2M1FN", 4, "float")
f8E4M3FN = DType("f8E4M3FN", 8, "float")
f8E5M2 = DType("f8E5M2", 8, "float")
f8E8M0FNU = DType("f8E8M0FNU", 8, "float")
f16 = DType("f16", 16, "float")
bf16 = DType("bf16", 16, "float")
f32 = DType("f32", 32, "float")
f64 = DType("f64", 64, "float")

BY_NAME = {value.name: value for value in [*vars().values()] if type(value) is DType}


def from_ir(name: str) -> DType:
    """The type that a manifest calls `name`."""
    return BY_NAME[name[1:] if name.startswith(("si", "ui")) else name]
