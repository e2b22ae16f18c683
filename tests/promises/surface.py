"""Describes the public surface of whichever termweave is imported, as plain data."""

import dataclasses
import inspect
from enum import Enum
from typing import Literal, get_args, get_origin

import typer.main

import termweave
from termweave.cli.app import build

_SPECIAL_METHODS = ("__init__", "__iter__", "__len__", "__bool__")
_NOT_PROMISED = ("Translator.__init__",)  # its docstring says to use `load`


def describe_library():
    return {name: _describe_class(getattr(termweave, name)) for name in termweave.__all__}


def _describe_class(cls):
    bases = [base for base in cls.__mro__[1:] if base.__module__ == "builtins" or base.__name__ in termweave.__all__]
    described = {"bases": [base.__name__ for base in bases], "attributes": [], "methods": {}, "values": {}}
    if issubclass(cls, Enum):
        return described | {"values": {member.name: member.value for member in cls}}
    if dataclasses.is_dataclass(cls):
        described["attributes"] = [field.name for field in dataclasses.fields(cls)]
    for name, member in inspect.getmembers(cls):
        if (name.startswith("_") and name not in _SPECIAL_METHODS) or f"{cls.__name__}.{name}" in _NOT_PROMISED:
            continue
        if isinstance(member, property):
            described["attributes"].append(name)
        elif inspect.isfunction(member) or inspect.ismethod(member):
            parameters = inspect.signature(member).parameters.values()
            described["methods"][name] = [_describe_parameter(parameter) for parameter in parameters]
    return described


def _describe_parameter(parameter):
    default = None if parameter.default is parameter.empty else repr(parameter.default)
    return {"name": parameter.name, "kind": parameter.kind.name, "default": default}


def describe_commands(command=None, name="termweave"):
    """Each command's options under every spelling, and its arguments under their position."""
    command = command or typer.main.get_command(build())
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    parameters = {f"argument {number}": _describe_option(one) for number, one in enumerate(arguments, 1)}
    for option in command.params:
        if option not in arguments:
            parameters |= dict.fromkeys([*option.opts, *option.secondary_opts], _describe_option(option))
    described = {name: parameters}
    for word, subcommand in getattr(command, "commands", {}).items():
        described |= describe_commands(subcommand, f"{name} {word}")
    return described


def _describe_option(option):
    annotation = option.type_descriptor.annotation
    return {
        "required": option.required,
        "takes_value": not getattr(option, "is_flag", False),
        "default": option.default,
        "choices": list(get_args(annotation)) if get_origin(annotation) is Literal else [],
        "repeats": option.multiple or option.nargs == -1,
        "variable": option.envvar,
    }


def describe_routes(openapi):
    """Each route's parameters, the fields of its body under each media type, and those of its answers."""
    schemas, described = openapi["components"]["schemas"], {}
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            takes, gives = {}, []
            for parameter in operation.get("parameters", ()):
                name = f"{parameter['in']} {parameter['name']}"
                takes |= _describe_fields(name, parameter["schema"], parameter.get("required", False), schemas)
            for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
                takes |= _describe_fields(media_type, body["schema"], False, schemas)
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    schema = response.get("content", {}).get("application/json", {}).get("schema", {})
                    gives += _describe_fields(status, schema, False, schemas)
            described[f"{method.upper()} {path}"] = {"takes": takes, "gives": gives}
    return described


def _describe_fields(name, schema, required, schemas, enclosing=()):
    """A schema and all that it nests, by dotted names."""
    described = {name: {"required": required, "choices": [], "default": schema.get("default")}}
    shapes = [schema]
    for shape in shapes:
        if (reference := shape.get("$ref")) and reference not in enclosing:
            enclosing = (*enclosing, reference)
            shapes.append(schemas[reference.rpartition("/")[2]])
        shapes += shape.get("anyOf", ())
        shapes += [inner for key in ("items", "additionalProperties") if isinstance(inner := shape.get(key), dict)]
        described[name]["choices"] += shape.get("enum", ())
        for field, inner in shape.get("properties", {}).items():
            is_required = field in shape.get("required", ())
            described |= _describe_fields(f"{name}.{field}", inner, is_required, schemas, enclosing)
    return described
