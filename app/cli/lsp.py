"""`planproof lsp`: a language server for editors, on standard input and output."""

import argparse
import gc
import os
import sys
from importlib.util import find_spec

from planproof.cli import YES
from planproof.verifier import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stdio", action="store_true", help="the only way; some editors pass it"
    )


def execute(args: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        fix = "run `pip install '.[lsp]'` in planproof's source folder"
        raise InputError.of("missing-extra", "the language server needs pygls", fix=fix)
    from planproof.editor.server import server

    # Searching the protocol's many classes for garbage would hold up an answer.
    gc.freeze()
    gc.set_threshold(20_000, 1, 1)
    # pygls closes the stream that it is given.
    server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    return YES
