"""Whatever fails, and wherever: nothing is lost, and the same command ends as an unbroken run does.

Set FAILURE_ROUNDS for a longer search.
"""

import multiprocessing
import os
import shutil
import sys
from itertools import cycle

import numpy as np
import pytest
import sabotage
from clips import film, write_pair

from cyclopean.cli import run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

ROUNDS = int(os.environ.get("FAILURE_ROUNDS", 1))
COMMANDS = {
    "extract": "extract in/clip -o out --samples 400",
    "train": "train in/patches -o out/cells.npz --cells 3 --max-steps 30",
    "learn": "learn in/clip -o out --samples 400 --cells 2 --max-steps 30",
    "sweep": "sweep in/sweep.toml -o out",
}
EARLIER = {name: f"{line} --seed 5" for name, line in COMMANDS.items()} | {
    "sweep": "sweep in/old.toml -o out"
}
LAST_FILE = {"extract": "manifest.json", "learn": "cells.npz", "sweep": "sweep.csv"}
PLAN = 'recordings = ["clip"]\n[settings]\nsamples = 400\nmax_steps = 15\n[grid]\ncells = {}'


def contents(folder):
    """The visible files."""
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if ".cyclopean" not in name}


@pytest.fixture(scope="module")
def attempt():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(sabotage.PRELOAD)

    def call(folder, line, failure=None, point=None, count=None):
        here, there = context.Pipe()
        process = context.Process(
            target=sabotage.run_command, args=(folder, line, failure, point, count, there)
        )
        process.start()
        process.join(120)
        with here, there:
            return process.exitcode, here.recv() if here.poll() else None

    return call


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "clip").mkdir()
    write_pair(folder / "clip", film()[:, :6])
    (folder / "sweep.toml").write_text(PLAN.format([2, 3]))
    (folder / "old.toml").write_text(PLAN.format([4, 5, 6]))
    assert run(["extract", str(folder / "clip"), "-o", str(folder / "patches"), "--samples", "400"]) == 0
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_failures_lose_nothing_and_the_same_command_finishes(command, attempt, inputs, tmp_path):
    rng = np.random.default_rng(list(COMMANDS).index(command))
    old, whole = tmp_path / "old", tmp_path / "whole"
    shutil.copytree(inputs, old / "in")
    assert attempt(old, EARLIER[command])[0] == 0
    (old / "out/notes.txt").write_text("the user's own")
    shutil.copytree(old, whole)
    status, points = attempt(whole, f"{COMMANDS[command]} --force")
    assert status == 0 and contents(whole / "out") != contents(old / "out")

    failures, broken = cycle(sabotage.FAILURES), 0
    for trial, (has_earlier, force) in enumerate(
        [(True, True), (False, False), (False, True), (True, True)] * ROUNDS
    ):
        folder, line = tmp_path / str(trial), COMMANDS[command] + " --force" * force
        shutil.copytree(old, folder, ignore=None if has_earlier else shutil.ignore_patterns("out"))
        before, after = contents(folder), contents(whole)
        if not has_earlier:
            del after["out/notes.txt"]
        # Later attempts have less left to do.
        for turn, point in enumerate(rng.permutation(sabotage.POINTS), 1):
            fault = next(failures), point, 1 + rng.integers(points[point]) // turn
            attempt(folder, line, *fault)
            if contents(folder) == after:  # the failure came too late to matter
                break
            broken += 1
            if fault[0] == "SIGKILL" and contents(folder) != before:
                # It struck between two renames. What is there cannot pass for a whole result, and
                # the next command puts it right even if that fails too.
                assert not (folder / "out" / LAST_FILE[command]).exists(), fault
                attempt(folder, line, "exception", "begun", 1)
            assert contents(folder) == before, fault
        is_refused = contents(folder) == after and not force
        assert attempt(folder, line)[0] == is_refused
        assert contents(folder) == after and not list(folder.rglob(".cyclopean*"))
    assert broken >= 4 * ROUNDS
