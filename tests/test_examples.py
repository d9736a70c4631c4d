"""Each example and ``python -m restride``, run as a user runs them and checked against NumPy."""

from functools import partial
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

import restride as rs
from restride.__main__ import main
from support import run_command

Image = pytest.importorskip("PIL.Image")
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


@pytest.fixture
def run(tmp_path):
    return partial(run_command, cwd=tmp_path)


def sample(name):
    pytest.importorskip("skimage")
    with Image.open(resources.files("skimage") / "data" / name) as image:
        return np.asarray(image)


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image)


def random_photo(rng, path, shape):
    pixels = rng.integers(256, size=shape, dtype=np.uint8)
    Image.fromarray(pixels).save(path)
    return pixels


def occurrences(sheet, picture):
    """How many times an RGB or grey `picture` appears on an RGB `sheet`."""
    picture = np.atleast_3d(picture)
    height, width = picture.shape[:2]
    # Only where its brightest pixel matches is the whole picture worth comparing.
    y, x = np.unravel_index(picture.sum(axis=2).argmax(), (height, width))
    anchors = sheet[y : y + len(sheet) - height + 1, x : x + sheet.shape[1] - width + 1]
    return sum(
        (sheet[top : top + height, left : left + width] == picture).all()
        for top, left in np.argwhere((anchors == picture[y, x]).all(axis=2))
    )


def test_self_check_prints_the_machine_and_three_operators(run):
    output = run("-m", "restride")
    for word in ("thread", "depth_to_space", "cond_take", "unstack", "equals restride.reference"):
        assert word in output
    assert any(isa in output for isa in rs.available_isas())


def test_self_check_fails_on_a_wrong_result(monkeypatch, capsys):
    right = rs.depth_to_space
    monkeypatch.setattr(rs, "depth_to_space", lambda *args, **kwargs: -right(*args, **kwargs))
    assert main() == 1
    assert "differs" in capsys.readouterr().err


def test_photograph_defaults_to_a_real_one(run, tmp_path):
    photo = sample("astronaut.png")
    output = run(EXAMPLES / "photograph.py")
    assert f"{np.count_nonzero(photo.mean(axis=2) > 170)} pixels brighter than 170" in output
    assert pixels_of(tmp_path / "photograph.png").shape[1] > 4 * photo.shape[1]


@pytest.mark.parametrize("shape", [(37, 53), (37, 54, 3), (38, 53, 4)], ids=str)
def test_photograph_shows_every_step(run, tmp_path, rng, shape):
    photo = np.atleast_3d(rng.integers(255, size=shape, dtype=np.uint8))
    photo[..., 3:] = 255  # opaque, so that the sheet shows the colours unblended
    Image.fromarray(photo.reshape(shape)).save(tmp_path / "in.png")
    output = run(EXAMPLES / "photograph.py", "in.png", "--output", "out.png", "--threshold", 99)
    sheet, colours = pixels_of(tmp_path / "out.png"), photo[..., :3]
    grey = len(shape) == 2

    assert f"{photo.shape[2]} plane(s)" in output
    assert occurrences(sheet, colours) == 2 + grey  # the original, the round trip, a sole plane
    assert occurrences(sheet, colours[::2, ::2]) == 1
    assert occurrences(sheet, colours[1::2, ::2][:, :-1]) == 1
    for plane in np.moveaxis(colours, 2, 0):
        assert occurrences(sheet, plane) == (3 if grey else 1)
    background = 255 if photo.shape[2] == 4 else 0  # the sheet shows through what was not taken
    bright = np.where(colours.mean(axis=2, keepdims=True) > 99, colours, background)
    assert occurrences(sheet, bright) == 1


def test_photograph_names_a_file_that_is_no_picture(run, tmp_path):
    (tmp_path / "notes.txt").write_text("not a picture")
    assert "cannot read notes.txt" in run(EXAMPLES / "photograph.py", "notes.txt", status=1)


def test_bgr_to_blob(run, tmp_path, rng):
    photos = [random_photo(rng, tmp_path / name, (224, 224, 3)) for name in ("a.png", "b.png")]
    run(EXAMPLES / "bgr_to_blob.py", "a.png", "b.png")
    mean, std = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    expected = ((np.float32(photos) / 255 - mean) / std).transpose(0, 3, 1, 2)
    np.testing.assert_array_equal(np.load(tmp_path / "blob.npy"), expected, strict=True)


def test_bgr_to_blob_defaults_to_real_photographs(run, tmp_path):
    pytest.importorskip("skimage")
    run(EXAMPLES / "bgr_to_blob.py")
    assert np.load(tmp_path / "blob.npy").shape == (4, 3, 224, 224)


def test_vit_patches(run, tmp_path, rng):
    photo = random_photo(rng, tmp_path / "in.png", (224, 224, 3))
    run(EXAMPLES / "vit_patches.py", "in.png")
    planes = (np.float32(photo).transpose(2, 0, 1) / 255 - 0.5) / 0.5
    corners = range(0, 224, 16)
    expected = np.array(
        [planes[:, y : y + 16, x : x + 16].ravel() for y in corners for x in corners]
    )
    np.testing.assert_array_equal(np.load(tmp_path / "patches.npy"), expected, strict=True)


def test_frame_to_image(run, tmp_path):
    frame = np.float32(sample("coffee.png")) / 255 * 1.5 - 0.25
    run(EXAMPLES / "frame_to_image.py")
    expected = np.rint(frame * 255).clip(0, 255).astype(np.uint8)
    np.testing.assert_array_equal(pixels_of(tmp_path / "frame.png"), expected, strict=True)


def test_dask_cluster(run, tmp_path):
    pytest.importorskip("distributed")
    photo = sample("astronaut.png")
    run(EXAMPLES / "dask_cluster.py")
    with np.load(tmp_path / "cluster.npz") as saved:
        np.testing.assert_array_equal(saved["image"], photo, strict=True)
        np.testing.assert_array_equal(saved["values"], photo[photo > 200], strict=True)
        np.testing.assert_array_equal(saved["indices"], np.flatnonzero(photo > 200), strict=True)
