"""Operations on 32 floats at once, for kernels. Numba does not vectorise so short a loop well."""

from typing import Any

from llvmlite import ir
from numba import float32, void
from numba.extending import intrinsic

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _lanes(builder: Any, vector: Any, chosen: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(chosen)), chosen)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic  # type: ignore[untyped-decorator]
def dot(_: Any, a: Any, i: Any, b: Any, j: Any) -> Any:
    """The sum of a[i : i + LANES] * b[j : j + LANES]."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        left = builder.load(_address(context, builder, a, *values[:2]), align=4)
        right = builder.load(_address(context, builder, b, *values[2:]), align=4)
        total = builder.fmul(left, right)
        while (size := total.type.count) > 1:
            halves = list(range(size // 2)), list(range(size // 2, size))
            total = builder.fadd(*(_lanes(builder, total, half) for half in halves))
        return builder.extract_element(total, ir.IntType(32)(0))

    return float32(a, i, b, j), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_scaled(_: Any, a: Any, i: Any, scale: Any, b: Any, j: Any) -> Any:
    """a[i : i + LANES] += scale * b[j : j + LANES]."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        total = _address(context, builder, a, *values[:2])
        first = builder.insert_element(_VECTOR(ir.Undefined), values[2], ir.IntType(32)(0))
        added = builder.load(_address(context, builder, b, *values[3:]), align=4)
        scaled = builder.fmul(_lanes(builder, first, [0] * LANES), added)
        builder.store(builder.fadd(builder.load(total, align=4), scaled), total, align=4)

    return void(a, i, float32, b, j), generate
