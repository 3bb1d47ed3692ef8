"""Load an image model through transformers, or say what stands in the way."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from PIL.Image import Image

from planproof.perception.weights import (
    INSTALL,
    Unavailable,
    choose_device,
    first_line,
    how_to_get_access,
    import_extra,
    is_gated,
    quiet_transformers,
)
from planproof.verifier import InputError


def load(
    family: str, weights: str, model_types: Collection[str], device: str | None
) -> tuple[Any, Any]:
    """The model and the processor of `Sam2`, `Sam3` or `Siglip`, for inference."""
    model_class, processor_class = _classes_of(family)
    try:
        chosen = choose_device(device, try_mps=False)
    except Unavailable as reason:
        raise InputError.of("bad-option", str(reason), fix="use cpu") from None
    if weights.startswith(("/", ".", "~")):
        weights = _checked_folder(weights)
    try:
        # The published checkpoints are video models, and loading their image half
        # draws long warnings.
        with quiet_transformers():
            model = _whole_model(model_class, weights, model_types)
            model = model.to(chosen).eval().requires_grad_(False)
            return model, processor_class.from_pretrained(weights)
    except Exception as error:
        # The hub, its HTTP client and each file format have errors of their own.
        raise _refusal(family.lower(), weights, error) from None


def _classes_of(family: str) -> tuple[Any, Any]:
    try:
        import_extra()
        import transformers

        model_class = getattr(transformers, f"{family}Model")
        processor_class = getattr(transformers, f"{family}Processor")
    except (Unavailable, ImportError, AttributeError) as error:
        needs = "torch, torchvision and a recent transformers"
        message = (
            f"seeing real things takes {family.lower()}, which needs {needs}: {error}"
        )
        fix = f"{INSTALL}, or find only the pack's shapes with --detector built-in"
        raise InputError.of("missing-extra", message, fix=fix) from None
    return model_class, processor_class


def _checked_folder(weights: str) -> str:
    folder = str(Path(weights).expanduser())
    if not Path(folder, "config.json").is_file():
        message = f"there is no config.json in {folder!r}"
        fix = "name a folder that save_pretrained wrote"
        raise InputError.of("bad-detector", message, fix=fix)
    return folder


def _whole_model(model_class: Any, weights: str, model_types: Collection[str]) -> Any:
    """transformers would fill what the weights lack with random numbers."""
    import torch
    import transformers

    config, _ = transformers.PreTrainedConfig.get_config_dict(weights)
    kind = config.get("model_type")
    if not kind:
        raise ValueError("it has no config.json")
    if kind not in model_types:
        raise ValueError(f"it is a model of the type {kind!r}")
    model, report = model_class.from_pretrained(
        weights, dtype=torch.float32, output_loading_info=True
    )
    if missing := report["missing_keys"]:
        raise ValueError(f"{len(missing)} of the model's tensors are missing from it")
    return model


class LastImage:
    """Encoding a picture is nearly all of the work, so the latest one's features are
    kept.
    """

    def __init__(self, encode: Callable[[Image], Any]) -> None:
        self._encode = encode
        self._key: object = None
        self._features: Any = None

    def features(self, image: Image) -> Any:
        key = (image.size, image.mode, image.tobytes())
        if key != self._key:
            self._features = self._encode(image.convert("RGB"))
            self._key = key
        return self._features


def _refusal(kind: str, weights: str, error: BaseException) -> InputError:
    access = how_to_get_access(weights)
    if kind == "sam3":
        access += ", or use --detector sam2, whose weights are open"
    if is_gated(error):
        message = f"the weights {weights!r} are gated"
        return InputError.of("gated-weights", message, fix=access)
    if weights == "facebook/sam3":
        fix = f"these weights are gated: {access}"
    elif kind == "siglip":
        fix = (
            "connect to the network once, "
            f"or copy a Hugging Face cache that has {weights}"
        )
    else:
        fix = f"check the name and the network, or name a folder as {kind}:FOLDER"
    message = f"{kind} cannot load {weights!r}: {first_line(error)}"
    return InputError.of("bad-detector", message, fix=fix)
