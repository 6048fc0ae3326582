import cv2
import numpy as np
import pytest
import yaml
from clips import FOOTAGE, HEIGHT, WIDTH, codes, film, needs_shared, resaved, source_of, write_images
from rigs import FOCAL, MATRIX, POSE, SHIFT, TILT, TRUE, board_views

from capture import (
    Calibration,
    FootageSettings,
    InputError,
    calibrate,
    extract,
    inspect,
    open_footage,
    read_calibration,
)
from capture.calibration.model import Lens

INTRINSICS = MATRIX[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()


def row(array):
    return " ".join(f"{value:e}" for value in np.ravel(array))


def block(array):
    return {"data": np.ravel(array).tolist()}


def files_of(kind):
    """The tilted test rig, as each tool would write it."""
    camera = {"intrinsics": INTRINSICS, "distortion_model": "radtan", "resolution": [WIDTH, HEIGHT]}
    if kind == "kalibr":
        camera["distortion_coeffs"] = [0, 0, 0, "1e-09"]
        return {"camchain.yaml": yaml.dump({"cam0": camera, "cam1": {**camera, "T_cn_cnm1": POSE.tolist()}})}
    if kind == "euroc":
        return {
            f"cam{eye}/sensor.yaml": "%YAML:1.0\n"
            + yaml.dump({**camera, "distortion_coefficients": [0] * 4, "T_BS": block(pose)})
            for eye, pose in enumerate([np.eye(4), np.linalg.inv(POSE)])
        }
    if kind == "ros":
        common = {"image_width": WIDTH, "image_height": HEIGHT, "camera_matrix": block(MATRIX)}
        return {
            f"{name}.yaml": yaml.dump(
                common
                | {"distortion_coefficients": block([0] * 5), "rectification_matrix": block(turn)}
                | {"projection_matrix": block(np.c_[MATRIX, MATRIX @ shift])}
            )
            for name, turn, shift in [("left", np.eye(3), np.zeros(3)), ("right", TILT.T, SHIFT)]
        }
    if kind == "kitti":
        entries = [
            {"S": [WIDTH, HEIGHT], "K": MATRIX, "D": [0] * 5, "R": r, "T": t}
            for r, t in [(np.eye(3), [0] * 3), (TILT, SHIFT)]
        ]
        lines = [
            f"{key}_0{n}: {row(value)}\n" for n, entry in enumerate(entries) for key, value in entry.items()
        ]
        return {"calib_cam_to_cam.txt": "calib_time: 09-Jan-2012 13:57:47\n" + "".join(lines)}
    if kind == "zed":
        lens = "fx={}\nfy={}\ncx={}\ncy={}\nk1=0\n".format(*INTRINSICS)
        stereo = f"[STEREO]\nBaseline=100\nRX_HD={np.radians(2)}\nCV_HD=0\nRZ_HD=0\n"
        return {"SN1.conf": f"[LEFT_CAM_HD]\n{lens}[RIGHT_CAM_HD]\n{lens}{stereo}"}
    storage = cv2.FileStorage(kind, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, value in {
        "M1": MATRIX,
        "D1": np.zeros(5),
        "M2": MATRIX,
        "D2": np.zeros(5),
        "R": TILT,
        "T": SHIFT,
    }.items():
        storage.write(key, value)
    return {f"calib{kind}": storage.releaseAndGetString()}


@pytest.mark.parametrize("form", resaved(""))
@pytest.mark.parametrize("kind", ["kalibr", "euroc", "ros", "kitti", "zed", ".yml", ".xml"])
def test_every_format_gives_the_same_rig_however_it_was_saved(tmp_path, kind, form):
    for name, text in files_of(kind).items():
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(resaved(text)[form])
    for given in (path, tmp_path):
        (rig,) = read_calibration(given)
        assert rig.rotation == pytest.approx(TILT, abs=1e-6)
        assert rig.translation == pytest.approx(SHIFT, abs=1e-6)
        assert rig.lenses[1].matrix == pytest.approx(MATRIX, abs=1e-3)


@pytest.mark.parametrize("blank", ["\t", "\N{NO-BREAK SPACE}"])
@pytest.mark.parametrize("kind", ["kalibr", "kitti"])
def test_any_blank_serves_as_a_space(tmp_path, kind, blank):
    ((name, text),) = files_of(kind).items()
    (tmp_path / name).write_bytes(text.replace(": ", f":{blank}").encode())
    (rig,) = read_calibration(tmp_path)
    assert rig.rotation == pytest.approx(TILT, abs=1e-6)


def test_two_bare_rows_are_the_projections(tmp_path):
    (tmp_path / "calib.txt").write_text("\n".join(row(np.c_[MATRIX, MATRIX @ t]) for t in (0 * SHIFT, SHIFT)))
    (rig,) = read_calibration(tmp_path / "calib.txt")
    assert rig.translation == pytest.approx(SHIFT)
    assert rig.for_frames(WIDTH, HEIGHT).deg_per_px == pytest.approx(np.degrees(1 / FOCAL))


@pytest.mark.parametrize(
    "text", ["", "hello", "a: [", "M1: 3\nD1: x\nR: 1", "cam0: {}\n", "\0\1\2", "P0: 1 2 3"]
)
def test_other_files_are_refused_by_name(tmp_path, text):
    (tmp_path / "rig.yaml").write_text(text)
    with pytest.raises(InputError, match=r"rig\.yaml"):
        read_calibration(tmp_path / "rig.yaml")


@pytest.fixture
def tilted(tmp_path):
    for name, eye in zip(("left", "right"), film(tilt_deg=2, frames=10)):
        write_images(tmp_path / "clip" / name, eye)
    return tmp_path / "clip"


def test_a_calibration_beside_the_footage_is_used_if_it_fits(tilted):
    TRUE.save(tilted / "rig.yaml")
    summary = inspect(open_footage(tilted)).summary()
    assert (summary["calibration"], summary["findings"]) == ("rig.yaml", [])
    assert summary["row_error_px"] < 0.2
    assert summary["disparity_deg"][1] == pytest.approx(
        np.degrees(summary["disparity_px"][1] / FOCAL), abs=0.02
    )
    assert open_footage(tilted, calibration=[]).calibration is None


def test_one_that_does_not_fit_or_read_is_skipped_with_a_warning(tilted):
    Calibration(TRUE.lenses, np.eye(3), SHIFT, TRUE.size).save(tilted / "rig.yaml")
    (tilted / "calib.txt").write_text("nonsense")
    source = open_footage(tilted)
    assert source.calibration is None
    assert len(source.warnings) == 2
    assert codes(source) == {"rows-misaligned"}


def test_another_frame_size_is_refused_unless_it_is_a_rescale(tilted, tmp_path):
    TRUE.for_frames(640, 480).save(tmp_path / "double.yaml")
    assert inspect(open_footage(tilted, calibration=tmp_path / "double.yaml")).summary()["row_error_px"] < 0.2
    Calibration(TRUE.lenses, TILT, SHIFT, (752, 480)).save(tmp_path / "wide.yaml")
    with pytest.raises(InputError, match=r"752x480.*320x240"):
        open_footage(tilted, calibration=tmp_path / "wide.yaml")


@pytest.mark.parametrize(
    ("rotation", "pattern"),
    [
        (np.eye(3), r"rows (9|10)\.\d px apart"),
        (TILT @ cv2.Rodrigues(np.radians([0, 70.0, 0]))[0], r"keeps [12]?\d%"),
    ],
)
def test_a_wrong_calibration_is_named_as_the_cause(tilted, tmp_path, rotation, pattern):
    Calibration(TRUE.lenses, rotation, SHIFT, TRUE.size).save(tmp_path / "old.yaml")
    with pytest.raises(InputError, match=rf"old\.yaml.*{pattern}"):
        extract(open_footage(tilted, calibration=tmp_path / "old.yaml"))


def test_a_fisheye_lens_is_equidistant(tmp_path):
    Calibration((Lens(MATRIX, np.zeros(4), True),) * 2, np.eye(3), SHIFT, TRUE.size).save(
        tmp_path / "rig.yaml"
    )
    (rig,) = read_calibration(tmp_path / "rig.yaml")
    x, y = rig.maps(0)
    assert x[120, 300] - MATRIX[0, 2] == pytest.approx(
        FOCAL * np.arctan((300 - MATRIX[0, 2]) / FOCAL), abs=0.01
    )
    assert rig.rectify_points(np.array([[x[30, 300], y[30, 300]]]), 0)[0] == pytest.approx(
        [300, 30], abs=0.01
    )


def test_calibrating_recovers_a_known_rig_and_drops_a_bad_view():
    eyes = board_views(14)
    eyes[1, 3] = np.roll(eyes[1, 3], 5, 0)
    fit = calibrate(source_of(eyes), np.array([9, 6]), square=np.float64(0.05))
    assert 1 <= (~fit.used).sum() <= 2
    assert fit.row_error_px < 0.1
    assert fit.calibration.translation == pytest.approx(SHIFT, abs=0.004)
    assert fit.calibration.lenses[0].matrix[0, 0] == pytest.approx(FOCAL, rel=0.02)


def test_one_pose_is_not_enough():
    with pytest.raises(InputError, match="1 distinct view"):
        calibrate(source_of(board_views(1).repeat(8, 1)), (9, 6))


@needs_shared
def test_real_chessboards(tmp_path):
    fit = calibrate(open_footage(FOOTAGE / "chessboards"), (9, 6))
    assert fit.row_error_px < 0.25
    fit.calibration.save(tmp_path / "rig.yaml")
    storage = cv2.FileStorage(str(tmp_path / "rig.yaml"), cv2.FILE_STORAGE_READ)
    sizes = {"M1": 9, "D1": 5, "M2": 9, "D2": 5, "R": 9, "T": 3}
    assert {key: storage.getNode(key).mat().size for key in sizes} == sizes


@needs_shared
def test_real_calibration_files():
    tools = ("kitti", "kalibr", "opencv", "ros", "zed")
    files = [path for tool in tools for path in (FOOTAGE / "calibration" / tool).iterdir()]
    assert len(files) == 7
    assert all(
        rig.for_frames(*rig.size or (640, 512)).share_kept > 0.6 for f in files for rig in read_calibration(f)
    )
    (kalibr,), (euroc,) = map(read_calibration, (FOOTAGE / "calibration/kalibr", FOOTAGE / "euroc-still"))
    assert abs(np.subtract(kalibr.maps(1), euroc.maps(1))).max() < 0.01
    drive = open_footage(
        FOOTAGE / "kitti-drive", None, FootageSettings(end_s=3), calibration=FOOTAGE / "calibration/kitti"
    )
    assert inspect(drive).summary()["row_error_px"] < 0.6
