"""Teach a pack a thing by example.

Its pictures are cut out of a look, and listed in a category.
"""

import os
from pathlib import Path

import tomlkit

from planproof.authoring.layout import DESCRIPTION
from planproof.authoring.starting import PICTURES, new_pack
from planproof.domains import COLORS, Pack, load_pack
from planproof.domains.category import SIZES, safe_words
from planproof.domains.locate import DOMAIN_FILE, built_in_packs
from planproof.environments.arm.devices import CellSource
from planproof.observing import observe
from planproof.perception.naming.asking import Choose, in_terminal
from planproof.perception.naming.examples import save_example
from planproof.perception.scene import Scene, SceneObject
from planproof.verifier import InputError, read_text
from planproof.verifier.files.writing import write_whole


def teach(
    folder: str | os.PathLike[str],
    name: str,
    camera: str | os.PathLike[str] | None,
    *,
    example: str | None = None,
    cell: CellSource = None,
    robot: str | None = None,
    choose: Choose = in_terminal,
) -> list[Path]:
    """The new pictures. A folder that holds no pack yet starts as a copy of `arranging`.

    `example` is the object's name as `observe` gives it. It may be left out where there
    is only one object.
    """
    folder = Path(folder)
    exists = (folder / DOMAIN_FILE).is_file()
    if not exists and str(folder) in built_in_packs():
        raise InputError.of(
            "bad-option",
            "a built-in pack cannot be taught",
            fix="name a folder of your own",
        )
    domain = folder if exists else "arranging"
    pack = load_pack(domain)
    category = _category_name(name, pack)
    if category in pack.categories and category not in _categories(folder) and exists:
        raise InputError.of(
            "bad-option",
            f"{category!r} is inherited",
            fix="teach the pack that defines it",
        )

    look = observe(camera, domain=domain, cell=cell, robot=robot)
    thing = _chosen(look.scene, name, example, choose)
    if thing.instance is None:
        message = (
            "these frames show the simulator's plain shapes, "
            "which have no looks to learn"
        )
        raise InputError.of(
            "bad-option",
            message,
            fix="use a real frame, or one of a scene with model objects",
        )
    if not exists:
        new_pack(folder, like="arranging")
    stem = folder / PICTURES / category.replace(" ", "-")
    paths = []
    for sighting in thing.instance.sightings:
        path = _unused_picture(stem)
        save_example(sighting, thing.instance.length, path)
        paths.append(path)
    _list_pictures(folder, category, paths, thing.holds)
    return paths


def _category_name(name: str, pack: Pack) -> str:
    """A synonym stands for the category that lists it."""
    category = safe_words(name)
    for known in pack.categories.values():
        if category in known.synonyms:
            category = known.name
            break
    if not category or category in (*COLORS, *SIZES, *pack.groups):
        fix = "use the letters a to z, and no word for a colour, a size or a group"
        raise InputError.of(
            "bad-option", f"{name!r} cannot be a category's name", fix=fix
        )
    return category


def _unused_picture(stem: Path) -> Path:
    number = 1
    while (path := stem.with_name(f"{stem.name}-{number}.png")).exists():
        number += 1
    return path


def _chosen(
    scene: Scene, name: str, example: str | None, choose: Choose
) -> SceneObject:
    things = {thing.name: thing for thing in scene.objects}
    if not things:
        raise InputError.of("bad-option", "the camera shows no object on the table")
    if example is None and len(things) == 1:
        return scene.objects[0]
    names = [example] if example else list(choose(name, scene.objects) or ())
    if len(names) == 1 and names[0] in things:
        return things[names[0]]
    message = f"it is not clear which object is the {name}"
    if example:
        message = f"no object is called {example!r}"
    fix = (
        f"add --object with one of {', '.join(things)}; "
        "`planproof observe` shows them in a picture"
    )
    raise InputError.of("bad-option", message, fix=fix)


def _document(folder: Path) -> tomlkit.TOMLDocument:
    path = folder / DESCRIPTION
    return tomlkit.parse(read_text(path) if path.exists() else "")


def _categories(folder: Path) -> dict[str, str]:
    """The names that the pack's own file defines, and their keys there."""
    return {safe_words(key): key for key in _document(folder).get("categories", {})}


def _list_pictures(folder: Path, category: str, paths: list[Path], holds: bool) -> None:
    """The file keeps its comments and its order."""
    document = _document(folder)
    key = _categories(folder).get(category, category)
    categories = document.setdefault("categories", tomlkit.table())
    listed = [path.relative_to(folder).as_posix() for path in paths]
    if key in categories:
        categories[key]["pictures"] = [*categories[key].get("pictures", ()), *listed]
    else:
        entry = tomlkit.inline_table()
        entry["pictures"] = listed
        if holds:
            entry["holds"] = True
        categories[key] = entry
    write_whole(folder / DESCRIPTION, tomlkit.dumps(document))
