"""The rules of the layout: who may import whom, what ships, and what `validate` loads."""

import ast
import configparser
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

import pytest

import planproof
from planproof import verifier

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "verifier": [],
    "domains": ["verifier"],
    "perception": ["verifier", "domains"],
    "llm": ["verifier", "domains", "perception.scene", "perception.frame"],
    "robot": ["verifier", "domains", "perception"],
}


def package_of(file: Path) -> str:
    top, *inner = file.parent.relative_to(ROOT).parts
    return ".".join(["planproof", *([] if top == "app" else [top]), *inner])


def imports(folder: str) -> Iterator[tuple[Path, str]]:
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package_of(file))
                yield from ((file, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_what_it_may(folder):
    allowed = tuple(f"planproof.{name}." for name in [folder, *MAY_IMPORT[folder]])
    ours = [(file, name) for file, name in imports(folder) if name.split(".")[0] == "planproof"]
    assert [(file, name) for file, name in ours if not f"{name}.".startswith(allowed)] == []


@pytest.mark.parametrize("folder", ["app", *MAY_IMPORT])
def test_pyperplan_is_never_imported(folder):
    assert [file for file, name in imports(folder) if name.split(".")[0] == "pyperplan"] == []


def test_every_folder_of_source_is_a_listed_package():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg", encoding="utf-8")
    folders = {package_of(file) for top in ["app", *MAY_IMPORT] for file in (ROOT / top).rglob("*.py")}
    assert set(config["options"]["packages"].split()) == folders
    assert config["metadata"]["version"] == planproof.__version__


@pytest.mark.parametrize("package", [planproof, verifier])
def test_every_export_exists(package):
    assert [name for name in package.__all__ if not hasattr(package, name)] == []


def test_validate_loads_nothing_heavy(tmp_path):
    problem, plan = tmp_path / "problem.pddl", tmp_path / "plan.txt"
    problem.write_text("(define (problem p) (:domain tabletop) (:init (hand-empty)) (:goal (hand-empty)))")
    plan.write_text("")
    script = "import sys, planproof.cli; print(planproof.cli.main(sys.argv[1:]), *sys.modules)"
    command = [sys.executable, "-c", script, "validate", "tabletop", problem, plan]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    status, *modules = output.splitlines()[-1].split()
    assert status == "0"
    assert not {"numpy", "networkx", "mujoco", "scipy", "PIL", "jinja2", "subprocess"} & set(modules)
