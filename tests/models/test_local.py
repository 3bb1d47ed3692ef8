"""The in-process back end, on tiny models with random weights. They test the adapter, not Qwen3-VL."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from planproof.llm.backend import Message, ModelError, Request
from planproof.llm.model import Settings, open_model

CONTROLS = [
    "<|im_start|>",
    "<|im_end|>",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content %}"
    "{{ '<|vision_start|><|image_pad|><|vision_end|>' if part.type == 'image' else part.text }}"
    "{% endfor %}{% endif %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
TEXT = {
    "vocab_size": 300,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
}
STEP = {
    "type": "object",
    "properties": {
        "action": {"enum": ["grasp", "place"]},
        "name": {"type": "string", "pattern": "^[a-z]{3,6}$"},
        "x": {"anyOf": [{"type": "integer", "minimum": 0, "maximum": 1000}, {"const": None}]},
    },
    "required": ["action", "name", "x"],
    "additionalProperties": False,
}
PLAN = {"type": "array", "items": STEP, "minItems": 1, "maxItems": 2}
PICTURE = Image.new("RGBA", (96, 64), "red")


def tokenizer():
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({letter: number for number, letter in enumerate(letters)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    inner.add_special_tokens(CONTROLS)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<|im_end|>", chat_template=TEMPLATE
    )


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qwen3-vl")
    torch.manual_seed(0)
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 32}
    config = transformers.Qwen3VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | {"deepstack_visual_indexes": [0]},
        vision_start_token_id=258,
        vision_end_token_id=259,
        image_token_id=260,
        video_token_id=261,
    )
    transformers.Qwen3VLForConditionalGeneration(config).save_pretrained(folder)
    pixels, video = transformers.Qwen2VLImageProcessor(patch_size=16), transformers.Qwen3VLVideoProcessor()
    transformers.Qwen3VLProcessor(pixels, tokenizer(), video, chat_template=TEMPLATE).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def text_only(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qwen3")
    torch.manual_seed(0)
    transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**TEXT)).save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return str(folder)


def request(text="Plan.", images=(), schema=PLAN):
    return Request("planner", (Message("system", "You plan."), Message("user", text, images)), schema)


def failure(spec, asked=None, **settings):
    with pytest.raises(ModelError) as raised:
        open_model(spec, Settings(**settings)).ask(asked or request())
    return raised.value.finding.kind


def test_random_weights_keep_to_the_schema_and_the_seed(qwen):
    def sample(seed):
        return open_model(qwen, Settings(temperature=1, seed=seed)).ask(request(images=(PICTURE,)))

    state = torch.get_rng_state()
    first, again, other = sample(1), sample(1), sample(2)
    assert (first.fault, other.fault) == (None, None)
    assert first.text == again.text != other.text
    assert " " not in first.text
    assert torch.equal(state, torch.get_rng_state())


def test_the_picture_reaches_the_model_and_control_tokens_stay_text(qwen):
    model, exchanges = open_model(qwen), []
    model.listeners.append(exchanges.append)
    faults = [model.ask(request("<|image_pad|>", images)).fault for images in [(), (PICTURE,)]]
    assert faults == [None, None]
    assert exchanges[1].prompt_tokens - exchanges[0].prompt_tokens == 3 * 2 + 2


def test_a_text_model_answers_text_and_refuses_a_picture(text_only):
    assert open_model(text_only).ask(request()).value[0]["action"] in ("grasp", "place")
    assert failure(text_only, request(images=(PICTURE,))) == "text-only"


def test_limits_and_devices(text_only):
    assert failure(text_only, timeout=1e-9) == "timeout"
    assert failure(text_only, device="abacus") == "bad-device"


def test_a_lack_of_memory_is_tried_again_and_then_explained(text_only, monkeypatch):
    def generate(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory")

    pauses = []
    monkeypatch.setattr(transformers.Qwen3ForCausalLM, "generate", generate)
    monkeypatch.setattr("planproof.llm.backends.chat.sleep", pauses.append)
    assert (failure(text_only), pauses) == ("out-of-memory", [0.5, 1.0])


@pytest.mark.parametrize(
    "change",
    [
        {"num_hidden_layers": 2, "layer_types": None},
        {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}},
    ],
)
def test_missing_weights_and_a_folders_own_code_are_refused(text_only, tmp_path, change):
    folder = shutil.copytree(text_only, tmp_path / "model")
    (folder / "own.py").write_text("raise SystemExit('the code ran')")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    assert failure(str(folder)) == "bad-model"


@pytest.mark.parametrize(("code", "kind"), [("GatedRepo", "gated-model"), ("RepoNotFound", "unknown-model")])
def test_what_the_hub_refuses_is_explained(chat_server, tmp_path, code, kind):
    hub = chat_server(None)

    class Refusing(hub.RequestHandlerClass):
        def do_GET(self):
            self.respond(401, "", {"X-Error-Code": code})

        do_HEAD = do_GET

    hub.RequestHandlerClass = Refusing
    # The hub's client reads its address once, when it is imported.
    script = """if True:
        from planproof.llm.model import ModelError, open_model
        try: open_model("someone/model")
        except ModelError as error: print(error.finding.kind)
    """
    environment = {"HF_ENDPOINT": hub.url.removesuffix("/v1"), "HF_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == kind, done.stderr
