"""Photographs as phones save them."""

import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from planproof.perception.cameras.photograph import load_photograph, shrunk
from planproof.perception.picture import mark
from planproof.verifier import InputError

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def flag():
    """Red in the top left corner, and otherwise blue."""
    image = Image.new("RGB", (64, 32), BLUE)
    image.paste(RED, (0, 0, 16, 16))
    return image


@pytest.mark.parametrize(
    ("orientation", "size", "corner"),
    [(1, (64, 32), (4, 4)), (3, (64, 32), (60, 28)), (6, (32, 64), (28, 4)), (8, (32, 64), (4, 60))],
)
def test_it_is_turned_upright_and_loses_its_metadata(tmp_path, orientation, size, corner):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = orientation, "a phone"
    flag().save(tmp_path / "a.jpg", exif=exif)
    image = load_photograph(tmp_path / "a.jpg")
    assert (image.size, image.info, dict(image.getexif())) == (size, {}, {})
    assert image.getpixel(corner) == pytest.approx(RED, abs=12)


@pytest.mark.parametrize(
    ("mode", "name"), [("P", "a.gif"), ("CMYK", "a.jpg"), ("RGBA", "a.webp"), ("RGB", "a")]
)
def test_colour_modes(tmp_path, mode, name):
    flag().convert(mode).save(tmp_path / name, None if "." in name else "PNG")
    image = load_photograph(tmp_path / name)
    assert image.mode == "RGB"
    assert image.getpixel((4, 4)) == pytest.approx(RED, abs=12)


@pytest.mark.parametrize(("value", "kind"), [(128, np.uint8), (128 * 257, np.uint16)])
def test_grey_keeps_its_brightness(tmp_path, value, kind):
    Image.fromarray(np.full((8, 8), value, kind)).save(tmp_path / "a.png")
    assert load_photograph(tmp_path / "a.png").getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})])
def test_what_is_transparent_becomes_white(tmp_path, mode, options):
    Image.new(mode, (8, 8)).save(tmp_path / "a.png", **options)
    assert load_photograph(tmp_path / "a.png").getpixel((0, 0)) == WHITE


def test_of_a_phones_several_pictures_the_first_is_taken(tmp_path):
    flag().save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert load_photograph(tmp_path / "a.jpg").size == (64, 32)


def png_claiming(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">II5B", side, side, 8, 2, 0, 0, 0))
        + chunk(b"IDAT")
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such picture"),
        (b"", "is empty"),
        (b"a shopping list", "not a picture in a known format"),
        (png_claiming(100), "cut short"),
        (png_claiming(15_000), "million pixels"),
        (png_claiming(100_000), "million pixels"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "pip install pillow-heif"),
    ],
    ids=["missing", "empty", "text", "truncated", "large", "absurd", "heic"],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, monkeypatch, content, cause):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_photograph(tmp_path / "a.png")


def test_shrinking_keeps_the_shape_and_never_enlarges():
    sizes = [(4032, 3024), (640, 480), (2, 9000)]
    assert [shrunk(Image.new("L", size)).size for size in sizes] == [(1280, 960), (640, 480), (1, 1280)]


def test_marking_draws_on_a_copy_whatever_the_boxes():
    image = Image.new("RGB", (200, 100), BLUE)
    marked = mark(
        image, {"cup_1": (50, 40, 90, 80), "two\nlines": (190, 90, 150, 50), "far": (500, 5, 600, 9)}
    )
    assert (marked.size, marked.getpixel((48, 60)), marked.getpixel((70, 60))) == (image.size, WHITE, BLUE)
    assert image.getcolors() == [(200 * 100, BLUE)]
