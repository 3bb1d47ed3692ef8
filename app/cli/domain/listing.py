"""`planproof domain list`: show the built-in packs."""

from argparse import ArgumentParser, Namespace

from planproof.cli.domain.common import Shown
from planproof.verifier.finding import counted


def configure(parser: ArgumentParser) -> None:
    """It has no arguments of its own."""


def execute(args: Namespace) -> Shown:
    from planproof.domains import built_in_packs, load_pack
    from planproof.domains.locate import built_in_folder

    packs = [load_pack(built_in_folder(name)) for name in built_in_packs()]
    width = max(len(pack.name) for pack in packs)
    rows = []
    lines = []
    for pack in packs:
        rows.append(
            {
                "name": pack.name,
                "description": pack.description,
                "actions": list(pack.actions),
                "path": str(pack.domain_path.parent),
            }
        )
        actions = counted(len(pack.actions), "action")
        lines.append(f"{pack.name:{width}}  {actions:>10}  {pack.description}")
    lines += ["", "Copy one with: planproof domain new FOLDER --from NAME"]
    return Shown(True, {"packs": rows}, lines)
