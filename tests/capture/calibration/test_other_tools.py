"""Each tool's file of one known rig must rectify points that were projected through that rig."""

import pickle

import cv2
import numpy as np
import pytest
import yaml
from clips import FOOTAGE, needs_shared
from lenses import (
    BASELINE,
    COUNTED_FROM_ONE,
    DISTORTIONS,
    MATRICES,
    SIZE,
    TURNS,
    R,
    T,
    check_rectifies,
    matrices,
    projected,
    store,
    tables,
)
from rigs import FOCAL, MATRIX, TRUE

from capture import InputError, read_calibration


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("a.xml", "cameraMatrix1 cameraMatrix2 distCoeffs1 distCoeffs2 R T"),
        ("a.npz", "mtxL mtxR distL distR R T"),
        ("a.npz", "left_camera_matrix right_camera_matrix left_distortion right_distortion rot trans"),
        ("a.yml", "K_LEFT K_RIGHT D_LEFT D_RIGHT R t"),
        ("a.yml", "K0 K1 D0 D1 R T"),
    ],
)
def test_matrices_under_other_names(tmp_path, file, names):
    (rig,) = read_calibration(store(tmp_path / file, matrices(names=names)))
    check_rectifies(rig)


@pytest.mark.parametrize("stated", [SIZE, SIZE[::-1]])
def test_a_size_or_a_shape_gives_the_frame_size(tmp_path, stated):
    (rig,) = read_calibration(store(tmp_path / "a.npz", matrices() | {"imageSize": stated}))
    assert rig.size == SIZE


@pytest.mark.parametrize(
    ("file", "names", "form"),
    [
        ("a.xml", "stereoMapL_x stereoMapL_y stereoMapR_x stereoMapR_y", cv2.CV_16SC2),
        ("a.yml", "Left_Stereo_Map_x Left_Stereo_Map_y Right_Stereo_Map_x Right_Stereo_Map_y", cv2.CV_32FC1),
        ("a.npz", "leftMapX leftMapY rightMapX rightMapY", cv2.CV_16SC2),
        ("a.npz", "map1x map1y map2x map2y", cv2.CV_32FC1),
    ],
)
def test_remap_tables(tmp_path, file, names, form):
    (rig,) = read_calibration(store(tmp_path / file, dict(zip(names.split(), tables(form)))))
    check_rectifies(rig)
    assert (rig.size, rig.deg_per_px) == (SIZE, None)
    points = projected("pinhole")[1]
    doubled = rig.for_frames(640, 480).rectify_points(2 * points + 0.5, 1)
    assert doubled == pytest.approx(2 * rig.rectify_points(points, 1) + 0.5, abs=0.15)


def test_a_folder_gives_the_pair_and_not_each_cameras_own_results(tmp_path):
    for side in ("left", "right"):
        store(tmp_path / f"calibration_{side}.npz", {"camera_matrix": MATRIX})
    store(tmp_path / "stereo_calibration.npz", matrices())
    check_rectifies(*read_calibration(tmp_path))


@pytest.mark.parametrize("model", ["fisheye", "four terms"])
def test_four_coefficients_with_no_model_are_read_as_their_sizes_suggest(tmp_path, model):
    check_rectifies(*read_calibration(store(tmp_path / "a.yml", matrices(model))), model)


def test_matlabs_matrices(tmp_path):
    left, right = COUNTED_FROM_ONE
    (rig,) = read_calibration(store(tmp_path / "a.yml", matrices() | {"M1": left.T, "M2": right.T, "R": R.T}))
    check_rectifies(rig)
    assert rig.lenses[0].matrix == pytest.approx(MATRICES[0])


def section(name, keys, values):
    return f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in zip(keys.split(), values))


@pytest.mark.parametrize(
    ("model", "keys", "where"),
    [
        ("pinhole", "k1 k2 p1 p2 k3", "CAM_SVGA"),
        ("fisheye", "k1 k2 k3 k4", "CAM_SVGA"),
        ("fisheye", "k1 k2 k3 k4", "DISTO"),
        ("rational", "k1 k2 p1 p2 k3 k4 k5 k6", "DISTO"),
    ],
)
def test_zed(tmp_path, model, keys, where):
    pose = [*(1000 * T * [-1, 1, 1]), *cv2.Rodrigues(R)[0].ravel()]
    text = section("STEREO", "Baseline TY TZ RX_SVGA CV_SVGA RZ_SVGA", pose)
    for side, matrix, distortion in zip(("LEFT", "RIGHT"), MATRICES, DISTORTIONS[model]):
        text += section(f"{side}_CAM_SVGA", "fx fy cx cy k1", [*matrix[[0, 1, 0, 1], [0, 1, 2, 2]], 0.3])
        text += section(f"{side}_{where}", keys, distortion)
    (tmp_path / "SN1.conf").write_text(text)
    (rig,) = read_calibration(tmp_path)
    check_rectifies(rig, model)
    assert rig.size == (960, 600)


@pytest.mark.parametrize("key", ["T_imu_cam", "T_cam_imu"])
def test_a_chain_of_cameras_that_are_posed_only_against_the_inertial_sensor(tmp_path, key):
    chain = {}
    for eye in (0, 1):
        to_body = np.vstack([np.c_[TURNS[eye].T, [eye * BASELINE, 0.2, 0.3]], [0, 0, 0, 1]])
        chain[f"cam{eye}"] = {
            key: (to_body if key == "T_imu_cam" else np.linalg.inv(to_body)).tolist(),
            "intrinsics": MATRICES[eye][[0, 1, 0, 1], [0, 1, 2, 2]].tolist(),
            "distortion_model": "radtan",
            "distortion_coeffs": DISTORTIONS["four terms"][eye].tolist(),
            "resolution": list(SIZE),
        }
    (tmp_path / "kalibr_imucam_chain.yaml").write_text(yaml.dump(chain))
    check_rectifies(*read_calibration(tmp_path), "four terms")


def ost(eye, model):
    blocks = {
        "camera matrix": MATRICES[eye],
        "distortion": [DISTORTIONS[model][eye]],
        "rectification": TURNS[eye].T,
        "projection": np.c_[MATRIX, [-eye * FOCAL * BASELINE, 0, 0]],
    }
    text = "# oST version 5.0 parameters\n\n\n[image]\n\nwidth\n320\n\nheight\n240\n\n"
    text += f"[narrow_stereo/{('left', 'right')[eye]}]\n"
    for key, rows in blocks.items():
        text += f"\n{key}\n" + "".join(" ".join(f"{value:f}" for value in row) + "\n" for row in rows)
    return text


@pytest.mark.parametrize("model", ["pinhole", "fisheye"])
def test_ros_ost(tmp_path, model):
    (tmp_path / "ost.txt").write_text(ost(0, model) + ost(1, model))
    (rig,) = read_calibration(tmp_path)
    check_rectifies(rig, model)
    assert rig.size == SIZE


def test_what_is_refused_is_refused_for_its_cause(tmp_path):
    (tmp_path / "ost.txt").write_text(ost(0, "pinhole"))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(matrices()))
    store(tmp_path / "objects.npz", {"all": np.array(matrices())})
    (tmp_path / "broken.npz").write_text("words")
    (tmp_path / "cut.xml").write_text('<?xml version="1.0"?><a type_id="opencv-matrix">' + "1 " * 50_000)
    store(tmp_path / "unposed.npz", matrices(names="M1 M2 D1 D2 E T"))
    store(tmp_path / "half.yml", matrices() | {"M1": MATRICES[0].T})
    store(tmp_path / "odd.npz", dict.fromkeys(["map1x", "map1y", "map2x", "map2y"], np.arange(3)))
    TRUE.save(newer := tmp_path / "newer.yaml")
    newer.write_text(newer.read_text().replace("format_version: 1", "format_version: 2"))
    causes = {
        "ost.txt": "one camera",
        "a.pkl": "is a pickle",
        "objects.npz": "pickled objects are not loaded",
        "broken.npz": "cannot be read",
        "cut.xml": "cannot be read",
        "unposed.npz": "no rotation",
        "half.yml": "transposed, as MATLAB",
        "odd.npz": "not shaped",
        "newer.yaml": "version 2.*Upgrade",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            read_calibration(tmp_path / name)


@needs_shared
def test_real_files():
    def read(name):
        (rig,) = read_calibration(FOOTAGE / "calibration" / name)
        return rig

    for other in (read("kalibr"), *read_calibration(FOOTAGE / "euroc-still")):
        assert abs(np.subtract(read("open-vins").maps(1), other.maps(1))).max() < 0.01
    assert read("zed-mini").lenses[0].fisheye
    assert (read("zed-x").size, read("zed-x").lenses[0].fisheye) == ((1920, 1200), False)
    assert read("opencv-long-names").translation[0] == pytest.approx(-1.9326, abs=1e-4)
    assert read("stereopi").share_kept > 0.6
