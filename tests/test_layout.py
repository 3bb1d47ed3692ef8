"""The rules of the layout: who may import whom, what ships, and what `validate` loads."""

import ast
import configparser
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

import networkx
import pytest

import planproof
from planproof import verifier

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "verifier": [],
    "domains": ["verifier"],
    "perception": ["verifier", "domains"],
    "llm": ["verifier", "domains", "perception.scene", "perception.frame", "perception.weights"],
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


def module_of(file: Path) -> str:
    return package_of(file) + ("" if file.stem == "__init__" else f".{file.stem}")


SOURCE = {module_of(file): file for top in ["app", *MAY_IMPORT] for file in (ROOT / top).rglob("*.py")}
# A scene's object carries its points, and names their types for the type checker alone.
TYPES_ONLY = {"planproof.perception.scene"}


def test_there_is_no_import_circle_between_folders():
    """At each level, among the folders and files that stand side by side. Late imports count too."""
    graph = networkx.DiGraph()
    for top in ["app", *MAY_IMPORT]:
        for file, name in imports(top):
            target = name if name in SOURCE else name.rpartition(".")[0]
            if target in SOURCE and module_of(file) not in TYPES_ONLY:
                here, there = module_of(file).split("."), target.split(".")
                depth = next(
                    (n for n, (a, b) in enumerate(zip(here, there, strict=False), 1) if a != b), None
                )
                if depth:
                    graph.add_edge(".".join(here[:depth]), ".".join(there[:depth]))
    circles = [group for group in networkx.strongly_connected_components(graph) if len(group) > 1]
    assert [group for group in circles if any(SOURCE[name].stem == "__init__" for name in group)] == []


def test_one_class_name_means_one_thing():
    homes = defaultdict(set)
    for module, file in SOURCE.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].add(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("planproof.events", "mujoco"), ("planproof.robot.franka.arm", "planproof.robot.sim")],
)
def test_a_module_does_not_load(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert module in loaded.split()
    assert unwanted not in loaded.split()


def test_the_franka_imports_nothing_of_the_simulator_even_late():
    assert [name for _, name in imports("robot/franka") if name.startswith("planproof.robot.sim")] == []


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
