"""`domain graph`: write a domain's picture, never over another file."""

import os
from pathlib import Path

from planproof.authoring.starting import pddl_name
from planproof.domains import load_pack
from planproof.report.domain.page import MARK, domain_page
from planproof.verifier import InputError
from planproof.verifier.files.writing import check_ours, write_whole

FORMATS = (".svg", ".html")
_OTHER_FORMATS = (".png", ".pdf", ".jpg", ".jpeg", ".dot", ".gv", ".htm")
"""A name that ends so is meant as a file, and is not taken for a new folder."""


def draw_domain(
    domain: str | os.PathLike[str], out: str | os.PathLike[str] = "."
) -> list[Path]:
    """`out` is an .svg or .html file, or a folder for both.

    Only an earlier drawing is ever replaced.
    """
    pack = load_pack(domain)
    targets = _targets(Path(out), pddl_name(pack.name))
    for target in targets:
        check_ours(target, MARK)
    for target in targets:
        write_whole(target, domain_page(pack, target.suffix.lower()))
    return targets


def _targets(out: Path, name: str) -> list[Path]:
    suffix = out.suffix.lower()
    if suffix in _OTHER_FORMATS and not out.is_dir():
        message = f"a graph cannot be written as {out.suffix}"
        raise InputError.of("bad-option", message, fix="use .svg or .html")
    if suffix in FORMATS and not out.is_dir():
        return [out]
    return [out / f"{name}{each}" for each in FORMATS]
