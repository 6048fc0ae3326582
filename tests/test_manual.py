"""The code in the README and the manual runs."""

import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer
from snippets import BLOCK, PAGES, ROOT, TUTORIAL, commands_in, lay_out_inputs, run_page

from cyclopean.cli import app, run

FEW = "--samples 1000 --cells 12"
SMALL = {
    "learn": f"{FEW} --max-steps 20",
    "synth": "--width 160 --height 120 --frames 3",
    "curriculum": "--runs 1",
    "compare": f"{FEW} --seeds 1 --labels 25",
}
TESTED_ELSEWHERE = ("replicate", "disparity")  # slow at any size, and no later block reads their files
SWEEP_SEEDS = "seeds = [0, 1, 2]"
WITH_CODE = [
    page
    for page in PAGES
    if page != TUTORIAL and BLOCK.search(page.read_text("utf-8")) and page.stem != "code"
]


def as_written(arguments):
    assert run(arguments) == 0


def made_small(arguments):
    if arguments[0] == "sweep":
        plan = Path(arguments[1])
        plan.write_text(
            plan.read_text()
            .replace("samples = 20000", "samples = 500\ncells = 3\nmax_steps = 2")
            .replace(SWEEP_SEEDS, "seeds = [0]")
        )
    if arguments[0] not in TESTED_ELSEWHERE:
        as_written(arguments + SMALL.get(arguments[0], "").split())


@pytest.mark.xdist_group("tutorial")
def test_the_tutorial_runs_in_an_empty_folder_and_finds_what_it_says(tmp_path, capsys):
    plt.switch_backend("agg")
    names = run_page(TUTORIAL, tmp_path, as_written)
    plt.close("all")
    pictures = re.findall(r"\(pictures/(.+?)\)", TUTORIAL.read_text("utf-8"))
    assert len(pictures) == 6 and all((tmp_path / name).exists() for name in pictures)
    assert "Ready to learn from" in capsys.readouterr().out
    assert not names["measured"].verdict.is_poor and names["control"].verdict.binocular < 0.1
    activity = (names["drives"] ** 2).sum(1) ** 0.5
    assert activity.min() > 0.8 * activity.max() and names["comparison"].distance.value > 0.4


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    lay_out_inputs(folder, frames=30)
    return folder


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.stem)
def test_a_pages_code_runs(page, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.contest.contest.TEST_ITEMS", 100)
    monkeypatch.setattr("analysis.contest.supervised.MAX_CHECKS", 2)
    run_page(page, shutil.copytree(inputs, tmp_path / "page"), made_small)


def test_every_command_in_the_manual_has_only_options_that_exist():
    blocks = [
        code
        for page in PAGES
        for language, code in BLOCK.findall(page.read_text("utf-8"))
        if language == "sh"
    ]
    lines = [line for code in blocks for line in commands_in(code)]
    assert len(lines) > 20
    for name, *arguments in lines:
        assert typer.main.get_command(app).commands[name].make_context(name, arguments).params


def test_every_page_opens_with_what_it_is_for_and_none_needs_our_own_data():
    for page in PAGES:
        text = page.read_text("utf-8")
        assert text.count("../shared") == (page.name == "code.md")
        if page.parent != ROOT and not text.startswith("```{include}"):
            assert text.split("\n\n")[1].startswith("This page"), page.name
