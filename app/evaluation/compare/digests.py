"""What a study's results depend on, in a few bytes.

With this, a folder of other results is not resumed.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from planproof.domains.locate import built_in_folder

_BUILT_IN_PACKS = {
    "arranging": (
        "563aece3c202be4b9339c4c5f465976b31ee7ea35d3ed47586f44f935be37195"
        "f4c1b7747ecdcc772029aa016da01cbdbf33017a5e9f92cb82ea8cce4ef0cdb7"
    ),
    "blocks": (
        "de964073fbe94e933353e40368dc80a1f6b81eb8d51c3f03fa11d1ceb254d6e7"
        "303773fa55951c442d1e1b2894d62b47d23c01f926adc881052b8e332d9fb0b7"
    ),
    "cooking": (
        "560d4d4a051bf393d1148a4bc61fc14b3034163afaa11cb9a893a5f162f8fa95"
        "f64464f03ac2f2abd142ac116e9441fbd6daf5afdf6508b00905c19ca76296f4"
    ),
    "furniture": (
        "ca685c4bedd0013419a40bd71f6c3c31d9dbe7cdff39ba0f088eb53c2ebfd030"
        "39383dab3c5ae2fe0d7fe79cc8f39a0adfcab9bd013d7fc8591aceede709b5f5"
    ),
    "hanoi": (
        "1aae88c6c5b4c90e95df3574b0bae691a7194322d379b377ad5e0741771bfbb1"
        "8b9e59605e0563e43cf4f30dde0a36cc24ed13bbe537f390444cfe58d75a10e6"
    ),
    "household": (
        "e581588b3a31198bff1ff11c821a1b86a48e5330f95cd0e023b95809001819fd"
        "41e666fd7945527e07a71fda3d8feaa37964ccc4278aa9c646d8720cf7f6947d"
    ),
    "pushing": (
        "fe085388309db8e365e690221b6c2f8a0a88d280cc7351508b5e264194b5e4fe"
        "e9624e2e21153821639ea4f725be75383d3dee66d01fa0ccc1046bc3169e5e4e"
    ),
    "tabletop": (
        "97fbb6175a51fad7a80e016aa67ed7c186c7a31740c716eee01980e989326ec2"
        "5b2a18cdfd6a6e0b7676009af0a7440d366fc429e6388167bae5a2ca9e64a2ed"
    ),
}
"""A built-in pack comes with the version, which shuts nobody out of a study.

So it keeps its first digest.
"""


def file_digest(name: str) -> bytes:
    """A pack's domain.pddl stands for its domain.toml too."""
    folder, file = os.path.split(name)
    pack = os.path.basename(folder)
    if (
        file == "domain.pddl"
        and pack in _BUILT_IN_PACKS
        and folder == built_in_folder(pack)
    ):
        return bytes.fromhex(_BUILT_IN_PACKS[pack])
    paths = [Path(name)]
    if name.endswith("domain.pddl"):
        paths.append(Path(name).with_suffix(".toml"))
    found = b""
    for path in paths:
        with suppress(OSError, ValueError), path.open("rb") as opened:
            found += hashlib.file_digest(opened, "sha256").digest()
    return found
