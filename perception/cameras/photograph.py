"""Read a photograph as a phone or a scanner saved it."""

import contextlib
import warnings
from importlib import import_module
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from planproof.verifier import InputError

MOST_PIXELS = 210_000_000
"""The largest phone sensors have 200 million."""
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")


def load_photograph(path: str | PathLike[str]) -> Image.Image:
    """In RGB, upright and at full size.

    Of several pictures in a file, the first. Raises InputError.
    """
    path = Path(path)
    # Pillow's own limit is below what a phone takes, so ours stands in for it.
    limit = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    try:
        _prepare_for_heif(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(path) as image:
                image.load()
                return _rgb(_upright(image))
    except FileNotFoundError:
        raise _bad(path, "there is no such picture", "check the path") from None
    except IsADirectoryError:
        raise _bad(
            path, "this is a folder, not a picture", "name a JPEG or PNG file"
        ) from None
    except PermissionError:
        raise _bad(
            path, "the picture may not be read", "check the file's permissions"
        ) from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        message = f"the picture has more than {MOST_PIXELS // 10**6} million pixels"
        raise _bad(path, message, "scale it down") from None
    except UnidentifiedImageError:
        message = "the file is empty"
        if path.stat().st_size:
            message = "the file is not a picture in a known format"
        raise _bad(path, message, "save it as JPEG or PNG") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise _bad(
            path, f"the picture is cut short or damaged: {error}", "copy it again"
        ) from None
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def shrunk(image: Image.Image, longest: int = 1280) -> Image.Image:
    """With no side longer than that.

    A picture that is small enough comes back as it is.
    """
    scale = longest / max(image.size)
    if scale >= 1:
        return image
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)


def _prepare_for_heif(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(12)
    if start[4:8] == b"ftyp" and start[8:] in _HEIF_BRANDS:
        try:
            import_module("pillow_heif").register_heif_opener()
        except ImportError:
            fix = "pip install pillow-heif, or export the picture as JPEG"
            raise _bad(path, "reading a HEIC picture needs pillow-heif", fix) from None


def _upright(image: Image.Image) -> Image.Image:
    # Broken EXIF data is no reason to refuse good pixels.
    with contextlib.suppress(OSError, SyntaxError, ValueError, TypeError):
        return ImageOps.exif_transpose(image)
    return image


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255, which turns the picture white.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        peak = float(values.max())
        if peak > 255:
            white = 65535
        elif image.mode == "F" and peak <= 1:
            white = 1
        else:
            white = 255
        image = Image.fromarray(
            np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8)
        )
    # A new image carries no metadata, so where the photograph was taken never reaches a
    # model's server.
    plain = Image.new("RGB", image.size, "white")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        plain.paste(image, mask=image)
    else:
        plain.paste(image if image.mode == "RGB" else image.convert("RGB"))
    return plain


def _bad(path: Path, message: str, fix: str) -> InputError:
    return InputError.of("bad-image", message, file=path, fix=fix)
