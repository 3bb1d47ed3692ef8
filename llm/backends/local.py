"""Load a model into this process through transformers, or say why that fails."""

import re
from pathlib import Path
from typing import Any

from planproof.llm.backend import Backend, ModelError
from planproof.llm.settings import DEFAULT_MODEL, Settings
from planproof.perception import weights
from planproof.verifier import InputError

_NETWORK_ERRORS = (
    "LocalEntryNotFoundError",
    "OfflineModeIsEnabled",
    "HfHubHTTPError",
    "TransportError",
)


def open_local(spec: str, settings: Settings) -> Backend:
    if settings.name is not None:
        message = (
            "a model name chooses among a server's models, "
            f"and '{spec}' is not a server's URL"
        )
        raise ModelError.of("bad-setting", message, fix="leave out --model-name")
    source = _source(spec)
    try:
        weights.import_extra("llguidance")
    except weights.Unavailable as reason:
        message = f"to run '{spec}' in this process, {reason}"
        fix = f"{weights.INSTALL}, or give a server's URL"
        raise ModelError.of("missing-extra", message, fix=fix) from None

    from planproof.llm.backends.generation import Generator, quiet

    try:
        device = weights.choose_device(settings.device, try_mps=True)
    except weights.Unavailable as reason:
        fix = "try --device cpu, cuda, cuda:1 or mps"
        raise ModelError.of("bad-device", str(reason), fix=fix) from None
    try:
        with quiet():
            model, processor = _load(source, device)
    except InputError:
        raise
    except Exception as error:
        raise explain_loading(spec, error) from None
    return Generator(spec, model, processor, settings)


def _source(spec: str) -> str:
    """Checked here, because importing torch takes seconds."""
    path = Path(spec).expanduser()
    if spec.lower().endswith(".gguf"):
        fix = f"serve it with `llama-server --model {spec}`, and give that server's URL"
        raise ModelError.of(
            "unknown-model", "a GGUF file is for llama.cpp", spec, fix=fix
        )
    try:
        if spec and (path / "config.json").is_file():
            return str(path)
        exists = bool(spec) and path.exists()
    except OSError:
        exists = False
    if exists:
        fix = "give the folder that holds config.json and the weights"
        raise ModelError.of(
            "unknown-model", "this is not a model's folder", spec, fix=fix
        )
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", spec):
        # It may be a mistyped URL, with a secret in it.
        shown = "the model" if re.search("[@?]", spec) else f"'{spec}'"
        message = f"{shown} is not a folder, a Hugging Face name or a URL"
        raise ModelError.of(
            "unknown-model",
            message,
            fix=f"try {DEFAULT_MODEL} or http://127.0.0.1:8000/v1",
        )
    return spec


def _load(source: str, device: Any) -> tuple[Any, Any]:
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    processor = None
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        reader = transformers.AutoProcessor
        loader = transformers.AutoModelForImageTextToText
        writes_text = True
    else:
        reader = transformers.AutoTokenizer
        loader = transformers.AutoModelForCausalLM
        writes_text = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if writes_text and not config.is_encoder_decoder:
        processor = reader.from_pretrained(source, trust_remote_code=False)
    if not getattr(processor, "chat_template", None):
        message = f"'{source}' is not a chat model"
        raise ModelError.of(
            "unknown-model",
            message,
            fix=f"use an Instruct model, such as {DEFAULT_MODEL}",
        )
    pixels: Any = getattr(processor, "image_processor", None)
    if hasattr(pixels, "do_image_splitting"):
        # Tiling makes 17 pictures of one, for SmolVLM and its kin.
        pixels.do_image_splitting = False
    # Most CPUs emulate half precision, which is at least four times slower.
    dtype = torch.float32 if device.type == "cpu" else "auto"
    model, report = loader.from_pretrained(
        source, dtype=dtype, trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(report["missing_keys"]):
        message = f"'{source}' lacks weights that its model needs, such as {missing[0]}"
        raise ModelError.of("bad-model", message, fix="download or save it again")
    return model.to(device).eval(), processor


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError):
        return True
    return bool(re.search(r"out of memory|allocate memory", str(error)))


def out_of_memory(name: str) -> InputError:
    fix = (
        "free the GPU, choose another with --device, or use a smaller model or a server"
    )
    return ModelError.of(
        "out-of-memory", f"there is not enough memory for '{name}'", fix=fix
    )


def explain_loading(spec: str, error: BaseException) -> InputError:
    if any(map(is_out_of_memory, weights.causes_of(error))):
        return out_of_memory(spec)
    if weights.is_gated(error):
        message = f"the weights of '{spec}' are gated"
        fix = weights.how_to_get_access(spec)
        return ModelError.of("gated-model", message, fix=fix)
    if weights.is_caused_by(error, "RepositoryNotFoundError"):
        fix = "check the spelling; a private model needs `hf auth login`"
        return ModelError.of(
            "unknown-model",
            f"'{spec}' is neither a folder nor on Hugging Face",
            fix=fix,
        )
    if weights.is_caused_by(error, *_NETWORK_ERRORS):
        fix = (
            "check the name, the network and HF_HUB_OFFLINE, "
            "or give a folder that holds the model"
        )
        return ModelError.of(
            "unreachable", f"'{spec}' is not cached and cannot be downloaded", fix=fix
        )
    if "trust_remote_code" in str(error):
        message = (
            f"'{spec}' needs code from its repository, which planproof does not run"
        )
        return ModelError.of(
            "bad-model", message, fix="serve it yourself, and give the server's URL"
        )
    if weights.is_caused_by(error, "ImportError"):
        fix = weights.INSTALL
    else:
        fix = "check its files; a new model may need a newer transformers"
    message = f"'{spec}' cannot be loaded: {weights.first_line(error)}"
    return ModelError.of("bad-model", message, fix=fix)
