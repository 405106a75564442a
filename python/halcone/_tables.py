"""A batch's vectors as tables, which have a row for each scenario and may be any library's arrays."""

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arguments import Vector, as_array, as_doubles
from ._errors import InvalidInput
from ._problem import Problem, as_bounds, with_huge_as_infinite

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or another library that speaks DLPack."""

DATA = ("objective", "variable_lower", "variable_upper", "row_lower", "row_upper", "constraints", "quadratic")
POINT = ("primal", "dual")

_DLPACK_CUDA = 2
_LEGACY_STREAM = 1  # CUDA's default stream, as both CUDA and DLPack name it


def length_of(name: str, problem: Problem) -> int:
    """The entries in a row of this table. A matrix's row has its stored values."""
    if name in ("constraints", "quadratic"):
        matrix = getattr(problem, name)
        return 0 if matrix is None else int(matrix.nnz)
    return int(problem.constraints.shape[0 if name.startswith(("row", "dual")) else 1])


def check_shape(name: str, shape: tuple[int, ...], problem: Problem) -> None:
    size = length_of(name, problem)
    if len(shape) not in (1, 2) or shape[-1] != size:
        hint = (
            f"; it takes the values of the pattern problem.{name}"
            if name in ("constraints", "quadratic")
            else ""
        )
        raise InvalidInput(f"{name} must have shape (scenarios, {size}) or ({size},), not {shape}{hint}")


def count_scenarios(arrays: Mapping[str, Array]) -> int | None:
    """None if every array is one vector for all the scenarios."""
    counts = {name: int(array.shape[0]) for name, array in arrays.items() if array.ndim == 2}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise InvalidInput(f"the numbers of scenarios differ: {listed}")
    return next(iter(counts.values()), None)


def host_data(problem: Problem, given: Mapping[str, Any]) -> dict[str, Vector]:
    """Checked copies of the scenarios' data and starts, without those that are None."""
    arrays = {}
    for name, value in given.items():
        if value is None:
            continue
        if gpu_of(value) >= 0:
            raise InvalidInput(f"{name} is on a GPU; halcone.BatchSolver takes such arrays")
        side, _, end = name.partition("_")
        is_bound = end in ("lower", "upper")
        array = as_array(name, value, infinite=is_bound)
        if is_bound and array.ndim == 0:
            array = as_bounds(name, array, getattr(problem, name), getattr(problem, f"{side}_cones"))
        check_shape(name, array.shape, problem)
        arrays[name] = (
            with_huge_as_infinite(name, array, getattr(problem, f"{side}_cones")) if is_bound else array
        )
    return arrays


def gpu_of(value: object) -> int:
    """The ordinal of the GPU that holds an array, or −1."""
    find = getattr(value, "__dlpack_device__", None)
    kind, ordinal = find() if find and not isinstance(value, np.ndarray) else (0, -1)
    return int(ordinal) if kind == _DLPACK_CUDA else -1


def _is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


class Place:
    """Where a call's arrays are, and whose they are. Its results are of the same kind."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        gpus = {name: gpu_of(value) for name, value in arrays.items() if gpu_of(value) >= 0}
        if len(set(gpus.values())) > 1:
            listed = ", ".join(f"{name} is on GPU {gpu}" for name, gpu in gpus.items())
            raise InvalidInput(f"the arrays must be on one GPU, but {listed}")
        self.gpu = next(iter(gpus.values()), -1)
        model = arrays[next(iter(gpus))] if gpus else next(filter(_is_tensor, arrays.values()), None)
        self._library: Any = np
        self._kind = "numpy"
        self._stream = _LEGACY_STREAM
        if _is_tensor(model):
            self._library, self._kind = sys.modules["torch"], "torch"
            if gpus:
                self._stream = self._library.cuda.current_stream(self.gpu).cuda_stream or _LEGACY_STREAM
        elif isinstance(model, getattr(sys.modules.get("cupy"), "ndarray", ())):
            self._library, self._kind = sys.modules["cupy"], "cupy"
            self._stream = self._library.cuda.get_current_stream(self.gpu).ptr or _LEGACY_STREAM
        elif gpus:
            if not hasattr(model, "__array_namespace__"):
                raise InvalidInput(
                    f"{next(iter(gpus))} must be PyTorch's or CuPy's, or follow the array API standard"
                )
            self._library, self._kind = arrays[next(iter(gpus))].__array_namespace__(), "standard"

    def site(self, count: int) -> _native.Site:
        return _native.Site(count, self.gpu, self._stream)

    def take(self, name: str, value: Any) -> Array:
        """`value` as contiguous doubles in this place, which on a GPU may share its memory."""
        xp = self._library
        if self.gpu < 0:
            return as_doubles(
                name, _from_tensor(name, value).numpy() if _is_tensor(value) else value, copy=True
            )
        if self._kind == "torch" and gpu_of(value) >= 0 and not _is_tensor(value):
            value = xp.from_dlpack(value)
        if _is_tensor(value):
            value = _from_tensor(name, value).contiguous()
            if self._kind != "torch":
                value = xp.from_dlpack(value) if gpu_of(value) >= 0 else value.numpy()
        elif gpu_of(value) < 0:
            value = as_doubles(name, value, copy=True)
        elif "complex" in str(value.dtype):
            raise InvalidInput(f"{name} must hold real numbers, not {value.dtype}")
        if self._kind == "torch":
            return xp.as_tensor(value, device=f"cuda:{self.gpu}")
        if self._kind == "cupy":
            with xp.cuda.Device(self.gpu):
                return xp.asarray(value, dtype=xp.float64, order="C")
        return xp.asarray(value, dtype=xp.float64)

    def empty(self, count: int, length: int) -> Array:
        """A table for the library to fill, which `finished` then makes into a result."""
        xp = self._library
        if self.gpu < 0:
            return np.empty((count, length))
        if self._kind == "torch":
            return xp.empty((count, length), dtype=xp.float64, device=f"cuda:{self.gpu}")
        if self._kind == "cupy":
            with xp.cuda.Device(self.gpu):
                return xp.empty((count, length))
        return _native.zeros_on_gpu(self.site(count), length)

    def finished(self, table: Array) -> Array:
        if self._kind == "torch" and self.gpu < 0:
            return self._library.from_numpy(table)
        return self._library.from_dlpack(table) if self._kind == "standard" else table

    def lend(self, arrays: Mapping[str, Array]) -> dict[str, object]:
        """The arrays as the library takes them: with two dimensions, and ready on the stream."""
        tables = {
            name: array[None] if getattr(array, "ndim", 2) == 1 else array for name, array in arrays.items()
        }
        if self._kind != "standard":
            return tables  # They were made on the current stream, which is the library's too.
        return {
            name: table.__dlpack__(stream=self._stream) if hasattr(table, "ndim") else table
            for name, table in tables.items()
        }


def _from_tensor(name: str, tensor: Any) -> Any:
    if tensor.is_complex() or tensor.layout != sys.modules["torch"].strided:
        raise InvalidInput(f"{name} must be a dense tensor of real numbers")
    if tensor.device.type not in ("cpu", "cuda"):
        raise InvalidInput(f"{name} must be on the CPU or on a CUDA GPU, not on {tensor.device}")
    return tensor.detach().double()
