"""Turn a plain function into a command, with an option for each field of its settings."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import Field, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from capture.support import Address, Progress

from .stopping import INTERRUPTED, report_failure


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


def option(entry: Field[Any]) -> inspect.Parameter:
    """`size_px` becomes `--size`, with its unit in the help."""
    annotation: Any = entry.type
    if "help" in entry.metadata:
        name, unit = re.fullmatch(r"(.+?)(?:_(px|deg|hz|m|s))?", entry.name).groups()  # type: ignore[union-attr]
        flag = "--" + name.replace("_", "-")
        if entry.type == bool | None:
            flag += f"/--no-{flag[2:]}"
        declared = typer.Option(flag, help=entry.metadata["help"], metavar=unit and unit.upper())
        annotation = Annotated[entry.type, declared]
    return inspect.Parameter(
        entry.name, inspect.Parameter.KEYWORD_ONLY, default=entry.default, annotation=annotation
    )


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


def register(app: typer.Typer, function: Callable[..., Result]) -> None:
    """Add a command. Its dataclass parameters are spread into options; `progress` is supplied."""
    declared = inspect.signature(function).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)
    }
    parameters = {
        name: p.replace(kind=p.KEYWORD_ONLY)
        for name, p in declared.items()
        if name not in (*groups, "progress")
    }
    plain = list(parameters)
    for group in groups.values():
        for entry in fields(group):
            parameters.setdefault(entry.name, option(entry))
    parameters["as_json"] = inspect.Parameter(
        "as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=AsJson
    )

    def command(**given: Any) -> int:
        arguments = {name: given[name] for name in plain}
        for name, group in groups.items():
            arguments[name] = group(**{entry.name: given[entry.name] for entry in fields(group)})
        try:
            with progress_display() if "progress" in declared else nullcontext() as progress:
                result = function(**arguments, **({"progress": progress} if progress else {}))
        except KeyboardInterrupt as interruption:  # typer would drop its note about the work that is kept
            report_failure("Stopped.", interruption)
            return INTERRUPTED
        for warning in result.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        if given["as_json"]:
            print(json.dumps(result.summary, allow_nan=False))
        elif result.lines:
            print(*result.lines, sep="\n")
        return result.status

    command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: p.annotation for name, p in parameters.items()}
    text, example = inspect.cleandoc(function.__doc__ or "").split("Example: ")
    app.command(function.__name__, help=text, epilog=f"\b\nExample:\n  {example}")(command)
