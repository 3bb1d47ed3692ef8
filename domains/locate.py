"""Find a domain's file.

`validate` imports this on every run, so it does without pathlib.
"""

import os
from typing import TYPE_CHECKING

from planproof.verifier import InputError
from planproof.verifier.finding import suggest

if TYPE_CHECKING:
    from pathlib import Path

DOMAIN_FILE = "domain.pddl"
_HERE = os.path.dirname(__file__)


def built_in_packs() -> tuple[str, ...]:
    """The names of the packs that ship with planproof."""
    names = sorted(os.listdir(_HERE))
    return tuple(
        name for name in names if os.path.isfile(os.path.join(_HERE, name, DOMAIN_FILE))
    )


def built_in_folder(name: str) -> str:
    return os.path.join(_HERE, name)


def domain_file(name_or_path: str | os.PathLike[str]) -> "Path":
    """The PDDL file that a file's path, a pack's folder or a built-in pack's name
    stands for.

    A file or pack on disk wins over a built-in pack of the same name. A folder that is
    no pack does not.
    """
    from pathlib import Path

    return Path(domain_file_name(name_or_path))


def domain_file_name(name_or_path: str | os.PathLike[str]) -> str:
    """`domain_file`, as a string."""
    path = name = os.fspath(name_or_path)
    if os.path.basename(path) == "domain.toml" and os.path.isfile(path):
        path = os.path.dirname(path)
    if os.path.isfile(inside := os.path.join(path, DOMAIN_FILE)):
        return inside
    is_folder = os.path.isdir(path or os.curdir)
    if os.path.exists(path) and not is_folder:
        return path
    built_in = built_in_packs()
    if name in built_in:
        return os.path.join(built_in_folder(name), DOMAIN_FILE)
    if is_folder:
        raise InputError.of(
            "unknown-domain",
            f"this folder has no {DOMAIN_FILE}, so it is not a domain pack",
            file=name,
        )
    nearest = suggest(name, built_in)
    raise InputError.of(
        "unknown-domain",
        f"'{name}' is not a file, a pack's folder or a built-in pack (built in: "
        f"{', '.join(built_in)})",
        fix=f"did you mean '{nearest}'?" if nearest else None,
    )
