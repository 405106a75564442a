from dataclasses import dataclass, field

from . import _native


@dataclass(frozen=True)
class Gpu:
    """One GPU. Its `ordinal` is what the option `gpu` takes, and `obstacle` says why it cannot be used."""

    ordinal: int
    name: str
    architecture: int
    memory_bytes: int
    obstacle: str

    @property
    def usable(self) -> bool:
        return not self.obstacle


@dataclass(frozen=True)
class GpuSurvey:
    """The GPUs that this process sees. If there are none, `obstacle` says why. It prints as `halcone gpus` does."""

    gpus: tuple[Gpu, ...]
    obstacle: str
    missing_libraries: tuple[str, ...]
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def survey_gpus() -> GpuSurvey:
    """Says which GPUs Halcone sees, and why it would not use one. It takes none of their memory."""
    gpus, obstacle, libraries, text = _native.survey_gpus()
    return GpuSurvey(tuple(Gpu(*facts) for facts in gpus), obstacle, tuple(libraries), text.rstrip())
