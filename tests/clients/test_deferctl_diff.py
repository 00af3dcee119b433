"""deferctl diff: what another rasteriser does passes, and a small real change fails."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from command import deferctl, pixels_of, png_of, write

Y, X = np.mgrid[:120, :160]


def scene(shift=0):
    """A shaded disc on a plain wall, above a floor with a fine texture."""
    pixels = np.full((120, 160, 3), (40, 50, 70), float)
    pixels[80:] = np.random.default_rng(1).uniform(90, 170, (40, 160, 1))
    disc = np.hypot(X - 60 - shift, Y - 40) < 28
    pixels[disc] = ((1 - (X - shift + Y) / 400)[..., None] * (255, 200, 120))[disc]
    return pixels


def softened(pixels):
    padded = np.pad(pixels, [(1, 1), (1, 1), (0, 0)], "edge")
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return 0.6 * pixels + 0.1 * around


def as_bytes(pixels):
    return pixels.round().clip(0, 255).astype(np.uint8)


@pytest.fixture
def diff(tmp_path):
    def run(a, b, *flags, status):
        files = [write(tmp_path / name, png_of(p)) for name, p in [("a.png", a), ("b.png", b)]]
        return deferctl("diff", *files, *flags, status=status)

    return run


@given(seed=st.integers(0, 1 << 30))
def test_another_rasteriser_passes(diff, seed):
    random = np.random.default_rng(seed)
    other = np.where((random.random((120, 160, 1)) < 0.2) & (Y < 80)[..., None], scene(1), scene())
    other[81:] = softened(other)[81:]
    other = as_bytes(other) + random.integers(-2, 3, other.shape)
    diff(as_bytes(scene()), as_bytes(other), status=0)


@given(x=st.integers(0, 155), y=st.integers(0, 115), swap=st.booleans())
def test_a_small_spot_fails_anywhere(diff, x, y, swap):
    changed = scene()
    changed[(X >= x) & (X < x + 5) & (Y >= y) & (Y < y + 5)] = (20, 160, 230)
    diff(*[as_bytes(scene()), as_bytes(changed)][:: -1 if swap else 1], status=1)


def flipped_floor():
    return np.where((Y >= 80)[..., None], 260 - scene(), scene())


@pytest.mark.parametrize(
    "changed",
    [
        scene(1),
        scene() * 1.03,
        np.where((Y >= 80)[..., None], scene() * 1.03, scene()),
        scene() + (0, 4, 0),
        flipped_floor(),
        scene() + 30 * (X == 130)[..., None],
    ],
    ids=["moved", "brighter", "brighter texture", "tinted", "other texture", "thin line"],
)
def test_a_slight_change_fails(diff, changed):
    diff(as_bytes(scene()), as_bytes(changed), status=1)


def test_the_difference_is_drawn_and_the_tolerance_counts_it(diff, tmp_path):
    before, after = as_bytes(scene()), as_bytes(scene())
    after[10:22, 120:136] = 255
    assert "192 pixels" in diff(before, after, "-o", tmp_path / "d.png", status=1).out
    red = (pixels_of(tmp_path / "d.png") == (255, 0, 0)).all(axis=2)
    assert (red == (before != after).any(axis=2)).all()
    diff(before, after, "--tolerance", 0.0101, status=0)
    diff(before, after, "--tolerance", 0.0099, status=1)


def test_only_what_can_be_seen_counts(diff):
    grey = as_bytes(scene()[..., 0])
    diff(grey, np.dstack([grey, grey, grey, np.full_like(grey, 255)]), status=0)
    diff(np.dstack([grey, 0 * grey]), np.dstack([255 - grey, 0 * grey]), status=0)
    diff(np.dstack([0 * grey, grey]), 0 * grey, status=1)
    assert "160x120 and 160x119" in diff(grey, grey[1:], status=1).out


def test_sixteen_bit_grey_is_compared_as_numbers(diff):
    millimetres, ids = (2000 + X).astype(np.uint16), (X // 80).astype(np.uint16)
    diff(millimetres, millimetres + 1, status=0)
    diff(millimetres, millimetres + 30, status=1)
    diff(ids, 2 * ids, status=1)


@given(cut=st.floats(0, 0.99))
def test_a_broken_file_is_an_error_that_names_it(tmp_path, cut):
    whole = png_of(as_bytes(scene()))
    broken = write(tmp_path / "broken.png", whole[: int(cut * len(whole))])
    assert "broken.png" in deferctl("diff", write(tmp_path / "a.png", whole), broken, status=2).err


@pytest.mark.parametrize("output, cause", [("b.png", "two pictures"), ("diff.jpg", ".png")])
def test_the_difference_replaces_no_input_and_is_a_png(tmp_path, output, cause):
    pictures = {"a.png": png_of(as_bytes(scene())), "b.png": png_of(as_bytes(scene(9)))}
    for name, content in pictures.items():
        write(tmp_path / name, content)
    assert cause in deferctl("diff", *pictures, "-o", output, cwd=tmp_path, status=2).err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == pictures
