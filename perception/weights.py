"""What loading any transformers model takes: the extra, a device, and the download.

The detectors and the local language model share this. Importing it loads no torch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

INSTALL = "run `pip install '.[transformers]'` in planproof's source folder"


class Unavailable(Exception):
    """A library or a device cannot be used. The caller says what to do instead."""


def import_extra(*more: str) -> None:
    """Raises `Unavailable`, naming the first module that is missing or broken."""
    for module in ("torch", "torchvision", "transformers", *more):
        try:
            import_module(module)
        except (ImportError, OSError) as error:
            raise Unavailable(f"{module} is needed: {first_line(error)}") from None


def choose_device(name: str | None, *, try_mps: bool) -> Any:
    """The named device, or else a GPU if there is one. Raises `Unavailable`."""
    import torch

    if not name:
        if torch.cuda.is_available():
            name = "cuda"
        elif try_mps and torch.backends.mps.is_available():
            name = "mps"
        else:
            name = "cpu"
    try:
        torch.zeros(1, device=name).item()
    except Exception as error:
        message = f"the device {name!r} cannot be used: {first_line(error)}"
        raise Unavailable(message) from None
    return torch.device(name)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Without its warnings and progress bars.

    A download keeps its bar, which is the hub's, since the weights can take an hour.
    """
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


def causes_of(error: BaseException) -> list[BaseException]:
    """The error and all that led to it. transformers wraps most in an `OSError`."""
    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    return causes


def is_caused_by(error: BaseException, *class_names: str) -> bool:
    """By name, since the classes belong to libraries that may not be installed."""
    for cause in causes_of(error):
        if any(kind.__name__ in class_names for kind in type(cause).__mro__):
            return True
    return False


def is_gated(error: BaseException) -> bool:
    return is_caused_by(error, "GatedRepoError")


def how_to_get_access(weights: str) -> str:
    return (
        f"request access at https://huggingface.co/{weights}, "
        "then run `hf auth login` or export HF_TOKEN"
    )


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
