"""Serves SmolVLM or SmolLM2 with llama.cpp on loopback, converting its publisher's weights once.

    python benchmarks/serve_gguf.py HuggingFaceTB/SmolVLM-500M-Instruct --port 8080

Options that this script does not know go to `llama-server`.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
TEXT_NAMES = {
    **{f"{stem}.embed_tokens": "token_embd" for stem in ("model.text_model", "model")},
    **{f"{stem}.norm": "output_norm" for stem in ("model.text_model", "model")},
    **{f"{stem}.layers": "blk" for stem in ("model.text_model", "model")},
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ("gate", "up", "down")},
}
VISION_NAMES = {
    "model.connector.modality_projection.proj": "mm.model.fc",
    "model.vision_model.embeddings.patch_embedding": "v.patch_embd",
    "model.vision_model.embeddings.position_embedding": "v.position_embd",
    "model.vision_model.post_layernorm": "v.post_ln",
    "model.vision_model.encoder.layers": "v.blk",
    "layer_norm": "ln",
    "self_attn.out_proj": "attn_out",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    "mlp.fc1": "ffn_up",
    "mlp.fc2": "ffn_down",
}


def read(source: Path, name: str) -> Any:
    return json.loads((source / f"{name}.json").read_text(encoding="utf-8"))


def tensors(source: Path, names: dict[str, str]) -> Iterator[tuple[str, Any]]:
    from safetensors import safe_open

    with safe_open(source / "model.safetensors", "pt") as file:
        for name in filter(lambda name: name.startswith(tuple(names)), file.keys()):
            values = file.get_tensor(name).float().numpy()
            for theirs, ours in names.items():
                name = name.replace(theirs, ours)
            yield name, values


def add(writer: Any, name: str, values: Any) -> None:
    import gguf

    if values.ndim == 2 and "position" not in name:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, values)


def write_text_model(source: Path, writer: Any) -> None:
    import gguf

    config, tokenizer = read(source, "config"), read(source, "tokenizer")
    sees, config = "text_config" in config, config.get("text_config", config)
    width = config["hidden_size"] // config["num_attention_heads"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(width)

    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | special
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    # llama.cpp's JSON grammar allows twenty blanks at each gap, and this model takes them all. An unused
    # token is still read, but never written under a grammar. Line feeds stay: they frame a picture.
    blanks = {token for token in tokens if not token.strip("ĠĊĉč")} - {"Ġ", "Ċ", "ĊĊ"}
    kinds = dict.fromkeys(blanks if sees else (), gguf.TokenType.UNUSED)
    kinds |= dict.fromkeys(special, gguf.TokenType.CONTROL)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    # Older tokenizers have each pair joined already.
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(numbers["<|im_start|>"])
    writer.add_eos_token_id(numbers["<end_of_utterance>" if sees else "<|im_end|>"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read(source, "chat_template" if sees else "tokenizer_config")["chat_template"])

    for name, values in tensors(source, TEXT_NAMES):
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            # transformers rotates a head's two halves against each other, and llama.cpp its neighbours.
            values = values.reshape(-1, 2, width // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        add(writer, name, values)


def write_projector(source: Path, writer: Any) -> None:
    from transformers import AutoConfig

    config, pixels = AutoConfig.from_pretrained(source), read(source, "preprocessor_config")
    vision = config.vision_config
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_image_size(vision.image_size)
    # No tiles, only the whole picture: transformers' do_image_splitting=False.
    writer.add_vision_preproc_image_size(0)
    writer.add_vision_patch_size(vision.patch_size)
    writer.add_vision_embedding_length(vision.hidden_size)
    writer.add_vision_feed_forward_length(vision.intermediate_size)
    writer.add_vision_block_count(vision.num_hidden_layers)
    writer.add_vision_head_count(vision.num_attention_heads)
    writer.add_vision_attention_layernorm_eps(vision.layer_norm_eps)
    writer.add_vision_use_gelu(True)
    writer.add_vision_projection_dim(config.text_config.hidden_size)
    writer.add_vision_projector_scale_factor(config.scale_factor)
    writer.add_vision_image_mean(pixels["image_mean"])
    writer.add_vision_image_std(pixels["image_std"])
    for name, values in tensors(source, VISION_NAMES):
        add(writer, name, values)


def converted(model: str, cache: Path) -> list[Path]:
    """The language model and, if it has one, its vision projector, both in Q8_0."""
    stem = model.rpartition("/")[2]
    files = [cache / f"{stem}-Q8_0.gguf", *([cache / f"{stem}-mmproj-Q8_0.gguf"] if "VLM" in stem else ())]
    if all(file.exists() for file in files):
        return files

    import gguf
    from huggingface_hub import snapshot_download

    source = Path(snapshot_download(model, allow_patterns=["*.json", "model.safetensors"]))
    cache.mkdir(parents=True, exist_ok=True)
    for file, architecture, write in zip(
        files, ("llama", "clip"), (write_text_model, write_projector), strict=False
    ):
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            writer = gguf.GGUFWriter(Path(scratch, file.name), architecture)
            write(source, writer)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()
            Path(scratch, file.name).replace(file)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    names = ("SmolVLM-256M", "SmolVLM-500M", "SmolLM2-360M", "SmolLM2-1.7B")
    parser.add_argument("model", choices=[f"HuggingFaceTB/{name}-Instruct" for name in names])
    parser.add_argument("--port", default="8080")
    parser.add_argument("--cache", type=Path, default=ROOT / ".cache" / "gguf")
    args, others = parser.parse_known_args()
    server = shutil.which("llama-server") or shutil.which("llama-server", path=ROOT / ".cache/llama/bin")
    if server is None:
        parser.error("llama-server is not on the PATH; `make llama` installs it")
    model, *projector = converted(args.model, args.cache)
    options = ["--model", model, "--alias", f"{args.model}-Q8_0", "--ctx-size", "8192"]
    options += ["--mmproj", *projector] if projector else []
    os.execv(
        server, [server, *options, "--parallel", "1", "--host", "127.0.0.1", "--port", args.port, *others]
    )


if __name__ == "__main__":
    main()
