"""What a Python program can rely on, one fact a line."""

import dataclasses
import inspect
import tempfile
import typing

import cenote
import cenote.errors
import cenote.ray

PROTOCOLS = {"__arrow_c_schema__", "__arrow_c_stream__", "__bool__", "__enter__", "__exit__", "__iter__"}


def function_lines(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{name}() needs ({', '.join(each.name for each in named if each.default is each.empty)})"
    yield f"{name}() returns {function.__annotations__.get('return')}"
    for position, each in enumerate(parameters, 1):
        if each not in named:
            yield f"{name}() takes {each.annotation}"
            continue
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{name}() takes {each.name}" + ("" if each.default is each.empty else f"={each.default!r}")
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name}() argument {position} is {each.name}"


def class_lines(name, kind):
    """Constructors are left out: functions and methods make the objects."""
    if typing.is_typeddict(kind):
        yield from (f"{name} may have {key}" for key in kind.__optional_keys__)
        yield f"{name} needs ({', '.join(sorted(kind.__required_keys__))})"
        return
    yield f"{name} is a class"
    for base in kind.__mro__[1:-1]:
        if base.__name__ in cenote.__all__ or base.__module__ == "builtins":
            yield f"{name} is a kind of {base.__name__}"
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name} is an attribute" for field in dataclasses.fields(kind))
    # What a public base has is recorded there, unless this class changes it.
    public_bases = [base for base in kind.__mro__[1:] if base.__name__ in cenote.__all__]
    for member, value in inspect.getmembers(kind):
        if member.startswith("_") and member not in PROTOCOLS:
            continue
        if any(getattr(base, member, ...) is value for base in [*public_bases, list, OSError]):
            continue
        if inspect.isfunction(value):
            yield from function_lines(f"{name}.{member}", value)
        else:
            yield f"{name}.{member} is an attribute"


def attribute_lines():
    """Those that only an instance has."""
    with tempfile.TemporaryDirectory() as folder:
        catalog = cenote.connect(folder)
        table = catalog.create_table("t", "id INT")
        for instance in (cenote.Error(""), catalog, table, table.scan(), table.changes()):
            public = [name for name in vars(instance) if not name.startswith("_")]
            yield from (f"cenote.{type(instance).__name__}.{name} is an attribute" for name in public)


def lines():
    found = {*attribute_lines(), f"cenote.__version__ is a {type(cenote.__version__).__name__}"}
    found |= {f"cenote.errors has {name}" for name in cenote.errors.__all__ if hasattr(cenote.errors, name)}
    for module in (cenote, cenote.ray):
        for name in module.__all__:
            value = getattr(module, name)
            found.update(
                (class_lines if inspect.isclass(value) else function_lines)(f"{module.__name__}.{name}", value)
            )
    return found
