"""Settings that check themselves. Each is defined once, with its default, bounds and help."""

from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args, get_origin

from .messages import InputError

PLAIN_KINDS = {bool: "true or false", str: "text"}


def setting(default: Any, help: str, bounds: tuple[float, float] | None = None) -> Any:
    """A field of a `Settings` class. The command line builds its options from these.

    A number needs `bounds`, which include both ends. A default of None means that it may be left unset.
    """
    return field(default=default, metadata={"help": help, "bounds": bounds})


def choices(annotation: Any) -> tuple[str, ...]:
    """The values that a `Literal` annotation, optional or not, allows."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in choices(member))


def is_of(entry: Field[Any], kind: type) -> bool:
    """Whether a setting has this type, optional or not."""
    return kind in (entry.type, *get_args(entry.type))


def checked_number(entry: Field[Any], value: Any) -> int | float:
    """A number within its setting's bounds, as a plain `int` or `float`: numpy's are no JSON."""
    low, high = entry.metadata["bounds"]
    is_whole = is_of(entry, int)
    if not isinstance(value, Integral if is_whole else Real) or not low <= value <= high:
        kind = "a whole number" if is_whole else "a number"
        raise InputError(f"{entry.name} must be {kind} from {low:,} to {high:,}, not {value!r}.")
    return int(float(value)) if is_whole else float(value)


def checked_value(entry: Field[Any], value: Any) -> Any:
    """The value to keep for a setting, or an error that says what it takes."""
    if value is None and entry.default is None:
        return None
    if entry.metadata["bounds"]:
        return checked_number(entry, value)
    for kind, words in PLAIN_KINDS.items():
        if is_of(entry, kind) and not isinstance(value, kind):
            raise InputError(f"{entry.name} must be {words}, not {value!r}.")
    if (allowed := choices(entry.type)) and value not in allowed:
        raise InputError(f"{entry.name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Frozen values that check themselves."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            object.__setattr__(self, entry.name, checked_value(entry, getattr(self, entry.name)))


S = TypeVar("S", bound=Settings)


def checked_settings(given: S | None, kind: type[S]) -> S:
    """The settings that a caller gave, or the defaults if none. Settings of another kind are refused."""
    if given is None:
        return kind()
    if not isinstance(given, kind):
        raise InputError(f"The settings must be a {kind.__name__}, not {type(given).__name__}.")
    return given
