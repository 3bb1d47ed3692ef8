"""Read a pack's folder. Only domain.pddl is required; domain.toml adds to it."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, cast, get_args

from planproof.domains.category_loader import read_nouns
from planproof.domains.locate import DOMAIN_FILE, built_in_packs, domain_file
from planproof.domains.pack import (
    GOAL_TEMPLATES,
    ActionSpec,
    FactSpec,
    Invariant,
    Pack,
    Source,
)
from planproof.domains.toml_table import TomlTable, raise_it
from planproof.domains.words import PLACEHOLDER, with_verb
from planproof.verifier import (
    Condition,
    Domain,
    Forall,
    InputError,
    Parameter,
    Signature,
    read_condition,
    read_domain,
    read_text,
)
from planproof.verifier.finding import did_you_mean
from planproof.verifier.validation.inputs import Document

FORMAT = 1
_SECTIONS = (
    "objects",
    "categories",
    "groups",
    "predicates",
    "functions",
    "actions",
    "goals",
    "invariants",
)
_RULES: tuple[Literal["exactly-one", "at-most-one", "always"], ...] = (
    "exactly-one",
    "at-most-one",
    "always",
)


def load_pack(name_or_path: str | PathLike[str]) -> Pack:
    """From a pack's folder, a built-in pack's name or a PDDL file.

    Raises InputError.
    """
    path = domain_file(name_or_path)
    return pack_of(read_domain(read_text(path), str(path)), path, description_of(path))


def pack_in(document: Document) -> Pack:
    """From a PDDL file, with its pack if it has one, or from the text of a domain."""
    if document.text is None:
        return load_pack(document.name)
    path = Path(document.name)
    return pack_of(read_domain(document.text, document.name), path, TomlTable({}, path))


def description_of(
    path: Path, report: Callable[[InputError], None] = raise_it
) -> TomlTable:
    """The domain.toml that belongs to a PDDL file, with all that it inherits.

    Empty if there is none.
    """
    toml = path.with_name("domain.toml")
    # A folder's domain.toml describes its domain.pddl, not other PDDL files that lie
    # beside it.
    if path.name == DOMAIN_FILE and toml.exists():
        return _read_toml(toml, report)
    return TomlTable({}, toml)


def pack_of(domain: Domain, path: Path, root: TomlTable) -> Pack:
    """Where the table reports errors instead of raising them, the entries at fault are
    missing.
    """
    objects = root.table("objects").allow(("item", "container"))
    invariants = root.table("invariants")
    categories, groups = read_nouns(root)
    rules = invariants.each(
        invariants.entries,
        lambda name: _invariant(name, invariants.table(name), domain),
    )
    return Pack(
        name=domain.name,
        description=root.get("description", str) or "",
        domain=domain,
        domain_path=path,
        object_types=objects.each(
            objects.entries,
            lambda role: (
                objects.choice(role, (*domain.types, "object"), "types") or "object"
            ),
        ),
        categories=categories,
        groups=groups,
        predicates=_facts(root.table("predicates"), domain.predicates, domain),
        functions=_facts(root.table("functions"), domain.functions, domain),
        actions=_actions(root.table("actions"), domain),
        goals=_goals(root, domain),
        invariants=tuple(rules.values()),
    )


def _read_toml(
    file: Path, report: Callable[[InputError], None], extending: tuple[Path, ...] = ()
) -> TomlTable:
    """With what it takes from the pack that it `extends`."""
    root = TomlTable.read(file, report)
    if root.get("format", int) not in (None, FORMAT):
        raise root.error("format", f"this version of planproof reads format {FORMAT}")
    root.allow(("format", "description", "extends", *_SECTIONS))
    if (name := root.get("extends", str)) is None:
        return root
    base = file.parent / name / file.name
    if not base.is_file() and name in built_in_packs():
        base = Path(__file__).with_name(name) / file.name
    if not base.is_file():
        message = f"'{name}' is neither a built-in pack nor a folder with a {file.name}"
        raise root.error(
            "extends", message, did_you_mean(name, built_in_packs(), "built-in packs")
        )
    extending = (*extending, file.resolve())
    if base.resolve() in extending:
        raise root.error("extends", f"through '{name}', the pack extends itself")
    return root.over(_read_toml(base, report, extending), _SECTIONS)


def _phrase(entry: TomlTable, parameters: Sequence[Parameter], default: str) -> str:
    phrase = entry.get("phrase", str)
    if phrase is None:
        return default
    return _checked_phrase(entry, phrase, parameters)


def _action_phrases(
    entry: TomlTable, parameters: Sequence[Parameter], default: str
) -> list[str]:
    if not isinstance(entry.entries.get("phrase"), list):
        return [_phrase(entry, parameters, default)]
    phrases = [
        _checked_phrase(entry, each, parameters) for each in entry.texts("phrase")
    ]
    if not phrases:
        raise entry.error("phrase", "the list is empty")
    for phrase in phrases[1:]:
        for placeholder in _placeholders(parameters):
            if placeholder not in phrase:
                message = (
                    f"no step can be read from '{phrase}', which lacks {placeholder}"
                )
                raise entry.error("phrase", message, "name every parameter")
    return phrases


def _checked_phrase(
    entry: TomlTable, phrase: str, parameters: Sequence[Parameter]
) -> str:
    names = [parameter.name[1:] for parameter in parameters]
    phrase = PLACEHOLDER.sub(
        lambda match: f"{{{match[1].strip().lstrip('?').lower()}}}", phrase.strip()
    )
    if not phrase:
        raise entry.error("phrase", "the phrase is empty")
    if {"{", "}"} & set(PLACEHOLDER.sub("", phrase)):
        raise entry.error("phrase", "a brace has no partner")
    for name in PLACEHOLDER.findall(phrase):
        if name not in names:
            fix = did_you_mean(name, names, "parameters")
            raise entry.error(
                "phrase", f"{{{name}}} is not a parameter", fix, "unknown-placeholder"
            )
    return phrase


def _placeholders(parameters: Sequence[Parameter]) -> list[str]:
    return [f"{{{parameter.name[1:]}}}" for parameter in parameters]


def _plain_phrase(signature: Signature, is_function: bool) -> str:
    words = signature.name.replace("-", " ").replace("_", " ")
    terms = _placeholders(signature.parameters)
    if is_function and terms:
        return f"the {words} of {' and '.join(terms)}"
    if is_function:
        return f"the {words}"
    if not terms:
        return f"'{signature.name}' holds"
    if len(terms) > 2:
        return f"'{signature.name}' holds for {', '.join(terms)}"
    return " ".join([terms[0], with_verb(words, len(terms) > 1), *terms[1:]])


def _facts(
    table: TomlTable, signatures: Mapping[str, Signature], domain: Domain
) -> dict[str, FactSpec]:
    section = table.path[-1]
    table = table.folded().allow(
        signatures, f"domain's {section}", f"unknown-{section[:-1]}"
    )
    return table.each(
        signatures, lambda name: _fact(table.table(name), signatures[name], domain)
    )


def _fact(entry: TomlTable, signature: Signature, domain: Domain) -> FactSpec:
    entry.allow(("phrase", "measure", "source", "visible", "meaning"))
    measure = entry.get("measure", str)
    source = _source(entry, measure, is_derived=signature.name in domain.derived)
    default = _plain_phrase(signature, is_function=entry.path[0] == "functions")
    phrase = _phrase(entry, signature.parameters, default)
    visible = entry.get("visible", bool) is not False
    folder = entry.source().file.parent.absolute()
    return FactSpec(phrase, measure, source, visible, entry.get("meaning", str), folder)


def _source(entry: TomlTable, measure: str | None, is_derived: bool) -> Source:
    declared = entry.choice("source", get_args(Source), "sources")
    if is_derived and measure:
        raise entry.error(
            "measure", "a derived predicate follows from others, and cannot be measured"
        )
    implied = None
    if is_derived:
        implied = "derived"
    elif measure:
        implied = "measured"
    if declared and declared != implied and (implied or declared == "derived"):
        reason = f"it is {implied}" if implied else f"nothing says how it is {declared}"
        raise entry.error(
            "source", f"it cannot be '{declared}': {reason}", "leave `source` out"
        )
    return cast(Source, implied or declared or "tracked")


def _actions(table: TomlTable, domain: Domain) -> dict[str, ActionSpec]:
    table = table.folded().allow(
        domain.all_actions, "domain's actions", "unknown-action"
    )

    def spec(name: str) -> ActionSpec:
        entry = table.table(name).allow(("phrase", "skill", "proves"))
        parameters = domain.all_actions[name].parameters
        phrase, *others = _action_phrases(
            entry, parameters, " ".join([name, *_placeholders(parameters)])
        )
        proves = tuple(each.lower() for each in entry.texts("proves"))
        declared = [*domain.predicates, *domain.functions]
        for each in proves:
            if each not in declared:
                fix = did_you_mean(each, declared, "predicates")
                raise entry.error(
                    "proves", f"'{each}' is not declared", fix, "unknown-predicate"
                )
        return ActionSpec(
            phrase,
            entry.get("skill", str),
            entry.source().file.parent.absolute(),
            proves,
            tuple(others),
        )

    return table.each(domain.all_actions, spec)


def _open_condition(
    entry: TomlTable, key: str, variables: str, text: str, domain: Domain
) -> Forall:
    """The reader takes closed conditions only, so the variables are put around it."""
    has_variables = bool(variables.strip())
    if has_variables:
        text = f"(forall ({variables}\n) {text}\n)"
    try:
        closed = read_condition(text, domain, {})
    except InputError as error:
        finding = error.finding
        raise entry.error(key, finding.message, finding.fix, finding.kind) from None
    if has_variables and isinstance(closed, Forall):
        return closed
    return Forall((), closed)


def _variables(entry: TomlTable, key: str, domain: Domain) -> tuple[Parameter, ...]:
    declared = entry.get(key, str) or ""
    return _open_condition(entry, key, declared, "(and)", domain).variables


def _goals(root: TomlTable, domain: Domain) -> dict[str, Condition]:
    table = root.table("goals").allow(GOAL_TEMPLATES, "goal templates")
    types = root.table("objects").entries

    def goal(name: str) -> Condition:
        roles = {
            "?item": "item",
            "?container": "container",
            "?target": "container" if name == "put-in" else "item",
        }
        variables = " ".join(
            f"{v} - {types.get(roles.get(v, 'item'), 'object')}"
            for v in GOAL_TEMPLATES[name]
        )
        return _open_condition(
            table, name, variables, table.need(name, str), domain
        ).body

    return table.each(table.entries, goal)


def _invariant(name: str, entry: TomlTable, domain: Domain) -> Invariant:
    entry.allow(("phrase", "for-each", "over", *_RULES))
    rules = [rule for rule in _RULES if rule in entry.entries]
    if len(rules) != 1:
        raise entry.error("", f"an invariant needs just one of {', '.join(_RULES)}")
    rule = rules[0]
    texts = (entry.need(rule, str),) if rule == "always" else entry.texts(rule)
    if not texts:
        raise entry.error(rule, "the list is empty")
    for_each = _variables(entry, "for-each", domain)
    over = _variables(entry, "over", domain)
    variables = " ".join(map(str, (*for_each, *over)))
    options = tuple(
        _open_condition(entry, rule, variables, text, domain).body for text in texts
    )
    default = f"'{name}' holds"
    if for_each:
        default += f" for {' '.join(_placeholders(for_each))}"
    return Invariant(
        name, _phrase(entry, for_each, default), rule, for_each, over, options
    )
