"""What losses, optimizers and schedules share: a name, checked fields, and a one-line spelling."""

import re
from annotationlib import Format, get_annotations
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cache
from importlib import import_module
from inspect import Parameter, isabstract, signature
from typing import Any, ClassVar, Self, get_args

import numpy as np

from gd_regression.support.errors import InputError, suggestion
from gd_regression.support.ranges import Range

SUBCLASSES = {
    "loss": """class MyLoss(gd.Loss):
    def value(self, error):  # error = prediction - y, for each row
        return error**2

    def slope(self, error):  # the derivative of value
        return 2 * error""",
    "optimizer": """class MyOptimizer(gd.Optimizer):
    def direction(self, gradient, params, state, step):
        return gradient, state  # the loop does params - rate * direction""",
    "schedule": """class MySchedule(gd.Schedule):
    def multiplier(self, step, length):  # step counts from 0
        return 1 / (1 + step)""",
}
"""The shortest part of each family."""

FURTHER_PARTS = ("logistic", "second_order", "searches", "vertex", "active_set")
"""A part has its name once its class exists. These hold built-in ones that stand outside their family's file."""


class Part:
    """A piece of the descent that can be named in an option or a config: `momentum:beta=0.5`."""

    name: ClassVar[str]
    family: ClassVar[str]
    registry: ClassVar[dict[str, Any]]

    listed: ClassVar[bool] = True
    """Whether it is offered as a choice. One that is not can still be named."""

    claims: ClassVar[dict[str, Any]] = {}
    """What a part may promise about itself, with the cautious value that holds until it does."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if Part in cls.__bases__:
            cls.name = cls.family = cls.__name__.lower()
            cls.registry = {}
            return
        # A subclass may change the formula, so its parent's promises say nothing about it.
        for claim, cautious in cls.claims.items():
            if claim not in vars(cls):
                setattr(cls, claim, cautious)
        cls.name = vars(cls).get("name", re.sub(r"(?<=[a-z])(?=[A-Z].)", "-", cls.__name__).lower())
        if not cls.name:  # an empty name keeps a part out of configs
            return
        taken = () if cls.is_built_in() else [_bare(name) for name, part in cls._known().items() if part.is_built_in()]
        if _bare(cls.name) in taken:
            cls.name = f"my-{cls.name}"
        cls.registry[cls.name] = cls

    def __post_init__(self) -> None:
        part: type = type(self)
        for key, (allowed, optional) in _ranges(part).items():
            value = getattr(self, key)
            if not (optional and value is None):
                allowed.check(f"{self.name}'s {key}", value)
            if allowed.whole and isinstance(value, float):
                object.__setattr__(self, key, int(value))

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("gd_regression.")

    @classmethod
    def _known(cls) -> dict[str, type[Self]]:
        for module in FURTHER_PARTS:
            import_module(f"gd_regression.{module}")
        return cls.registry

    @classmethod
    def choices(cls) -> dict[str, type[Self]]:
        """Every part of this family, by name."""
        return {name: part for name, part in cls._known().items() if part.listed and not isabstract(part)}

    @classmethod
    def named(cls, typed: str) -> type[Self] | None:
        """The part of this name, whatever its case and hyphens. The exact spelling comes first."""
        parts = cls._known()
        return parts.get(typed) or {_bare(name): part for name, part in parts.items()}.get(_bare(typed))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """The keys that the part takes, each with its default."""
        part: type = cls
        return _defaults(part)

    @classmethod
    def parse(cls, spec: object) -> Self:
        """Make a part from `name:key=value,…`, a mapping with a `name`, its class, or itself."""
        if isinstance(spec, cls):
            return spec
        if isinstance(spec, type) and issubclass(spec, cls):
            return spec.built({})
        if is_function(spec):
            raise function_as_part(spec, [cls.family])
        if isinstance(spec, str):
            spec = _split(spec)
        if not isinstance(spec, Mapping) or "name" not in spec:
            raise InputError(f"{spec!r} names no {cls.family}. {suggestion('', cls.choices())}")
        values = dict(spec)
        typed = str(values.pop("name"))
        part = cls.named(typed)
        if part is None:
            raise InputError(f"Unknown {cls.family} {typed!r}. {suggestion(typed, cls.choices())}")
        return part.built(values)

    @classmethod
    def built(cls, values: Mapping[str, Any]) -> Self:
        if missing := sorted(getattr(cls, "__abstractmethods__", ())):
            raise InputError(f"{cls.__name__} is unfinished. Give it a method called {' and '.join(missing)}.")
        cls.check_keys(values)
        for key, default in cls.defaults().items():
            if default is Parameter.empty and key not in values:
                raise InputError(f"{cls.name} needs a value for {key}: write {cls.name}:{key}=VALUE.")
        return cls(**values)

    @classmethod
    def check_keys(cls, values: Mapping[str, Any]) -> None:
        keys = cls.defaults()
        for key in values:
            if key not in keys:
                remedy = suggestion(key, keys) if keys else "It takes none."
                raise InputError(f"{cls.name} has no setting {key!r}. {remedy}")

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each key."""
        return {key: getattr(self, key) for key in self.defaults() if hasattr(self, key)}

    def changed(self, **values: Any) -> Self:
        """A copy with other values, which may be arrays holding one value for each run."""
        self.check_keys(values)
        part = copy(self)
        for key, value in values.items():
            object.__setattr__(part, key, value)
        part.__post_init__()
        return part

    def __str__(self) -> str:
        defaults = self.defaults()
        pairs = [
            f"{key}={float(value)!r}".removesuffix(".0") if isinstance(value, float) else f"{key}={value}"
            for key, value in self.settings.items()
            if not np.array_equal(value, defaults[key])
        ]
        return f"{self.name}:{','.join(pairs)}" if pairs else self.name


def is_function(given: object) -> bool:
    return callable(given) and not isinstance(given, type | Part)


def function_as_part(function: object, families: list[str]) -> InputError:
    classes = "\n\n".join(SUBCLASSES[family] for family in families)
    return InputError(
        f"{getattr(function, '__name__', 'That')} is a function, but a part is a class. Put your formula into "
        f"{'this one' if len(families) == 1 else 'one of these'}, and give the class:\n\n{classes}\n\n"
        "To have a whole step or gradient function checked, use gd.diagnose(data, function)."
    )


@cache
def _defaults(part: type) -> dict[str, Any]:
    keys = signature(part, annotation_format=Format.FORWARDREF).parameters.values()
    return {key.name: key.default for key in keys if key.kind not in (key.VAR_POSITIONAL, key.VAR_KEYWORD)}


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).casefold()


def _split(spec: str) -> dict[str, Any]:
    name, _, rest = spec.partition(":")
    values: dict[str, Any] = {"name": name.strip()}
    for pair in filter(str.strip, rest.split(",")):
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"Cannot read {pair.strip()!r} in {spec!r}: write name:key=value,key=value.")
        values[key.strip().replace("-", "_")] = _number_or_text(text.strip())
    return values


def _number_or_text(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)


@cache
def _ranges(part: type) -> dict[str, tuple[Range, bool]]:
    """Each field's range, and whether it may also be None."""
    ranges = {}
    # A user's hints may name types that exist only for a type checker.
    declared = (get_annotations(base, format=Format.FORWARDREF) for base in reversed(part.__mro__))
    hints = {key: hint for each in declared for key, hint in each.items()}
    for key, hint in hints.items():
        optional = type(None) in get_args(hint)
        for extra in get_args(get_args(hint)[0] if optional else hint):
            if isinstance(extra, Range):
                ranges[key] = (extra, optional)
    return ranges
