"""The codes of lint's findings. They are stable: scripts and comments name them."""

UNREADABLE = {
    "empty-file": "write the definition",
    "wrong-file": "the order is domain, problem",
    "ambiguous": "keep one definition",
    "unbalanced": "balance the parentheses",
    "syntax": "correct it, and check the parentheses before it",
    "unknown-keyword": "correct the keyword",
    "unknown-section": "correct the keyword",
    "duplicate-section": "merge the two",
    "unknown-type": "declare it in :types",
    "unknown-predicate": "declare it in :predicates",
    "unknown-function": "declare it in :functions",
    "unknown-object": "declare it in :constants or :objects",
    "unknown-preference": "name a preference that exists",
    "unbound-variable": "add it to the parameters",
    "duplicate-variable": "rename one of them",
    "wrong-arity": "give it the arguments that it is declared with",
    "duplicate-name": "rename one of them",
    "conflicting-types": "rename one of them",
    "object-parent": "rename this type",
    "type-cycle": "give it another parent",
    "and-in-init": "list the facts without it",
    "conflicting-init": "remove one",
    "derived-set": "remove it",
    "not-stratified": "negate only what does not depend on it",
    "not-continuous": "write it with #t",
    "unsupported": "model it without this feature",
    "too-large": "make it smaller",
    "too-deep": "nest it less deeply",
    "unknown-key": "correct the key",
    "unknown-action": "name an action of the domain",
    "unknown-placeholder": "name a parameter",
    "missing-key": "add it",
    "wrong-type": "give a value of that kind",
    "bad-value": "correct the value",
    "duplicate": "remove one",
}
"""Nothing can load a file with one of these, so they cannot be silenced.

Each has a fix to fall back on.
"""

SILENCEABLE = {
    "ill-typed": "correct the argument, or the declaration",
    "missing-type": "add the type",
    "wide-type": "narrow the type",
    "undeclared-requirement": "add it to :requirements",
    "unknown-requirement": "remove it",
    "section-order": "move it there",
    "missing-section": "add it",
    "domain-name": "name this domain",
    "object-type": "remove it",
    "two-parents": "keep one",
    "own-child": "remove it",
    "undeclared-cost": "declare it in :functions",
    "skipped-text": "keep only the PDDL",
    "variable-spacing": "remove the space",
    "type-spacing": "add the space",
    "repeated-placeholder": "rename one of them",
    "repeated-declaration": "remove one",
    "repeated-object": "remove one",
    "bare-function": "add the parentheses",
    "nested-when": "join the conditions",
    "negative-init": "remove it",
    **dict.fromkeys(
        ("unused-type", "unused-predicate", "unused-function"), "remove it"
    ),
    **dict.fromkeys(("unused-parameter", "unused-variable"), "remove it"),
    **dict.fromkeys(
        ("contradictory-precondition", "contradictory-condition"), "remove one part"
    ),
    "contradictory-duration": "correct a bound",
    "broken-over-all": "move the condition or the effect",
    "unset-fluent": "give it a value in :init",
    "no-domain": "name the domain's file too",
    **dict.fromkeys(
        ("repeated-condition", "repeated-effect", "cancelled-effect", "no-effect"),
        "remove it",
    ),
    **dict.fromkeys(
        ("never-true", "never-runs", "unreachable-goal", "contradictory-goal"),
        "check :init",
    ),
    **dict.fromkeys(("broken-invariant", "impossible-init"), "check the invariant"),
    **dict.fromkeys(
        ("unknown-measure", "unknown-skill", "unknown-code"), "correct the name"
    ),
    "unwritten": "say what it needs and does, and remove this line",
    **dict.fromkeys(("portable", "not-portable", "not-checked"), ""),
}
