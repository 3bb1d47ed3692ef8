"""Install planproof as a stranger does, with no extras: `python tests/install.py wheel sdist git`.

Each install gets a new environment outside the checkout. `git` takes the last commit.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE = {"app": "", **{name: name for name in ("domains", "llm", "perception", "robot", "verifier")}}
SCENE = [
    {"category": "can", "color": "red", "position": [0.45, 0]},
    {"category": "tray", "color": "pink", "position": [0.5, 0.25]},
]
BLOCKS = "blocks sussman.pddl"
WORK = [
    f"validate {BLOCKS} sussman.plan",
    "run Put-the-can-in-the-tray --scene scene.json --out run --quiet",
    "cases blocks --count 8 --out cases.jsonl",
    "compare cases.jsonl --checker symbolic rules --out compared",
    "bench devices --sample 1",
    "domain new pack",
    "domain test pack",
]
EXTRAS = {
    "validate --batch cases.jsonl --ray auto": "ray",
    f"solve {BLOCKS} --planner fast-downward": "planners",
    "lint blocks --portability": "planners",
    "observe --camera realsense": "realsense",
    "observe --detector sam3": "transformers",
    "plan Go --domain blocks --problem sussman.pddl --model some/model": "transformers",
    "run Go --robot 127.0.0.1 --camera run/looks/01/frame0 --dry-run": "franka",
}


def tracked(*folders):
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    return [Path(name) for name in names if (ROOT / name).exists()]


def requirement(way, folder):
    if way == "git":
        return f"git+{ROOT.as_uri()}"
    for name in tracked():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "source" / name)
    subprocess.run(
        [sys.executable, "-m", "build", f"--{way}", "--outdir", folder / "dist", folder / "source"],
        check=True,
        capture_output=True,
    )
    shutil.rmtree(folder / "source")
    return next((folder / "dist").iterdir())


def check(way, folder):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", requirement(way, folder)], check=True)
    [package] = (folder / "venv").glob("lib/*/site-packages/planproof")
    absent = [
        name
        for name in tracked(*SOURCE)
        if not package.joinpath(SOURCE[name.parts[0]], *name.parts[1:]).exists()
    ]
    assert not absent, f"not installed: {absent}"
    (folder / "scene.json").write_text(json.dumps({"objects": SCENE}))
    for name in ("sussman.pddl", "sussman.plan"):
        shutil.copy(package / "domains/blocks/examples" / name, folder)
    for command in (*WORK, *EXTRAS):
        words = [word.replace("-", " ") if word.startswith("Put-") else word for word in command.split()]
        done = subprocess.run(
            [folder / "venv/bin/planproof", *words], cwd=folder, capture_output=True, text=True
        )
        said = done.stdout + done.stderr
        is_right = f".[{EXTRAS[command]}]" in said if command in EXTRAS else done.returncode == 0
        assert is_right and "Traceback" not in said, f"planproof {command}\n{said}"
    print(f"{way}: {len(WORK)} commands work, and {len(EXTRAS)} name their extra")


if __name__ == "__main__":
    for way in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            check(way, Path(scratch))
