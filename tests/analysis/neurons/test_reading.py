"""A user's recorded trials, as people and spreadsheets save them."""

import json

import numpy as np
import planted
import pytest
from clips import resaved

from analysis import macaque_neurons, read_neurons
from capture import InputError
from cyclopean.cli import run

ROWS = [
    (unit, d / 4, 5.5 + d * d + noise) for unit in ("01", "1") for noise in (-1, 1) for d in range(4, -5, -1)
]
TEXT = "unit,disparity,response\n" + "".join(f"{unit},{d},{response}\n" for unit, d, response in ROWS)
SAVED = {name: data for name, data in resaved(TEXT).items() if name != "latin1"} | {
    "continental": TEXT.replace(",", ";").replace(".", ",").encode(),
    "tabs": TEXT.replace(",", "\t").encode(),
    "titled": ("sep=,\nMonkey 2, day 3\n,,\n" + TEXT + ",,\n").encode(),
    "headed": TEXT.replace("unit,disparity,response", " Neuron, Disparity (deg),Response_Hz").encode(),
    "joined": (TEXT + TEXT).encode(),
    "minus": TEXT.replace("-", "\N{MINUS SIGN}").encode(),
    "lost trials": (TEXT + "1,0.5,\n1,0.5,NaN\n").encode(),
    "reordered": (
        "trial,response,unit,disparity\n" + "".join(f"7,{r},{u},{d}\n" for u, d, r in ROWS)
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_mean_curves(tmp_path, form):
    (tmp_path / "mine.csv").write_bytes(SAVED[form])
    neurons = read_neurons(tmp_path / "mine.csv")
    assert (neurons.name, neurons.table["neuron"].tolist()) == ("mine.csv", ["01", "1"])
    assert np.array(neurons.curve_of("1")).tolist() == [
        [d / 4 for d in range(-4, 5)],
        [5.5 + d * d for d in range(-4, 5)],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the columns unit, disparity and response"),
        ("unit,disparity,response\n", "trials of 0 units"),
        ("unit,cell,disparity,response\n", "2 columns that could be the unit"),
        (TEXT + "1,uncorrelated,4\n", "line 38 .* the disparity 'uncorrelated' is not a number"),
        (TEXT + "1,0,1e999\n", "not a number"),
        (TEXT + "1,-1009,4\n", "leap from -1009 to -1"),
        (TEXT + '1,0,"1,234"\n', "'1,234' is ambiguous"),
        (TEXT + "1,0,5,5\n", "Line 38 .* 4 fields"),
        (TEXT + "1,0\n", "Line 38 .* 2 fields"),
        (TEXT + ",0,4\n", "names no unit"),
        (TEXT + "2,0,4\n", "Unit '2' .* at 1 disparities"),
        (TEXT + '"1,0,4\n', "stray quote"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_neurons(tmp_path / "mine.csv")


def test_the_command_compares_with_a_users_neurons_as_with_the_macaques(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    v1 = macaque_neurons("V1")
    rows = [f"{name},{d},{r}" for name, curve in zip(v1.table["neuron"], v1.curves) for d, r in zip(*curve)]
    (tmp_path / "<$my$>.csv").write_text("\n".join(["unit,disparity,response", *rows]))
    np.savez("cells.npz", filters=[planted.small(angle, 0.12, angle) for angle in np.linspace(-1.5, 1.5, 12)])
    line = "analyze cells.npz -o out --neurons <$my$>.csv --trials 200 --dot-size 2 --json"
    assert run(line.split()) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["beside_own_neurons"]["distance"] == pytest.approx(
        summary["beside_v1"]["distance"], abs=0.005
    )
    assert summary["stimuli"]["dot_size_px"] == 2
    assert "<td>&lt;$my$&gt;.csv<td>578" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;$my$&gt;.csv (578)" in (tmp_path / "out/neurons.svg").read_text(encoding="utf-8")
