"""`domain graph`: write a domain's picture, never over another file."""

import os
import re
from pathlib import Path

from planproof.authoring.starting import pddl_name
from planproof.domains import load_pack
from planproof.report.domain.page import MARK, domain_page
from planproof.verifier import InputError
from planproof.verifier.files.writing import check_ours, write_whole

FORMATS = (".svg", ".html")


def draw_domain(
    domain: str | os.PathLike[str], out: str | os.PathLike[str] = "."
) -> list[Path]:
    """`out` is an .svg or .html file, or a folder for both. Only an earlier drawing is ever replaced."""
    pack, out = load_pack(domain), Path(out)
    if (
        re.fullmatch(r"\.(png|pdf|jpe?g|dot|gv|htm)", out.suffix.lower())
        and not out.is_dir()
    ):
        raise InputError.of(
            "bad-option",
            f"a graph cannot be written as {out.suffix}",
            fix="use .svg or .html",
        )
    is_file = out.suffix.lower() in FORMATS and not out.is_dir()
    targets = (
        [out]
        if is_file
        else [out / f"{pddl_name(pack.name)}{suffix}" for suffix in FORMATS]
    )
    for target in targets:
        check_ours(target, MARK)
    for target in targets:
        write_whole(target, domain_page(pack, target.suffix.lower()))
    return targets
