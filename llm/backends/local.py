"""Loading a model into this process through transformers, and what to do when that fails."""

import importlib
import re
from pathlib import Path
from typing import Any

from planproof.llm.backend import Backend, ModelError
from planproof.llm.settings import DEFAULT_MODEL, Settings
from planproof.verifier import InputError

INSTALL = "pip install 'planproof[transformers]'"
NEEDED = ("torch", "torchvision", "transformers", "llguidance")


def open_local(spec: str, settings: Settings) -> Backend:
    if settings.name is not None:
        message = f"a model name chooses among a server's models, and '{spec}' is not a server's URL"
        raise ModelError.of("bad-setting", message, fix="leave out --model-name")
    source = _source(spec)
    for module in NEEDED:
        try:
            importlib.import_module(module)
        except (ImportError, OSError) as error:
            message = f"to run '{spec}' in this process, {module} is needed: {_first_line(error)}"
            raise ModelError.of(
                "missing-extra", message, fix=f"{INSTALL}, or give a server's URL"
            ) from None

    from planproof.llm.backends.generation import Generator, quiet

    device = _device(settings.device)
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


def _device(name: str | None) -> Any:
    import torch

    if name is None:
        name = (
            "cuda"
            if torch.cuda.is_available()
            else "mps"
            if torch.backends.mps.is_available()
            else "cpu"
        )
    try:
        torch.zeros(1, device=name).item()
    except Exception as error:
        message = f"torch cannot use the device '{name}': {_first_line(error)}"
        raise ModelError.of(
            "bad-device", message, fix="try --device cpu, cuda, cuda:1 or mps"
        ) from None
    return torch.device(name)


def _load(source: str, device: Any) -> tuple[Any, Any]:
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        reader, loader = (
            transformers.AutoProcessor,
            transformers.AutoModelForImageTextToText,
        )
    else:
        reader, loader = transformers.AutoTokenizer, transformers.AutoModelForCausalLM
    processor = None
    if not config.is_encoder_decoder and (
        loader is transformers.AutoModelForImageTextToText
        or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    ):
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
    return isinstance(error, MemoryError) or bool(
        re.search(r"out of memory|allocate memory", str(error))
    )


def out_of_memory(name: str) -> InputError:
    fix = (
        "free the GPU, choose another with --device, or use a smaller model or a server"
    )
    return ModelError.of(
        "out-of-memory", f"there is not enough memory for '{name}'", fix=fix
    )


def explain_loading(spec: str, error: BaseException) -> InputError:
    """transformers wraps most causes in a plain `OSError`."""
    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    kinds = {kind.__name__ for each in causes for kind in type(each).__mro__}
    if any(map(is_out_of_memory, causes)):
        return out_of_memory(spec)
    if "GatedRepoError" in kinds:
        fix = f"ask for access at https://huggingface.co/{spec}, then run `hf auth login` or export HF_TOKEN"
        return ModelError.of(
            "gated-model", f"the weights of '{spec}' are gated", fix=fix
        )
    if "RepositoryNotFoundError" in kinds:
        fix = "check the spelling; a private model needs `hf auth login`"
        return ModelError.of(
            "unknown-model",
            f"'{spec}' is neither a folder nor on Hugging Face",
            fix=fix,
        )
    if kinds & {
        "LocalEntryNotFoundError",
        "OfflineModeIsEnabled",
        "HfHubHTTPError",
        "TransportError",
    }:
        fix = "check the name, the network and HF_HUB_OFFLINE, or give a folder that holds the model"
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
    fix = (
        INSTALL
        if "ImportError" in kinds
        else "check its files; a new model may need a newer transformers"
    )
    return ModelError.of(
        "bad-model", f"'{spec}' cannot be loaded: {_first_line(error)}", fix=fix
    )


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
