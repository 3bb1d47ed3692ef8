"""Find a domain's file. Kept light, because `validate` imports it on every run."""

from os import PathLike
from pathlib import Path

from planproof.verifier import InputError, suggest

DOMAIN_FILE = "domain.pddl"
_HERE = Path(__file__).parent


def built_in_packs() -> tuple[str, ...]:
    """The names of the packs that ship with planproof."""
    return tuple(sorted(file.parent.name for file in _HERE.glob(f"*/{DOMAIN_FILE}")))


def domain_file(name_or_path: str | PathLike[str]) -> Path:
    """The PDDL file that a file's path, a pack's folder or a built-in pack's name stands for.

    A file or pack on disk wins over a built-in pack of the same name. A folder that is no pack does not.
    """
    path = Path(name_or_path)
    if path.name == "domain.toml" and path.is_file():
        path = path.parent
    if (path / DOMAIN_FILE).is_file():
        return path / DOMAIN_FILE
    if path.exists() and not path.is_dir():
        return path
    name, built_in = str(name_or_path), built_in_packs()
    if name in built_in:
        return _HERE / name / DOMAIN_FILE
    if path.is_dir():
        raise InputError.of(
            "unknown-domain", f"this folder has no {DOMAIN_FILE}, so it is not a domain pack", file=name
        )
    nearest = suggest(name, built_in)
    raise InputError.of(
        "unknown-domain",
        f"'{name}' is not a file, a pack's folder or a built-in pack (built in: {', '.join(built_in)})",
        fix=f"did you mean '{nearest}'?" if nearest else None,
    )
