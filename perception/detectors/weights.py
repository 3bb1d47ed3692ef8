"""Load an image model through transformers, or say what stands in the way."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from PIL.Image import Image

from planproof.verifier import InputError


def load(
    family: str, weights: str, model_types: Collection[str], device: str | None
) -> tuple[Any, Any]:
    """The model and the processor of a family, `Sam2`, `Sam3` or `Siglip`, ready for inference."""
    try:
        torch, _, transformers = map(
            import_module, ("torch", "torchvision", "transformers")
        )
        models, processors = (
            getattr(transformers, family + part) for part in ("Model", "Processor")
        )
    except (ImportError, AttributeError) as error:
        needs = "torch, torchvision and a recent transformers"
        message = (
            f"seeing real things takes {family.lower()}, which needs {needs}: {error}"
        )
        fix = "pip install 'planproof[transformers]', or find only the pack's shapes with --detector built-in"
        raise InputError.of("missing-extra", message, fix=fix) from None
    try:
        torch.empty(
            0,
            device=(
                device := device or ("cuda" if torch.cuda.is_available() else "cpu")
            ),
        )
    except (RuntimeError, AssertionError, ImportError) as error:
        message = f"the device {device!r} cannot be used: {_first_line(error)}"
        raise InputError.of("bad-option", message, fix="use cpu") from None
    if weights.startswith(("/", ".", "~")):
        weights = str(Path(weights).expanduser())
        if not Path(weights, "config.json").is_file():
            fix = "name a folder that save_pretrained wrote"
            raise InputError.of(
                "bad-detector", f"there is no config.json in {weights!r}", fix=fix
            )
    try:
        with _quiet(transformers.logging):
            kind = transformers.PreTrainedConfig.get_config_dict(weights)[0].get(
                "model_type"
            )
            if kind not in model_types:
                raise ValueError(
                    f"it is a model of the type {kind!r}"
                    if kind
                    else "it has no config.json"
                )
            model, report = models.from_pretrained(
                weights, dtype=torch.float32, output_loading_info=True
            )
            if report["missing_keys"]:
                raise ValueError(
                    f"{len(report['missing_keys'])} of the model's tensors are missing from it"
                )
            return model.to(device).eval().requires_grad_(
                False
            ), processors.from_pretrained(weights)
    except Exception as error:  # The hub, its HTTP client and each file format have errors of their own.
        raise _refusal(family.lower(), weights, error) from None


class LastImage:
    """Encoding a picture is nearly all of the work, so the latest one's features are kept."""

    def __init__(self, encode: Callable[[Image], Any]) -> None:
        self._encode = encode
        self._key: object = None
        self._features: Any = None

    def features(self, image: Image) -> Any:
        key = (image.size, image.mode, image.tobytes())
        if key != self._key:
            self._features, self._key = self._encode(image.convert("RGB")), key
        return self._features


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """The published checkpoints are video models, and loading their image half draws long warnings."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    # A download keeps its progress bar, which is the hub's. Reading the file takes a moment, and needs none.
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **{**options, "disable": True})
    )
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _refusal(kind: str, weights: str, error: BaseException) -> InputError:
    causes = [error]
    while (
        cause := causes[-1].__cause__ or causes[-1].__context__
    ) and cause not in causes:
        causes.append(cause)
    gated = any(type(cause).__name__ == "GatedRepoError" for cause in causes)
    access = (
        f"request access at https://huggingface.co/{weights} and run `hf auth login`"
    )
    other = ", or use --detector sam2, whose weights are open" if kind == "sam3" else ""
    if gated:
        return InputError.of(
            "gated-weights", f"the weights {weights!r} are gated", fix=access + other
        )
    fix = f"check the name and the network, or name a folder as {kind}:FOLDER"
    if kind == "siglip":
        fix = f"connect to the network once, or copy a Hugging Face cache that has {weights}"
    if weights == "facebook/sam3":
        fix = f"these weights are gated: {access}{other}"
    return InputError.of(
        "bad-detector", f"{kind} cannot load {weights!r}: {_first_line(error)}", fix=fix
    )


def _first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
