"""The files that lint's arguments stand for."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

from planproof.authoring.layout import DESCRIPTION
from planproof.authoring.pairing import PddlFile, identified
from planproof.domains.locate import DOMAIN_FILE, built_in_packs
from planproof.validation import domain_document
from planproof.verifier import InputError
from planproof.verifier.validation.inputs import (
    Document,
    Input,
    as_document,
    is_one_word,
)


def given_files(given: Sequence[Input | Document]) -> list[PddlFile]:
    """Each once. One that doesn't say what it is counts as what its place suggests."""
    named = [_documents(each, is_first=not index) for index, each in enumerate(given)]
    folders = [each for each in given if _is_folder(each)]
    is_pack = folders == given[:1] and _is_pack(given[0])
    if is_pack and any(identified(each[0]).kind != "domain" for each in named[1:]):
        # A pack with some problems stands for its domain, and not for all beside it.
        named[0] = [domain_document(str(given[0]))]
    files: dict[object, PddlFile] = {}
    for document in chain.from_iterable(named):
        file = identified(document)
        is_stray_plan = file.kind == "plan" and not file.name.lower().endswith(".pddl")
        if file.kind is None or is_stray_plan:
            is_domain = not files or "domain" in os.path.basename(file.name).lower()
            file = file._replace(kind="domain" if is_domain else "problem")
        files.setdefault((os.path.realpath(file.name), file.document.text), file)
    return list(files.values())


def _is_folder(given: Input | Document) -> bool:
    return not isinstance(given, Document) and os.path.isdir(given)


def _is_pack(given: Input | Document) -> bool:
    if isinstance(given, Document):
        return False
    return os.path.isfile(os.path.join(given, DOMAIN_FILE))


def _documents(given: Input | Document, is_first: bool) -> list[Document]:
    if isinstance(given, Document):
        return [given]
    name = os.fspath(given)
    if _is_folder(name) and (_is_pack(name) or name not in built_in_packs()):
        if paths := [
            each for each in files_under(name) if each.lower().endswith(".pddl")
        ]:
            return [Document(path) for path in paths]
        raise InputError.of("empty-file", "this folder has no .pddl files", name)
    may_be_pack = is_one_word(name) and (is_first or not os.path.splitext(name)[1])
    if may_be_pack or os.path.basename(name) == DESCRIPTION:
        document = domain_document(given)
    else:
        document = as_document(given, "domain" if is_first else "problem")
    if document.text is not None and (kind := identified(document).kind):
        document = Document(f"<{kind}>", document.text)
    return [document]


def files_under(folder: str) -> Iterator[str]:
    """Hidden folders and Python's environments are passed over."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "pyvenv.cfg" in names:
            folders.clear()
        for name in sorted(names):
            if not name.startswith("."):
                yield os.path.join(parent, name)
