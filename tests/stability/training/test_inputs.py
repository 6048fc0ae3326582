from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch

from capture import InputError, PatchSet, Recording
from stability import Preprocessing
from stability.model import gaussian_window
from stability.training import inputs
from stability.training.chunks import Chunks
from stability.training.devices import choose_device, product_dtype
from stability.training.holdout import split_by_time
from stability.training.whitening import equalised, fit_basis, kept_components

SETTINGS = tiny.QUICK.resolved("default")
WINDOW = gaussian_window(8, 2, torch)


def with_frames(frames, lag=1):
    return PatchSet.from_arrays(np.zeros((len(frames), 2, 2, 8, 8), np.uint8), frames, lag=lag)


def test_the_held_out_blocks_and_their_margins():
    training, held_out = split_by_time(with_frames(np.arange(205), lag=2))
    assert np.flatnonzero(held_out).tolist() == [*range(51, 62), *range(143, 153)]
    assert np.flatnonzero(~training).tolist() == [*range(49, 64), *range(141, 155)]


def test_each_recording_is_split_by_its_own_lag():
    patches = with_frames(np.r_[:205, :205])
    patches.records["recording"][205:] = 2
    recordings = tuple(Recording(name=name, lag=lag) for name, lag in (("a", 1), ("unused", 1), ("b", 3)))
    training, held_out = split_by_time(
        replace(patches, origin=replace(patches.origin, recordings=recordings))
    )
    assert (held_out.reshape(2, -1).sum(1).tolist(), (~training).reshape(2, -1).sum(1).tolist()) == (
        [21, 21],
        [25, 33],
    )


@pytest.mark.parametrize(
    ("frames", "lag", "held"),
    [(np.arange(205), 15, 21), (np.arange(205), 16, 0), (np.zeros(205, int), 1, 0), (np.arange(21), 1, 2)],
)
def test_footage_that_is_too_short_is_all_trained_on(frames, lag, held):
    training, held_out = split_by_time(with_frames(frames, lag))
    assert held_out.sum() == held and training.all() == (not held)


@pytest.mark.parametrize("equalise", [False, True])
def test_the_basis_is_plain_principal_components(equalise):
    patches = torch.from_numpy(tiny.pixels()[:, 0, 0])
    basis = fit_basis(patches, WINDOW, 5, 2, equalise, torch.Generator().manual_seed(0)).flatten(1).double()
    window, pixels = WINDOW.flatten().double(), patches.flatten(1).double()
    windowed = (pixels - (pixels * window).sum(1, keepdim=True) / window.sum()) * window
    energy = windowed.square().sum(1, keepdim=True)
    _, strengths, axes = torch.linalg.svd(windowed / (energy + 0.01 * energy.mean()) ** (equalise / 2))
    expected = windowed @ axes[2:7].T / strengths[2:7]
    expected /= expected.square().mean().sqrt()
    torch.testing.assert_close((pixels @ basis.T).abs(), expected.abs(), atol=2e-3, rtol=0)


def test_faint_and_blank_patches_are_not_raised_in_full():
    sizes = equalised(torch.tensor([[20.0], [0]])).flatten()
    assert sizes.tolist() == pytest.approx([20 / np.sqrt(402), 0]) and not equalised(torch.zeros(2, 3)).any()


def test_blank_patches_of_any_brightness_have_no_components():
    blank = torch.arange(200.0)[:, None, None].expand(200, 8, 8)
    with pytest.raises(InputError, match="only 0 independent"):
        fit_basis(blank, WINDOW, 5, 0, True, torch.Generator())


def test_components_that_are_only_rounding_are_left_out():
    strengths = torch.tensor([100, 10, 1, 0.02, 0.005])
    assert [kept_components(strengths, *asked) for asked in ((2, 1), (9, 2))] == [slice(1, 3), slice(2, 4)]
    for too_few in ((strengths, 9, 3), (0 * strengths, 9, 0)):
        with pytest.raises(InputError, match="independent ways"):
            kept_components(*too_few)


def test_mirroring_keeps_the_sign_of_disparity():
    pixels = torch.zeros(2, 8, 8, dtype=torch.uint8)
    pixels[0, 1, 5] = pixels[1, 1, 2] = 1
    pixel_basis = Preprocessing(torch.eye(64).view(64, 8, 8))
    seen = [
        inputs.whiten_in_mirror(pixels, pixel_basis, mirror).argmax(1).numpy() for mirror in inputs.MIRRORS
    ]
    y, x = np.divmod(seen, 8)
    assert (x[:, 0] - x[:, 1]).tolist() == [3] * 4
    assert y[:, 0].tolist() == [1, 1, 6, 6]


def fitted(pixels, **changes):
    training = np.arange(len(pixels)) < 200
    settings = replace(SETTINGS, **changes)
    return inputs.fit_preprocessing(
        [PatchSet.from_arrays(pixels)], training, settings, np.random.default_rng(0)
    )


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("gain", [False, True])
def test_the_whitening_is_fitted_to_the_first_time_of_the_training_samples(mirror, gain):
    eyes = tiny.pixels()[:200, 0].reshape(400, 8, 8)
    if mirror:
        eyes = np.concatenate([eyes[::4], eyes[1::4, :, ::-1], eyes[2::4, ::-1], eyes[3::4, ::-1, ::-1]])
    expected = fit_basis(torch.from_numpy(eyes), WINDOW, 6, 1, gain, torch.Generator().manual_seed(1))
    preprocessing = fitted(tiny.pixels(), mirror=mirror, contrast_gain=gain, window=0.25)
    torch.testing.assert_close(preprocessing.basis.abs(), expected.abs(), atol=2e-3 * expected.max(), rtol=0)
    assert (preprocessing.window_sd_px, preprocessing.contrast_gain) == (2, gain)


@pytest.mark.parametrize("gain", [False, True])
def test_a_chunk_is_the_preprocessing_of_its_samples_in_turn_through_the_mirrors(gain):
    pixels, preprocessing = tiny.pixels(), fitted(tiny.pixels(), contrast_gain=gain)
    sets = [PatchSet.from_arrays(part) for part in np.split(pixels, [100, 110])]
    samples = np.array([250, 3, 105, 99, 110])
    plain = inputs.make_chunk(sets, samples, preprocessing, replace(SETTINGS, mirror=False))
    torch.testing.assert_close(plain, preprocessing(pixels[samples]).permute(2, 1, 0))
    a, b, c, d, e = pixels[samples]
    seen = np.array([a, b[:, ::-1, :, ::-1], c[..., ::-1, :], d[:, ::-1, ::-1, ::-1], e])
    mirrored = inputs.make_chunk(sets, samples, preprocessing, SETTINGS)
    torch.testing.assert_close(mirrored, preprocessing(seen).permute(2, 1, 0), atol=1e-4, rtol=0)
    for chosen in (np.sort(samples), np.array([3, 250])):
        assert np.array_equal(inputs.take(sets, chosen), pixels[chosen])


@pytest.mark.parametrize("shuffle", ["eyes", "time"])
def test_a_control_shifts_one_eye_or_one_time(shuffle):
    preprocessing, samples = fitted(tiny.pixels(), contrast_gain=False), np.arange(16)
    expected, shuffled = (
        inputs.make_chunk([tiny.patches()], samples, preprocessing, replace(SETTINGS, shuffle=each))
        for each in ("none", shuffle)
    )
    part = np.s_[6:] if shuffle == "eyes" else np.s_[:, 1]
    expected[part] = expected[part].roll(9, -1)
    assert torch.equal(shuffled, expected)


def test_samples_are_dealt_once_each_into_near_equal_chunks():
    members = np.arange(12_000) % 2 == 0
    chunks = inputs.deal(members, np.random.default_rng(0))
    assert [len(chunk) for chunk in chunks] == [2000] * 3 and chunks[0].max() > 11_000
    assert np.array_equal(np.sort(np.concatenate(chunks)), np.flatnonzero(members))
    assert [len(inputs.deal(members[:count], np.random.default_rng(0))) for count in (0, 9)] == [0, 1]


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_what_does_not_fit_is_spilled_and_comes_back_the_same(tmp_path, monkeypatch, precision):
    def prepare(spill=None, place=inputs.PROCESSOR):
        settings = replace(SETTINGS, precision=precision)
        return inputs.prepare(
            [tiny.patches()],
            settings,
            np.random.default_rng(0),
            None,
            spill,
            lambda *a: told.append(a),
            place,
        )

    told = []
    monkeypatch.setattr(inputs, "CHUNK_SAMPLES", 133)
    resident = prepare()
    assert told == [("Whitening", done, 300) for done in (133, 266, 296)]
    assert (resident.training.samples, resident.held_out.samples) == (266, 30)
    room_for_one = inputs.PROCESSOR._replace(room_bytes=resident.training[0].nbytes)
    with (tmp_path / "spill").open("w+b", buffering=0) as spill:
        spilled = prepare(spill, room_for_one)
        assert spill.tell() == resident.training[1].nbytes + resident.held_out[0].nbytes
        for ours, theirs in zip(
            [*spilled.held_out, *spilled.training], [*resident.held_out, *resident.training]
        ):
            assert torch.equal(ours, theirs) and ours.dtype == getattr(torch, precision)


def test_chunks_cycle_and_slice():
    chunks = Chunks([lambda n=n: n for n in range(3)])
    assert (list(chunks.cycled(2, 4)), list(chunks[1:])) == ([2, 0, 1, 2], [1, 2])


def test_the_device_and_precision_follow_the_machine(monkeypatch):
    cpu, card = torch.device("cpu"), torch.device("cuda")
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    for able, dtype in (
        ({}, torch.float32),
        ({"amx_bf16": True}, torch.bfloat16),
        ({"avx512_bf16": True}, torch.bfloat16),
    ):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda able=able: able)
        assert (product_dtype("auto", cpu), product_dtype("auto", torch.device("mps"))) == (
            dtype,
            torch.float32,
        )
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation is not False
    )
    assert product_dtype("auto", card) == torch.float32
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    assert product_dtype("auto", card) == torch.bfloat16
    for has_card, device in ((True, card), (False, cpu)):
        monkeypatch.setattr(torch.cuda, "is_available", lambda has_card=has_card: has_card)
        assert (choose_device("auto"), choose_device("cpu")) == (device, cpu)
    with pytest.raises(InputError, match="cuda:99"):
        choose_device("cuda:99")
