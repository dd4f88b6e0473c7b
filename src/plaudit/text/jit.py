"""How kernels are compiled, and the machine operations that numba has no word for."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, and so never counts references either.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
trailing_zeros: Any = numbers.trailing_zeros


class _Cache(FunctionCache):
    """Loads a kernel without first readying the compiler, which takes half a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL and fills arrays that it is given."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a piece of a kernel, which only compiled code can call."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, njit(**options)(function))


def operation(function: Callable[..., Any]) -> Any:
    """Define a machine operation: `function` maps argument types to a signature and a builder."""
    return intrinsic(function)


def address(context: Any, builder: Any, signature: Any, arguments: Any, item: ir.Type) -> Any:
    """Point to an `item` at ``array[index]``, an operation's first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), item.as_pointer())


@operation
def load_word(context: Any, array: Any, index: Any) -> Any:
    """Read eight bytes as one little-endian number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments, ir.IntType(64))
        return builder.load(pointer, align=1)

    return types.uint64(array, types.intp), build


@operation
def store_word(context: Any, array: Any, index: Any, word: Any) -> Any:
    """Write one number as eight bytes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = address(context, builder, signature, arguments, ir.IntType(64))
        builder.store(arguments[2], pointer, align=1)

    return types.void(array, types.intp, types.uint64), build
