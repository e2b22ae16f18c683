"""A program written against a release keeps working: today's surface may only add to the recorded one."""

import json

import pytest
from promises import surface

import termweave

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


@pytest.fixture
def promised(release):
    return json.loads((release / "surface.json").read_text())


def test_classes_keep_their_bases_attributes_and_values(promised):
    today = surface.describe_library()
    for name, old in promised["library"].items():
        assert set(old["bases"]) <= set(today[name]["bases"]), name
        assert set(old["attributes"]) <= set(today[name]["attributes"]), name
        assert old["values"].items() <= today[name]["values"].items(), name


def test_methods_accept_every_call_that_they_did(promised):
    today = surface.describe_library()
    for name, old_class in promised["library"].items():
        for method, old in old_class["methods"].items():
            new, place = today[name]["methods"][method], f"{name}.{method}"
            positional = [parameter for parameter in old if parameter["kind"] in POSITIONAL]
            assert new[: len(positional)] == positional, place
            assert all(parameter in new for parameter in old), place
            added = [parameter for parameter in new if parameter not in old]
            assert all(one["default"] or one["kind"].startswith("VAR_") for one in added), place


def test_an_input_error_keeps_its_attributes():
    error = termweave.InputError("is empty", "a.csv", 3)
    assert (error.cause, error.file, error.line) == ("is empty", "a.csv", 3)


def assert_accepts(place, old, new):
    """Of parameters by name: each old one takes all that it took, and nothing more is demanded."""
    for name, parameter in old.items():
        assert name in new, f"{place} has lost {name}"
        for key in parameter.keys() - {"required", "choices", "repeats"}:
            assert new[name][key] == parameter[key], f"{place}: the {key} of {name} has changed"
        assert new[name].get("repeats") or not parameter.get("repeats"), f"{place} takes {name} only once"
        if choices := new[name]["choices"]:
            assert parameter["choices"], f"{place} has restricted {name}"
            assert set(parameter["choices"]) <= set(choices), f"{place} has restricted {name}"
    for name, parameter in new.items():
        parent = name.rpartition(".")[0]
        if parameter["required"] and (not parent or parent in old):
            assert name in old and old[name]["required"], f"{place} now requires {name}"


def test_commands_accept_every_argument_and_flag_that_they_did(promised):
    today = json.loads(json.dumps(surface.describe_commands(), default=str))
    for command, old in promised["commands"].items():
        assert_accepts(command, old, today[command])


def test_routes_take_and_give_every_field_that_they_did(promised, server):
    today = surface.describe_routes(server("GET", "/openapi.json").json())
    for route, old in promised["routes"].items():
        assert_accepts(route, old["takes"], today[route]["takes"])
        assert set(old["gives"]) <= set(today[route]["gives"]), route


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("HEAD", "/"), ("GET", "/page/icon.svg")])
def test_the_routes_that_the_schema_leaves_out(server, method, path):
    assert server(method, path).status_code == 200
