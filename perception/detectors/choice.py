"""Open the detector that `--detector` names."""

from planproof.perception.detectors.detector import Detector
from planproof.perception.detectors.sam2 import Sam2
from planproof.perception.detectors.sam3 import Sam3
from planproof.verifier import InputError
from planproof.verifier.finding import suggest

BUILT_IN = "built-in"
DEFAULT_WEIGHTS = {"sam3": "facebook/sam3", "sam2": "facebook/sam2.1-hiera-tiny"}


def open_detector(
    spec: str | Detector | None, device: str | None = None, primitive: bool = True
) -> Detector | None:
    """None for the built-in perception.

    The weights are loaded now, so that nothing fails after a motion.

    With no `spec`, the pack's shapes are fitted where the things are `primitive`, and
    elsewhere SAM looks.
    """
    if spec is None and not primitive:
        spec = "sam3" if _has_sam3(device) else "sam2"
    if not isinstance(spec, str):
        return spec
    if spec == BUILT_IN:
        return None
    kind, colon, weights = spec.partition(":")
    if kind not in DEFAULT_WEIGHTS or (colon and not weights):
        fix = "choose built-in, sam3, sam2, sam3:NAME_OR_FOLDER or sam2:NAME_OR_FOLDER"
        if near := suggest(kind, [BUILT_IN, *DEFAULT_WEIGHTS]):
            fix = f"did you mean {near!r}?"
        raise InputError.of("bad-option", f"there is no detector {spec!r}", fix=fix)
    weights = weights or DEFAULT_WEIGHTS[kind]
    if kind == "sam3":
        return Sam3(weights, device)
    return Sam2(weights, device)


def _has_sam3(device: str | None) -> bool:
    """Its weights are gated, so they are never fetched unasked.

    It takes minutes a frame without a GPU.
    """
    try:
        import torch
        from huggingface_hub import try_to_load_from_cache
    except ImportError:
        return False
    cached = try_to_load_from_cache(DEFAULT_WEIGHTS["sam3"], "model.safetensors")
    return isinstance(cached, str) and device != "cpu" and torch.cuda.is_available()
