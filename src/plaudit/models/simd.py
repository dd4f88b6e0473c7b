"""32 floats handled as one value, for the recurrent kernel.

Everything here is plain LLVM vector code, which compiles to the widest instructions that the
processor has (AVX-512, AVX2, NEON).
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from plaudit.text.jit import address, operation

WIDTH = 32
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_I16, _I32 = ir.IntType(16), ir.IntType(32)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="plaudit.vector")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _FLOATS)


_VECTOR = _Vector()


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(places))(places))


def _repeat(builder: Any, value: Any) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, 1)(ir.Undefined), value, _I32(0))
    return _pick(builder, single, [0] * WIDTH)


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors; a number stands for 32 of itself."""
    return [
        value
        if kind == _VECTOR
        else _repeat(builder, context.cast(builder, value, kind, types.float32))
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def typed(context: Any) -> Any:
        return lambda left, right: _VECTOR if left == _VECTOR else None

    @lower_builtin(symbol, _Vector, _Vector)
    @lower_builtin(symbol, _Vector, types.Number)
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=("contract",))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _chooser(comparison: str) -> Any:
    def choose(context: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            a, b = _operands(context, builder, signature, values)
            return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

        return _VECTOR(left, right), build

    return operation(choose)


larger, smaller = _chooser(">"), _chooser("<")


@operation
def load(context: Any, array: Any, index: Any) -> Any:
    """Read 32 float32 or int16 values as floats."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(array.dtype), WIDTH)
        vector = builder.load(address(context, builder, signature, values, stored), align=2)
        return vector if stored == _FLOATS else builder.sitofp(vector, _FLOATS)

    return _VECTOR(array, types.intp), build


@operation
def store(context: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector, or 32 of one number, as float32 or int16."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        stored = ir.VectorType(context.get_value_type(array.dtype), WIDTH)
        value = _operands(context, builder, types.void(vector), values[2:])[0]
        if stored != _FLOATS:
            value = builder.trunc(builder.fptosi(value, ir.VectorType(_I32, WIDTH)), stored)
        builder.store(value, address(context, builder, signature, values, stored), align=2)

    return types.void(array, types.intp, vector), build


@operation
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start bringing ``array[index]`` into the cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = address(context, builder, signature, values, ir.IntType(8))
        shape = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape)
        builder.call(function, [pointer, _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.intp), build


@operation
def products(context: Any, matrices: Any, at: Any, state: Any, start: Any) -> Any:
    """Multiply each of three 32 by 32 int16 matrices by the same 32 int16 values, exactly.

    They are laid out as [input // 2, matrix, output, input % 2], the form in which one
    instruction multiplies and adds pairs.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow, wide = ir.VectorType(_I16, 2 * WIDTH), ir.VectorType(_I32, 2 * WIDTH)
        rows = address(context, builder, signature, values, narrow)
        pairs = address(context, builder, types.void(state), values[2:], _I32)
        totals = [ir.VectorType(_I32, WIDTH)(None)] * 3
        for k in range(WIDTH // 2):
            pair = builder.load(builder.gep(pairs, [_I32(k)]), align=2)
            repeated = builder.sext(builder.bitcast(_repeat(builder, pair), narrow), wide)
            for m in range(3):
                row = builder.load(builder.gep(rows, [_I32(3 * k + m)]), align=2)
                terms = builder.mul(builder.sext(row, wide), repeated)
                even, odd = (_pick(builder, terms, [*range(i, 2 * WIDTH, 2)]) for i in (0, 1))
                totals[m] = builder.add(totals[m], builder.add(even, odd))
        floats = [builder.sitofp(total, _FLOATS) for total in totals]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(_VECTOR, 3)(matrices, types.intp, state, types.intp), build
