import json
import re
import subprocess
import sys

import numpy as np
import pytest
from browser import check_study
from clips import film, write_images, write_pair, write_video

from cyclopean.cli import app, run

SMALL = "--samples 1500 --cells 3 --max-steps 20"
WORLD = "--width 320 --height 240 --frames 16"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line):
        status = run(line.split())
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in line and out else out, err

    return call


def test_the_stages_give_what_learn_gives(cli, tmp_path):
    write_pair(tmp_path, film()[:, :16])
    status, summary, _ = cli(f"learn --left left.mp4 --right right.mp4 -o runs/a {SMALL} --seed 2 --json")
    assert (status, summary["cells"], summary["synthetic"]) == (0, 3, False)
    assert (tmp_path / "runs/a/gallery.png").stat().st_size > 10_000
    assert "Disparity" in cli("extract . -o patches --samples 1500 --seed 2")[1]
    assert "Held out" in cli("train patches -o cells.npz --cells 3 --max-steps 20 --seed 2")[1]
    with np.load("cells.npz") as staged, np.load("runs/a/cells.npz") as whole:
        assert np.array_equal(staged["filters"], whole["filters"])
    assert cli("gallery cells.npz -o g.svg --cells 0,1-2")[0] == 0


def test_learn_says_first_that_cells_are_poor_and_the_report_gives_the_findings(cli, tmp_path):
    write_pair(tmp_path, film()[::-1, :16])
    status, out, err = cli("learn . -o run --samples 1500 --cells 6 --max-steps 0 --eye-movements only")
    assert status == 0 and out.startswith("These cells are poor") and "all simulated" in out
    page = (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert "<dt>Verdict</dt><dd>These cells are poor" in page and "motion in 100% of the samples" in page
    assert "The eyes are swapped; corrected" in err and "The eyes are swapped; corrected" in page


def test_synthetic_footage_stays_marked(cli):
    assert cli(f"synth -o clip.mkv {WORLD}")[0] == 0
    status, found, _ = cli("inspect clip.mkv -o sheet.png --json")
    assert (status, found["pairs"], found["width"], found["height"], found["findings"]) == (
        0,
        16,
        320,
        240,
        [],
    )
    assert cli("inspect clip.mkv clip.mkv --json")[1]["pairs"] == 32
    assert cli("extract clip.mkv -o patches --samples 300 --recipe poster")[0] == 0
    assert cli("train patches -o cells.npz --cells 2 --max-steps 1 --json")[1]["synthetic"]
    assert cli(f"demo -o demo {WORLD} {SMALL} --json")[1]["synthetic"]


def test_inspect_exits_0_on_bad_footage_and_learn_refuses_it(cli, tmp_path):
    write_pair(tmp_path, [film()[0]] * 2)
    status, found, _ = cli("inspect . --json")
    assert (status, found["usable"], found["findings"][0]["code"]) == (0, False, "identical")
    status, _, err = cli("learn . -o run")
    assert status == 1 and "--allow-faults" in err and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("learn --left absent.mp4 --right right.mp4 -o out/run", "absent.mp4 does not exist"),
        ("learn --left empty.mp4 --right right.mp4 -o run", "empty.mp4 is empty"),
        ("learn --left one.mp4 --right one.mp4 -o run", "one frame"),
        ("learn one.mp4 -o run", "one eye only"),
        ("learn --left text.mp4 --right right.mp4 -o run", "text.mp4 cannot be read as a video"),
        ("extract notes.txt -o run", "notes.txt holds no video"),
        ("extract --left folder --right folder -o run", "folder holds no images"),
        ("extract --left left.mp4 -o run", "--right"),
        ("extract -o run", "No footage"),
        ("extract . -o left.mp4", "is a file"),
        ("extract . -o run --samples 0", "samples must be"),
        ("extract . -o run --sample 9", "--samples"),
        ("train folder -o cells.npz", "not a patch set"),
        ("train folder -o cells.txt", ".npz"),
        ("gallery notes.txt -o g.png", "not an .npz"),
        ("synth -o clip.mp4", ".mkv"),
        ("calibrate . --board nine -o rig.yaml", "9x6"),
        ("record left.mp4 -o clip.mkv", "is a file"),
    ],
)
def test_mistakes_get_a_short_error_and_leave_nothing(cli, tmp_path, line, cause):
    write_pair(tmp_path, film()[:, :6])
    write_video(tmp_path / "one.mp4", film()[0, :1])
    (tmp_path / "folder").mkdir()
    for name, text in {"empty.mp4": "", "text.mp4": "words " * 99, "notes.txt": "words\n" * 999}.items():
        (tmp_path / name).write_text(text)
    before = set(tmp_path.rglob("*"))
    status, out, err = cli(line)
    assert status and not out and cause in err and len(err.splitlines()) <= 2
    assert set(tmp_path.rglob("*")) == before


def test_force_replaces_results_and_nothing_else(cli, tmp_path):
    write_pair(tmp_path, film()[:, :6])
    assert cli("extract . -o . --samples 200")[0] == 0
    status, _, err = cli("extract . -o . --samples 300")
    assert status == 1 and "--force" in err and "Reading" not in err
    assert cli("extract . -o . --samples 300 --threshold 1 --force")[0] == 1
    assert len(np.load("records.npy")) == 200
    assert cli("extract . -o . --samples 300 --force")[0] == 0
    assert len(np.load("records.npy")) == 300 and (tmp_path / "left.mp4").exists()


@pytest.mark.parametrize("command", [command.name for command in app.registered_commands])
def test_help_has_an_example(cli, command):
    status, out, _ = cli(f"{command} --help")
    assert status == 0 and f"Example:\n    cyclopean {command}" in out


def test_help_lists_the_common_options_first_and_the_rest_by_topic(cli):
    sections = dict(re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", cli("learn --help")[1], re.MULTILINE))
    options = {heading: re.findall(r"^  (-[\w-]+)", text, re.MULTILINE) for heading, text in sections.items()}
    assert list(options)[1:] == [
        "Common options",
        "Reading the footage",
        "Cutting patches",
        "Training",
        "Controls",
    ]
    assert options["Common options"][:4] == ["-o", "--left", "--right", "--recipe"]
    assert options["Controls"] == ["--allow-faults", "--shuffle", "--max-steps"]
    assert "benchmark" in cli("compare --help")[1] and "--deg-per-px" in cli("analyze --help")[1]
    assert "..." not in cli("--help")[1].split("Commands:")[1]


def test_the_cameras_noise_in_demo_is_not_the_noise_of_training(cli):
    small = "--frames 12 --width 320 --height 240 --samples 500 --cells 2 --max-steps 1 --json"
    for options, camera, training in (("", 2, 0), ("--noise 3 --training-noise 0.5", 3, 0.5)):
        summary = cli(f"demo -o demo --force {small} {options}")[1]
        assert summary["settings"]["noise"] == training
        assert summary["patches"][0]["recordings"][0]["world"]["noise"] == camera


@pytest.mark.parametrize(
    ("line", "unloaded"),
    [("--help", "numpy cv2 torch matplotlib"), ("extract . -o p --samples 100", "torch matplotlib scipy")],
)
def test_commands_load_only_what_they_use(tmp_path, line, unloaded):
    write_pair(tmp_path, film()[:, :9])
    script = (
        f"import sys; from cyclopean.cli import run; assert not run({line.split()});"
        f"assert not sys.modules.keys() & {unloaded.split()}"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).returncode == 0


def test_features_and_replicate(cli, tmp_path):
    write_pair(tmp_path, film()[:, :24])
    found = cli("features . -o features --json")[1]
    assert set(found["ranking"]) == {"luminance", "orientation", "contrast", "disparity"}
    assert (tmp_path / "features/features.csv").read_text().count("stability_index") == 4
    status, summary, _ = cli("replicate . -o claims --seeds 1 --samples 500 --cells 3 --json")
    assert status == 0 and [claim["verdict"] for claim in summary["claims"]][1:] == ["inconclusive"] * 8
    assert (tmp_path / "claims/report.html").read_text(encoding="utf-8").count("data:image/svg") == 9
    assert "Controls" in check_study(tmp_path / "claims")


def test_curriculum_and_compare(cli, tmp_path, monkeypatch):
    summary = cli("curriculum -o paper --runs 1 --all-readings --json")[1]
    assert set(summary["rmse"]["noisy"]) == {"C2M", "F2M", "RD", "ND", "C-CF-CMF", "F-CF-CMF", "improved"}
    assert len(summary["readings"]) == 5 and len(list((tmp_path / "paper").glob("*.svg"))) == 5
    assert "of 13" in check_study(tmp_path / "paper")
    write_pair(tmp_path, film()[:, :11])
    monkeypatch.setattr("analysis.contest.contest.TEST_ITEMS", 100)
    monkeypatch.setattr("analysis.contest.supervised.MAX_CHECKS", 2)
    shares = cli("compare . -o contest --seeds 1 --labels 25 --cells 4 --samples 400 --json")[1]["within_1px"]
    assert set(shares) == {
        "stability",
        "units",
        "isa",
        "sfa",
        "gabor",
        "untrained",
        "C2M",
        "F2M",
        "RD",
        "ND",
        "supervised",
        "sgbm",
    }
    assert shares["sgbm"] > 0.7 > shares["untrained"]
    assert f"Untrained cells get {shares['untrained']:.0%}" in check_study(tmp_path / "contest")


def test_isa_cells_go_through_the_whole_analysis(cli, tmp_path):
    write_pair(tmp_path, film()[:, :11])
    assert cli(f"learn . -o run {SMALL} --objective isa")[0] == 0
    assert "independent subspace analysis" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    for name, eye in zip("lr", film()):
        write_images(tmp_path / name, eye[:1])
    status, found, _ = cli("disparity run/cells.npz l/000000.png r/000000.png -o map.png --json")
    assert (status, found["width"], found["within_1px"]) == (0, 320, None)
