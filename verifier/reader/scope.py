"""The names that are declared, and the checks on their use."""

from collections.abc import Iterable, Iterator, Mapping

from planproof.verifier import limits
from planproof.verifier.finding import InputError, counted, did_you_mean, suggest
from planproof.verifier.pddl.conditions import Parameter
from planproof.verifier.pddl.domain import Domain, Signature
from planproof.verifier.reader.outline import unsupported, with_implied
from planproof.verifier.reader.syntax import Node, Source

Variables = Mapping[str, Parameter]

# Word processors put these for " - ". Read as names, they would silently leave
# everything untyped.
_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"


class Scope:
    """What a formula can refer to: declarations, constants and objects."""

    def __init__(
        self,
        source: Source,
        domain: Domain,
        requirements: Iterable[str] = (),
        in_domain: bool = False,
    ) -> None:
        self.in_domain = in_domain
        self.has_undeclared_cost = False
        self.source = source
        self.domain = domain
        self.objects = dict(domain.constants)
        self._requirements = with_implied((*domain.requirements, *requirements))
        self._declared_at: dict[str, tuple[Node, int]] = {}

    def require(self, requirement: str, node: Node, index: int = 0) -> None:
        self.source.mark(requirement, node, index)
        if requirement not in self._requirements:
            self._requirements.add(requirement)
            message = f"this needs the requirement '{requirement}'"
            fix = "add it to :requirements"
            self.source.warn(
                "undeclared-requirement",
                message,
                node,
                index,
                fix,
                requirement,
                name=requirement,
            )

    def undeclared(
        self,
        what: str,
        name: str,
        known: Iterable[str],
        node: Node,
        index: int,
        fix: str | None = None,
    ) -> InputError:
        fix = fix or did_you_mean(name, known, f"{what}s")
        message = f"the {what} '{name}' is not declared"
        return self.source.error(
            f"unknown-{what}", message, node, index, fix, name=name
        )

    def typed_list(
        self, node: Node, start: int, declaring: bool = False
    ) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The index and type of each item in `a b - t c`.

        Unless `declaring` types, they must exist.
        """
        pending: list[int] = []
        indices = iter(range(start, len(node)))
        for index in indices:
            word = node[index]
            if isinstance(word, str) and word[0] in _DASHES:
                fix = "replace this typographic dash"
                self.source.report(self.source.expected("'-'", node, index, fix))
                word = "-" + word[1:]
            if not isinstance(word, str) or word[0] != "-":
                pending.append(index)
                continue
            self.require(":typing", node, index)
            if word == "-":
                index = next(indices, len(node))
                types = self._type_at(node, index)
            else:
                types = (word[1:],)
                message = "a space is missing after the '-'"
                fix = f"write '- {word[1:]}'"
                self.source.warn("type-spacing", message, node, index, fix)
            for name in types:
                if declaring:
                    self.source.mark(f"parent {name}", node, index)
                    continue
                self.source.mark(f"mention {name}", node, index)
                if name not in self.domain.types:
                    error = self.undeclared(
                        "type", name, self.domain.types, node, index
                    )
                    self.source.report(error)
            for item in pending:
                yield item, types
            pending = []
        for item in pending:
            yield item, ("object",)

    def _type_at(self, node: Node, index: int) -> tuple[str, ...]:
        if (
            index < len(node)
            and isinstance(union := node[index], Node)
            and union.head == "either"
        ):
            indices = range(1, max(2, len(union)))
            return tuple(self.source.name_at(union, i, "a type") for i in indices)
        return (self.source.name_at(node, index, "a type after '-'"),)

    def parameters(
        self, node: Node, start: int = 0, placeholders: bool = False
    ) -> tuple[Parameter, ...]:
        """Typed variables.

        Mere `placeholders`, as in a predicate's declaration, may repeat.
        """
        source = self.source
        found: list[Parameter] = []
        names = set()
        for index, types in self.typed_list(node, start):
            name = node[index]
            if not isinstance(name, str) or name[0] != "?" or name == "?":
                fix = None
                if isinstance(name, str) and name != "?":
                    fix = f"write '?{name}', or '- {name}' if it is a type"
                wanted = "a variable such as '?x'"
                source.report(source.expected(wanted, node, index, fix))
                if not isinstance(name, str) or name in self.domain.types:
                    continue
                name = f"?{name}"
            if name in names:
                message = f"'{name}' is listed twice"
                fix = "rename one of them"
                if placeholders:
                    source.warn("repeated-placeholder", message, node, index, fix)
                    # A phrase tells the arguments apart by their names.
                    name = f"{name}-{len(found) + 1}"
                else:
                    error = source.error(
                        "duplicate-variable", message, node, index, fix
                    )
                    source.report(error)
            if len(found) == limits.VARIABLES:
                message = (
                    f"there are more than {limits.VARIABLES} variables in this list"
                )
                raise source.error("too-large", message, node, index)
            names.add(name)
            found.append(Parameter(name, types))
            source.mark(found[-1], node, index)
        return tuple(found)

    def declare_objects(self, node: Node) -> dict[str, str]:
        """Read `:constants` or `:objects` into the scope.

        Returns those that are new or more specific.
        """
        declared = {}
        for index, types in self.typed_list(node, 1):
            try:
                name = self.source.name_at(node, index, "an object's name")
            except InputError as error:
                self.source.report(error)
                continue
            self.source.mark(f"object {name}", node, index)
            if len(types) > 1:
                self.source.report(
                    unsupported(self.source, "objects of an 'either' type", node)
                )
            if name not in self.objects or self._narrows(name, types[0], node, index):
                self.objects[name] = declared[name] = types[0]
                self._declared_at[name] = (node, index)
        return declared

    def _narrows(self, name: str, new: str, node: Node, index: int) -> bool:
        old = self.objects[name]
        if self.domain.is_subtype(old, new) or self.domain.is_subtype(new, old):
            self.source.warn(
                "repeated-object", f"'{name}' is declared more than once", node, index
            )
            return not self.domain.is_subtype(old, new)
        where = "among the domain's constants"
        if first := self._declared_at.get(name):
            where = f"on line {self.source.position(*first).line}"
        message = f"'{name}' is declared as '{new}' here and as '{old}' {where}"
        fix = "rename one; case is ignored"
        self.source.report(
            self.source.error("conflicting-types", message, node, index, fix)
        )
        return False

    def term(self, node: Node, index: int, variables: Variables) -> str:
        word = node[index]
        if not isinstance(word, str):
            raise self.source.expected("an object or a variable", node, index)
        if word in variables or word in self.objects:
            return word
        if word[0] == "?":
            fix = did_you_mean(word, variables, "variables here")
            message = f"'{word}' is not bound here"
            error = self.source.error(
                "unbound-variable", message, node, index, fix, name=word
            )
        else:
            known = [*self.objects, *variables]
            error = self.undeclared(
                "object", word, known, node, index, self._as_constant(word, known)
            )
        self.source.report(error)
        return word

    def _as_constant(self, word: str, known: Iterable[str]) -> str | None:
        if not self.in_domain:
            return None
        fix = f"a domain cannot name a problem's object: move '{word}' to :constants"
        if meant := suggest(word, known):
            return f"did you mean '{meant}'? Otherwise declare it in :constants"
        return fix

    def arguments(
        self, node: Node, signature: Signature, variables: Variables
    ) -> tuple[str, ...]:
        """The arguments of an atom or a fluent, checked against its declaration."""
        surplus = []
        if len(node) - 1 > len(signature.parameters) and str(node[-1])[0].isdigit():
            surplus = [str(node[-1])]  # A number too many is no misspelt object.
        indices = range(1, len(node) - len(surplus))
        args = (*[self.term(node, index, variables) for index in indices], *surplus)
        if len(args) != len(signature.parameters):
            wanted = counted(len(signature.parameters), "argument")
            message = f"'{signature.name}' takes {wanted}, not {len(args)}"
            fix = f"it is declared as {signature}"
            raise self.source.error(
                "wrong-arity",
                message,
                node,
                0,
                fix,
                name=signature.name,
                count=len(args),
            )
        pairs = zip(args, signature.parameters, strict=True)
        for index, (arg, parameter) in enumerate(pairs, 1):
            if self._may_fit(arg, parameter, variables):
                continue
            actual = variables[arg].type if arg in variables else self.objects[arg]
            message = (
                f"'{arg}' has type '{actual}', "
                f"but '{signature.name}' wants '{parameter.type}' here"
            )
            fix = f"it is declared as {signature}"
            if self._fit_swapped(args, signature, variables):
                fix = f"swap the arguments: {fix}"
            self.source.warn(
                "ill-typed",
                message,
                node,
                index,
                fix,
                signature.name,
                name=arg,
                wanted=parameter.type,
            )
        return args

    def _fit_swapped(
        self, args: tuple[str, ...], signature: Signature, variables: Variables
    ) -> bool:
        if len(args) != 2:
            return False
        swapped = zip(reversed(args), signature.parameters, strict=True)
        return all(self._may_fit(*pair, variables) for pair in swapped)

    def _may_fit(self, arg: str, parameter: Parameter, variables: Variables) -> bool:
        domain = self.domain
        variable = variables.get(arg)
        if variable is None:
            types: tuple[str, ...] = (self.objects.get(arg, ""),)
            fits = domain.fits(types[0], parameter)
        else:
            types = variable.types
            fits = types == parameter.types or any(
                domain.fits(name, variable) and domain.fits(name, parameter)
                for name in domain.types
            )
        # An undeclared name or type has been reported as that.
        return fits or not all(
            name in domain.types for name in (*types, *parameter.types)
        )
