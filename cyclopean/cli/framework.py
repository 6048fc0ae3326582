"""Turn a plain function into a command, with an option for each field of its settings."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import Field, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from capture.support import Address, Progress

from .helping import GroupedHelp, heading_for
from .stopping import INTERRUPTED, report_failure

UNITS = ("px", "deg", "hz", "m", "s")
SHARED = ("recipe",)  # means the same in every group of settings that has it


def address_option(metavar: str, help: str) -> Any:
    """An option whose value may be a URL. Plain `str` would keep only the part that can be shown."""
    return typer.Option(metavar=metavar, help=help, parser=Address)


Seed = Annotated[int, typer.Option(help="Seed of all random draws.", min=0)]
Force = Annotated[bool, typer.Option("--force", help="Replace results that exist.")]
Scheduler = Annotated[
    str | None, address_option("ADDRESS", "A Dask scheduler whose workers see the same files.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the summary as one JSON object.")]
OutputFolder = Annotated[Path, typer.Option("-o", "--output", help="Folder for the results.")]
OutputFile = Annotated[Path, typer.Option("-o", "--output", help="File for the result.")]


class Result(NamedTuple):
    """What a command has to say, to programs and to people."""

    summary: dict[str, Any]
    lines: list[str]
    warnings: tuple[str, ...] = ()
    status: int = 0


def keyword(name: str, default: Any, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def option(key: str, entry: Field[Any], heading: str) -> inspect.Parameter:
    """The parameter that typer makes an option of. `size_px` becomes `--size`, with its unit in the help."""
    if "help" not in entry.metadata:  # its annotation declares the option already
        return keyword(key, entry.default, entry.type)
    name, _, unit = key.rpartition("_")
    if unit not in UNITS or name.endswith("_per"):
        name, unit = key, ""
    word = name.replace("_", "-")
    can_be_switched_off = entry.type == bool | None or entry.default is True
    flag = f"--{word}/--no-{word}" if can_be_switched_off else f"--{word}"
    declared = typer.Option(
        flag, help=entry.metadata["help"], metavar=unit.upper() or None, rich_help_panel=heading
    )
    return keyword(key, entry.default, Annotated[entry.type, declared])


def option_keys(groups: dict[str, Any]) -> dict[str, dict[str, str]]:
    """The name of the option for each group's fields. One that is taken gets its group's name in front."""
    keys: dict[str, dict[str, str]] = {}
    for name, group in groups.items():
        taken = {key for earlier in keys.values() for key in earlier.values() if key not in SHARED}
        own = [entry.name for entry in fields(group)]
        keys[name] = {field: f"{name}_{field}" if field in taken else field for field in own}
    return keys


def stage_lines() -> Progress:
    """Print a line for each stage, when it is first reached."""
    stages = set()

    def announce(stage: str, done: int, total: int | None) -> None:
        if stage not in stages:
            stages.add(stage)
            print(f"{stage}...", file=sys.stderr, flush=True)

    return announce


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Bars on a terminal, and a line for each stage in a log."""
    if not sys.stderr.isatty():
        yield stage_lines()
        return

    from rich import console, progress

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:
        task, current = bars.add_task("Starting", total=None), ""

        def advance(stage: str, done: int, total: int | None) -> None:
            nonlocal task, current
            if stage != current:
                bars.remove_task(task)
                task, current = bars.add_task(stage, total=total), stage
            bars.update(task, completed=done)

        yield advance


class Command:
    """A function as typer calls it. Its dataclasses are spread into options; `progress` is supplied."""

    def __init__(self, function: Callable[..., Result]) -> None:
        declared = inspect.signature(function).parameters
        self.function = function
        self.takes_progress = "progress" in declared
        self.groups: dict[str, Any] = {
            name: parameter.annotation
            for name, parameter in declared.items()
            if is_dataclass(parameter.annotation)
        }
        self.plain = [
            parameter for name, parameter in declared.items() if name not in (*self.groups, "progress")
        ]
        self.keys = option_keys(self.groups)

    def parameters(self) -> list[inspect.Parameter]:
        """One for each argument and option."""
        parameters = {each.name: each.replace(kind=each.KEYWORD_ONLY) for each in self.plain}
        for name, group in self.groups.items():
            for entry in fields(group):
                key = self.keys[name][entry.name]
                parameters.setdefault(key, option(key, entry, heading_for(key, group)))
        return [*parameters.values(), keyword("as_json", False, AsJson)]

    def call(self, given: dict[str, Any]) -> Result:
        arguments = {each.name: given[each.name] for each in self.plain}
        for name, group in self.groups.items():
            arguments[name] = group(**{field: given[key] for field, key in self.keys[name].items()})
        if not self.takes_progress:
            return self.function(**arguments)
        with progress_display() as progress:
            return self.function(**arguments, progress=progress)


def print_result(result: Result, as_json: bool) -> None:
    for warning in result.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(json.dumps(result.summary, allow_nan=False) if as_json else "\n".join(result.lines))


def register(app: typer.Typer, function: Callable[..., Result]) -> None:
    """Add a command. Its docstring is its help, and must end in an example."""
    command = Command(function)

    def run(**given: Any) -> int:
        try:
            result = command.call(given)
        except KeyboardInterrupt as interruption:  # typer would drop its note about the work that is kept
            report_failure("Stopped.", interruption)
            return INTERRUPTED
        print_result(result, given["as_json"])
        return result.status

    parameters = command.parameters()
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    text, example = inspect.cleandoc(function.__doc__ or "").split("Example: ")
    app.command(
        function.__name__,
        cls=GroupedHelp,
        help=text,
        short_help=text.splitlines()[0],
        epilog=f"\b\nExample:\n  {example}",
    )(run)
