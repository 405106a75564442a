import difflib
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

import numpy as np

from . import _native
from ._arguments import as_choice, as_integer, as_number
from ._errors import InvalidInput
from ._solution import Progress


class Options(TypedDict, total=False):
    """The keyword arguments of a solve. None stands for an option's default."""

    tolerance: float | None
    """The limit on the relative primal residual, dual residual and gap: 1e-4."""
    feasibility_tolerance: float | None
    """Replaces `tolerance` for the two residuals."""
    gap_tolerance: float | None
    """Replaces `tolerance` for the gap."""
    norm: Literal["l2", "inf"] | None
    time_limit: float | None
    """Wall-clock seconds for each solve."""
    iteration_limit: int | None
    device: Literal["auto", "cpu", "cuda"] | None
    gpu: int | None
    """The CUDA ordinal; by default, the thread's current GPU."""
    threads: int | None
    """CPU threads; by default, every core."""
    presolve: bool | None
    verbose: bool | None
    """Prints a log to standard output."""
    on_progress: Callable[[Progress], object] | None
    """Called at every check. Returning False ends the solve as INTERRUPTED."""
    criterion: Literal["componentwise", "normwise"] | None
    """What optimal means: by default componentwise for a solve, and the solution's own for `verify`."""
    method: Literal["auto", "pdhg", "interior-point", "low-rank"] | None
    """By default auto: PDHG, with an interior-point finish where that is faster."""
    crossover: bool | None
    """Ends an LP at a vertex, and gives its `basis`. It needs the HiGHS library."""
    products: Literal["auto", "fused", "cusparse"] | None
    """What multiplies by the constraint matrix when PDHG runs on a GPU: by default the fused kernels."""


def _as_flag(name: str, value: object) -> bool:
    if isinstance(value, (int, np.bool_)) and value in (0, 1):
        return bool(value)
    raise InvalidInput(f"{name} must be True or False, not {value!r}")


def _as_count(name: str, value: object) -> int:
    unlimited = 2**63 - 1
    return (
        unlimited if isinstance(value, float) and value == np.inf else as_integer(name, value, most=unlimited)
    )


_NATIVE: dict[str, Callable[[str, object], object]] = {
    "tolerance": as_number,
    "feasibility_tolerance": as_number,
    "gap_tolerance": as_number,
    "norm": lambda name, value: as_choice(name, value, _native.Norm),
    "time_limit": as_number,
    "iteration_limit": _as_count,
    "device": lambda name, value: as_choice(name, value, _native.Device),
    "gpu": lambda name, value: as_integer(name, value, least=-1),
    "threads": as_integer,
    "presolve": _as_flag,
    "criterion": lambda name, value: as_choice(name, value, _native.Criterion),
    "method": lambda name, value: as_choice(name, value, _native.Method),
    "products": lambda name, value: as_choice(name, value, _native.Products),
}


def native_options(options: Mapping[str, Any]) -> _native.Options:
    native = _native.Options()
    for name, value in options.items():
        if name not in Options.__annotations__:
            known = list(Options.__annotations__)
            close = difflib.get_close_matches(name, known, n=1, cutoff=0.45)
            hint = f"Did you mean {close[0]!r}? " if close else ""
            raise TypeError(f"Halcone has no option {name!r}. {hint}Its options are {', '.join(known)}")
        if value is not None and name in _NATIVE:
            setattr(native, name, _NATIVE[name](name, value))
        elif value is not None and name in ("verbose", "crossover"):
            _as_flag(name, value)
        elif value is not None and name == "on_progress" and not callable(value):
            raise InvalidInput(f"on_progress must be a function, not {value!r}")
    return native


def make_monitor(options: Options) -> _native.Monitor:
    callback = options.get("on_progress")

    def carry_on(iterations: int, *figures: float) -> bool:
        answer = callback(Progress(iterations, *figures)) if callback is not None else None
        # Only False stops, so that a callback may return whatever its last call did, such as None or 0.
        return answer is not False and answer is not np.False_

    return _native.Monitor(
        None if callback is None else carry_on,
        log if options.get("verbose") else None,
        main_thread=threading.current_thread() is threading.main_thread(),
    )


def log(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)


def warn(messages: list[str]) -> None:
    """Blames the line that called into this package."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(message, stacklevel=level)
