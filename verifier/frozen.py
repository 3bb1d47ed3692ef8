"""Frozen dataclasses that cost nothing to define.

`dataclasses` imports `inspect` and compiles six methods for each class, which together
take longer than the rest of a short validation. The classes that `validate` loads
derive from `Record` instead. They still work with `dataclasses.replace`, `fields` and
`asdict`. Elsewhere, use a dataclass.
"""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, Any, dataclass_transform

if TYPE_CHECKING:
    from dataclasses import replace as replace

    @dataclass_transform(frozen_default=True)
    class Record:
        """The base of a frozen record.

        `uncompared` fields take no part in `==`, `hash` or `repr`; `unhashed` ones none
        in `hash`.
        """

        def __init_subclass__(
            cls, uncompared: tuple[str, ...] = (), unhashed: tuple[str, ...] = ()
        ) -> None: ...

else:

    class _DataclassFields:
        def __get__(self, _: object, owner: type) -> dict[str, Any]:
            from dataclasses import field, make_dataclass

            names = owner.__match_args__
            fields = [(name, Any) for name in names[: owner._required]]
            for name in names[owner._required :]:
                default = field(default_factory=lambda name=name: getattr(owner, name))
                fields.append((name, Any, default))
            return make_dataclass(owner.__name__, fields).__dataclass_fields__

    class Record:
        def __init_subclass__(
            cls, uncompared: tuple[str, ...] = (), unhashed: tuple[str, ...] = ()
        ) -> None:
            super().__init_subclass__()
            names = cls.__match_args__ = tuple(cls.__annotations__)
            cls._names = frozenset(names)
            cls._required = sum(name not in vars(cls) for name in names)
            cls._shown = [name for name in names if name not in uncompared]
            cls._compared = attrgetter(*cls._shown)
            hashed = [name for name in cls._shown if name not in unhashed]
            cls._hashed = attrgetter(*hashed)
            cls.__dataclass_fields__ = _DataclassFields()

        def __init__(self, *args: object, **kwargs: object) -> None:
            # A field that is not given is found on the class, which holds the defaults.
            names = self.__match_args__
            values = self.__dict__
            values.update(zip(names, args))  # noqa: B905
            if kwargs or not self._required <= len(args) <= len(names):
                values.update(kwargs)
                still_required = names[len(args) : self._required]
                if (
                    len(values) != len(args) + len(kwargs)
                    or not self._names.issuperset(kwargs)
                    or not all(map(values.__contains__, still_required))
                ):
                    takes = f"{type(self).__name__} takes {', '.join(names)}"
                    needed = ", ".join(names[: self._required]) or "none"
                    raise TypeError(f"{takes}; required: {needed}")

        def __eq__(self, other: object) -> bool:
            if other.__class__ is not self.__class__:
                return NotImplemented
            return self._compared(self) == self._compared(other)

        def __hash__(self) -> int:
            return hash(self._hashed(self))

        def __repr__(self) -> str:
            shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)
            return f"{type(self).__qualname__}({shown})"

        def __setattr__(self, name: str, _: object = None) -> None:
            from dataclasses import FrozenInstanceError

            raise FrozenInstanceError(f"cannot change the field {name!r}")

        __delattr__ = __setattr__

    def replace(record: Record, /, **changes: object) -> Record:
        """A copy with these fields changed."""
        copy = object.__new__(type(record))
        names = record._names
        if not names.issuperset(changes):
            fields = ", ".join(record.__match_args__)
            raise TypeError(f"{type(record).__name__} has only the fields {fields}")
        values = record.__dict__
        if not names.issuperset(values):
            # A cached property must not outlive the fields that it came from.
            values = {name: values[name] for name in names.intersection(values)}
        copy.__dict__.update(values, **changes)
        return copy
