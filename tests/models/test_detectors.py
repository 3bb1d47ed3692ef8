"""SAM 2.1 tiny with its real weights, and SAM 3's adapter around a tiny model with random ones."""

import json
import runpy
import shutil
import string
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from planproof import observe
from planproof.perception.detectors import open_detector
from planproof.perception.detectors.masks import box_iou, box_of, mask_iou
from planproof.perception.frame import save_frame
from planproof.verifier import InputError

STAND_IN = runpy.run_path(str(Path(__file__).parents[1] / "perception" / "stand_in.py"))


@pytest.fixture(scope="module")
def sam2():
    return open_detector("sam2", "cpu")


@pytest.fixture(scope="module")
def tiny_sam3(tmp_path_factory):
    """A folder as save_pretrained writes it. The real processor, with a vocabulary of single letters."""
    import torch
    import transformers as hf

    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    vocabulary = {token: n for n, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    small = {"hidden_size": 32, "num_attention_heads": 2}
    block = {**small, "intermediate_size": 32}
    backbone = {
        **block,
        "num_hidden_layers": 2,
        "image_size": 112,
        "window_size": 4,
        "global_attn_indexes": [1],
    }
    text = {**block, "num_hidden_layers": 1, "vocab_size": len(vocabulary), "max_position_embeddings": 32}
    config = hf.Sam3Config(
        vision_config={"backbone_config": hf.Sam3ViTConfig(**backbone), "fpn_hidden_size": 32},
        text_config={**text, "projection_dim": 32, "bos_token_id": 52, "eos_token_id": 53},
        geometry_encoder_config={**block, "num_layers": 1},
        detr_encoder_config={**block, "num_layers": 1},
        detr_decoder_config={**block, "num_layers": 1, "num_queries": 4},
        mask_decoder_config=small,
    )
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("sam3")
    hf.Sam3Model(config).save_pretrained(folder)
    images = hf.Sam3ImageProcessor(size={"height": 112, "width": 112})
    hf.Sam3Processor(images, hf.CLIPTokenizer(vocab=vocabulary, merges=[])).save_pretrained(folder)
    return folder


@pytest.fixture
def sam3(tiny_sam3):
    detector = open_detector(f"sam3:{tiny_sam3}", "cpu")
    detector.threshold = 0.0
    return detector


@pytest.fixture
def picture():
    image = Image.new("RGB", (200, 120), "white")
    ImageDraw.Draw(image).ellipse((40, 30, 100, 90), fill="red")
    return image


def encodings(detector):
    calls = []
    hook = detector.model.vision_encoder.register_forward_hook(lambda *_: calls.append(1))
    return calls, hook


def test_sam2_on_a_simulated_frame(sam2, tabletop, scene_file, tmp_path):
    file = scene_file(("blue box", 0.5, 0.2, {"yaw": 0.3}), ("red can", 0.5, -0.2), ("green cube", 0.4, -0.1))
    frame = STAND_IN["household"](tabletop, file).cell.camera.capture()
    save_frame(frame, tmp_path / "frame")
    calls, hook = encodings(sam2)
    plain, masked = (observe(tmp_path / "frame", detector=each).scene for each in (None, sam2))
    image, tight = Image.fromarray(frame.color), plain["red_can_1"].box
    loose = (tight[0] - 7, tight[1] - 4, tight[2] + 5, tight[3] + 8)
    refined = sam2.refine(image, {"can": loose, "outside": (900, 900, 950, 950)})
    hook.remove()
    assert masked == plain
    assert box_iou(refined["can"], tight) > 0.8 > box_iou(loose, tight)
    assert refined["outside"] == (900, 900, 950, 950)
    assert sam2.find(image, ["can"]) == []
    assert len(calls) == 1


def test_sam2_on_a_real_frame(sam2, shared):
    folder = shared / "rgbd" / "frame0"
    labels = np.asarray(Image.open(folder / "labels.png"))
    truth = {str(label): labels == label for label in np.unique(labels) if label > 100}
    masks = sam2.segment(
        Image.open(folder / "color.png"), {name: box_of(mask) for name, mask in truth.items()}
    )
    assert np.median([mask_iou(masks[name], mask) for name, mask in truth.items()]) > 0.75


def test_sam3_gives_masks_of_the_pictures_size_and_encodes_it_once(sam3, picture):
    calls, _ = encodings(sam3)
    instances = sam3.masks_of(picture, "ball")
    assert [(mask.shape, mask.dtype) for mask, _ in instances] == [((120, 200), bool)] * 4
    found = sam3.find(picture.copy(), ["ball", "coffee mug"])
    assert all(each.box == box_of(each.mask) for each in found) and found
    assert [mask.shape for mask in sam3.masks_in(picture, [(35, 25, 110, 95)])] == [(120, 200)]
    assert len(calls) == 1
    sam3.find(picture.rotate(90), ["ball"])
    assert len(calls) == 2


@pytest.mark.parametrize("phrase", ["very " * 40 + "long sponge", "x" * 500])
def test_sam3_takes_a_phrase_beyond_its_32_tokens(sam3, picture, phrase):
    assert len(sam3.masks_of(picture, phrase)) == 4


def test_sam3_finding_nothing(sam3, picture):
    sam3.threshold = 1.0
    assert sam3.find(picture, ["ball", " "]) == []
    assert sam3.refine(picture, {"ball": (35, 25, 110, 95)}) == {"ball": (35, 25, 110, 95)}


def test_what_sam3_does_not_find_is_still_an_object(sam3, scene_file):
    sam3.threshold = 1.0
    look = observe(scene=scene_file(("red can", 0.5, 0.1)), detector=sam3, instruction="take the sponge")
    assert [thing.name for thing in look.scene.objects] == ["red_can_1"]
    assert ("has-category", "red_can_1", "sponge") not in look.problem.init


def test_random_masks_break_nothing(sam3, scene_file):
    look = observe(scene=scene_file(("red can", 0.5, 0.1)), detector=sam3)
    assert any(abs(thing.position[0] - 0.5) < 0.03 for thing in look.scene.objects)


def test_weights_of_another_model_are_refused(tiny_sam3):
    with pytest.raises(InputError, match="a model of the type 'sam3'"):
        open_detector(f"sam2:{tiny_sam3}")


def test_weights_that_would_stay_random_are_refused(tiny_sam3, tmp_path):
    folder = shutil.copytree(tiny_sam3, tmp_path / "deeper")
    config = json.loads((folder / "config.json").read_text())
    config["detr_encoder_config"]["num_layers"] = 2
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="tensors are missing"):
        open_detector(f"sam3:{folder}")


def test_a_missing_folder_or_device_is_named(tiny_sam3, tmp_path):
    with pytest.raises(InputError, match=r"no config\.json in"):
        open_detector(f"sam2:{tmp_path / 'nothing'}")
    with pytest.raises(InputError, match="the device 'abacus'"):
        open_detector(f"sam3:{tiny_sam3}", "abacus")


def test_gated_weights_say_how_to_get_them(monkeypatch):
    import transformers

    class GatedRepoError(OSError):
        """As the hub's client calls it."""

    def refuse(*_):
        raise OSError("You are trying to access a gated repo.") from GatedRepoError()

    monkeypatch.setattr(transformers.PreTrainedConfig, "get_config_dict", refuse)
    with pytest.raises(InputError, match=r"are gated .*request access .*hf auth login.*--detector sam2"):
        open_detector("sam3")


def test_a_heic_photograph(picture, tmp_path):
    import pillow_heif

    from planproof.perception.cameras.photograph import load_photograph

    pillow_heif.from_pillow(picture).save(tmp_path / "table.heic")
    loaded = load_photograph(tmp_path / "table.heic")
    assert loaded.size == picture.size
    assert loaded.getpixel((70, 60)) == pytest.approx((255, 0, 0), abs=12)
