"""The patterns of sparse semidefinite cones."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InvalidInput

Pattern: TypeAlias = NDArray[np.int32]
"""A row and a column for each entry of the cone."""


def as_patterns(name: str, given: Iterable[ArrayLike], count: int) -> tuple[Pattern, ...]:
    wanted = f"{name} must hold {count} arrays, one for each sparse cone, of pairs of a row and a column"
    try:
        arrays = [np.asarray(pattern) for pattern in given]
    except (TypeError, ValueError) as error:
        raise InvalidInput(wanted) from error
    if len(arrays) != count or any(a.shape[1:] != (2,) or a.size == 0 or a.dtype.kind not in "iu" for a in arrays):
        raise InvalidInput(wanted)
    if any(array.min() < 0 or array.max() >= np.iinfo(np.int32).max for array in arrays):
        raise InvalidInput(f"{name} has an index that is out of range")
    return tuple(array.astype(np.int32) for array in arrays)


def native_pattern(pattern: Pattern) -> _native.MatrixPattern:
    native = _native.MatrixPattern()
    native.order = int(pattern.max()) + 1
    native.rows, native.columns = np.ascontiguousarray(pattern.T)
    return native


def load_pattern(native: _native.MatrixPattern) -> Pattern:
    return np.column_stack((native.rows, native.columns))
