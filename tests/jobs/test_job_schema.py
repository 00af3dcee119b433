"""The JSON Schema and docs/job.md say what the parser does."""

import copy
import json
import re
import subprocess

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faulty_jobs import FAULTS_OF_FORM, FAULTS_OF_MEANING, IDENTITY, UNUSED
from wire import BUILD, ROOT

SCHEMA_FILE, REFERENCE = ROOT / "docs/job.schema.json", ROOT / "docs/job.md"
SCHEMA = json.loads(SCHEMA_FILE.read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)

# It names a file that the server lacks, so that parsing it ends in missing_files. No two of its
# values constrain each other in a way that a schema cannot say.
RICH = {
    "version": 1,
    "width": 8,
    "height": 8,
    "scene": {
        "materials": {"m": {"color": "#102030", "emission": [2, 2, 2], "uv_scale": 2}},
        "objects": [
            {"model": "absent.glb", "animation": 0, "parts": {"p": {"label": 2, "visible": True}}},
            {"shape": "torus", "segments": 8, "scale": [1, 2, 3], "material": {"mapping": "flat"}},
            {"model": "absent.glb", "matrix": IDENTITY, "variant": "red"},
        ],
        "lights": [{"type": "spot", "range": 2, "color": [1, 1, 1], "shadows": False}],
        "ambient": {"sky": [1, 1, 1, 1]},
        "environment": {"rotation": 90},
        "background": "transparent",
    },
    "camera": {"orbit": {"elevation": 10, "target": [0, 0, 0]}, "intrinsics": {"fx": 9, "fy": 9}},
    "settings": {"samples": 9, "ssao": {"samples": 8}, "alpha_threshold": 0.5},
    "post": ["fxaa", {"effect": "dof", "focus": 2}],
    "outputs": [{"channel": "normal", "space": "world", "name": "n"}, "id:png16"],
    "frames": {"turntable": 1},
    "test": {"tolerance": 1},
}
ODD_VALUES = [None, True, -1, 0, 0.5, 1, 3, 300, 1e30, "", "x", "#ffffff", [], [1], [1, 1, 1], {}]


def describe(what, **arguments):
    return subprocess.check_output([BUILD / "describe-job", what], text=True, **arguments)


def test_the_schema_and_the_reference_are_those_of_the_tables():
    advice = "run `make update-job-docs`"
    assert describe("schema") == SCHEMA_FILE.read_text(), advice
    assert describe("reference", input=REFERENCE.read_text()) == REFERENCE.read_text(), advice
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_the_schema_refuses_each_fault_of_form_and_no_other_job():
    assert [job for job, *_ in FAULTS_OF_FORM if VALIDATOR.is_valid(job)] == []
    others = [job for job, *_ in FAULTS_OF_MEANING + UNUSED if "Name" not in str(job)]
    assert [job for job in others if not VALIDATOR.is_valid(job)] == []


def test_the_examples_fit_the_schema():
    for file in (ROOT / "examples").rglob("*.json"):
        VALIDATOR.validate(json.loads(file.read_text()))
    VALIDATOR.validate(RICH)


MANUAL = REFERENCE.read_text() + (ROOT / "docs/recipes.md").read_text()


@pytest.mark.parametrize("text", re.findall(r"```json\n(.*?)```", MANUAL, re.S))
def test_the_jobs_in_the_manual_render(render, refusal, text):
    job = {**json.loads(text), "width": 16, "height": 16}
    VALIDATOR.validate(job)
    if "chair.glb" in text:
        assert refusal(job).reply["files"] == ["chair.glb"]
    else:
        result = render(job)
        assert result["color"][..., 3].any() and result.warnings == []


def places(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        yield *path, key
        if isinstance(member, (dict, list)) and key != "matrix":
            yield from places(member, (*path, key))


@settings(max_examples=400)
@given(st.sampled_from(list(places(RICH))), st.sampled_from(ODD_VALUES))
def test_schema_and_parser_agree_on_any_one_changed_value(client, place, value):
    job = holder = copy.deepcopy(RICH)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    client.send({"op": "render", "id": 1, "job": job})
    while (reply := client.receive()[0])["type"] == "frame":
        pass
    if "unknown material" not in reply.get("message", ""):
        refused = reply.get("code") in ("invalid_job", "unsupported", "limit")
        assert VALIDATOR.is_valid(job) != refused, reply
