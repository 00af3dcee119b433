"""What a client is told about a faulty job, and about fields that have no effect."""

import json

import pytest

from faulty_jobs import BOX, FAULTS_OF_FORM, FAULTS_OF_MEANING, UNUSED, objects


@pytest.mark.parametrize("job, path, words", FAULTS_OF_FORM + FAULTS_OF_MEANING)
def test_a_fault_names_its_field_and_cause(refusal, job, path, words):
    error = refusal(job)
    assert (error.code, error.path) == ("invalid_job", path)
    assert words in error.message


@pytest.mark.parametrize(
    "job, path",
    [
        ({"width": 8193}, "width"),
        ({"frames": {"turntable": 100_001}}, "frames.turntable"),
        ({"frames": {"animate": {"end": 1e9}}}, "frames.animate"),
        (objects(*[BOX] * 65_536), "scene.objects"),
        ({"scene": {"lights": [{"type": "point"}] * 16_385}}, "scene.lights"),
        ({"width": 8192, "height": 8192, "outputs": ["normal", "position", "id"]}, "outputs"),
    ],
)
def test_one_past_a_limit_is_refused(refusal, job, path):
    error = refusal(job)
    assert (error.code, error.path) == ("limit", path)


def test_another_version_is_unsupported_whatever_its_fields(refusal):
    error = refusal({"holograms": True, "version": 2})
    assert (error.code, error.path) == ("unsupported", "version")


@pytest.mark.parametrize(
    "text, path, words",
    [
        ('{"scene":{"time":1e999}}', "scene.time", "not finite"),
        ('{"scene":{"materials":{"a":{},"a":{}}}}', "scene.materials.a", "duplicate key"),
    ],
)
def test_what_json_lets_through_is_refused(client, text, path, words):
    client.socket.sendall(f'{{"op":"render","id":1,"job":{text}}}\n'.encode())
    error, _ = client.receive()
    assert (error["code"], error["path"]) == ("invalid_job", path)
    assert words in error["message"]


@pytest.mark.parametrize("job, path", UNUSED)
def test_a_field_with_no_effect_gets_a_warning(render, job, path):
    (warning,) = render({"width": 8, "height": 8, **job}).warnings
    assert warning.startswith(path) and "has no effect" in warning


def test_objects_may_share_an_id_that_they_ask_for(render):
    pair = [{**BOX, "id": 1, "position": [x, 0, 0]} for x in (-1, 1)]
    ids = render(objects(*pair, width=32, height=16, outputs=["id:npy"]))["id"]
    assert set(ids[:, :16].flat) == set(ids[:, 16:].flat) == {0, 1}


def test_letter_case_comments_and_real_sizes_change_nothing(render):
    plain = {
        "width": 32,
        "height": 24,
        "scene": {"objects": [{"shape": "cone", "material": {"color": "#c86432"}}]},
        "settings": {"tone_map": "aces"},
        "outputs": ["color:png"],
    }
    typed = {**json.loads(json.dumps(plain).upper()), "WIDTH": 32.0, "$schema": "", "Comment": [1]}
    assert render(typed).frames[0]["color"].data == render(plain).frames[0]["color"].data
