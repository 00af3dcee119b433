"""The public sample models under DEFERD_TEST_DATA."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from wire import BUILD, ROOT, JobError

SUFFIXES = {".gltf", ".glb", ".obj", ".ply", ".stl"}
REFUSED = {
    "Compatibility_04.gltf": "2.1",
    "Compatibility_05.gltf": "FAKE_materials_quantumRendering",
}


def silhouette(render, name, **fields):
    scene = {"objects": [{"model": str(name)}]}
    job = {"width": 128, "height": 128, "scene": scene, "outputs": ["id:npy"], **fields}
    return render({**job, "settings": {"samples": 1}})


@pytest.mark.parametrize("folder", ["models", "asset-generator"])
def test_every_model_shows_or_names_what_it_needs(render, data, folder):
    paths = [path for path in (data / folder).rglob("*") if path.suffix.lower() in SUFFIXES]
    assert paths
    refused = set()
    for path in sorted(paths):
        try:
            ids = silhouette(render, path.relative_to(data))["id"]
        except JobError as error:
            assert error.code == "unsupported", error.message
            assert REFUSED[path.name] in error.message
            refused.add(path.name)
        else:
            # This one's alpha is below its cut-off everywhere.
            assert ids.any() != (path.name == "Material_AlphaMask_03.gltf"), path
    assert refused == REFUSED.keys() & {path.name for path in paths}


def test_a_product_s_ktx2_textures_are_all_read(render, data):
    result = silhouette(render, "models/StainedGlassLamp/StainedGlassLamp.gltf", outputs=["albedo"])
    assert len(np.unique(result["albedo"].reshape(-1, 3), axis=0)) > 300
    assert not any("texture" in text for text in result.warnings)


@pytest.mark.parametrize(
    "plain, packed",
    [
        ("Box/Box.gltf", "Box/draco/Box.gltf"),
        ("RiggedSimple/RiggedSimple.gltf", "RiggedSimple/draco/RiggedSimple.gltf"),
        (
            "MorphPrimitivesTest/MorphPrimitivesTest.glb",
            "MorphPrimitivesTest/draco/MorphPrimitivesTest.gltf",
        ),
        (
            "AnimatedMorphCube/AnimatedMorphCube.glb",
            "AnimatedMorphCube/quantized/AnimatedMorphCube.gltf",
        ),
    ],
)
def test_a_packed_model_has_its_plain_silhouette(render, data, plain, packed):
    frames = [{"time": 0}, {"time": 1}]
    expected = silhouette(render, f"models/{plain}", frames=frames)
    actual = silhouette(render, f"models/{packed}", frames=frames, camera=expected.camera)
    for ours, theirs in zip(actual.frames, expected.frames):
        a, b = ours["id"].array > 0, theirs["id"].array > 0
        assert (a & b).sum() / (a | b).sum() > 0.99


def test_meshopt_has_the_silhouette_of_its_fallback(render, data):
    folder = data / "models/MeshoptBox"
    text = (folder / "meshopt-fallback.gltf").read_text()
    document = json.loads(text)
    for item in document["buffers"] + document["bufferViews"]:
        item.pop("extensions", None)
    files = {buffer["uri"]: (folder / buffer["uri"]).read_bytes() for buffer in document["buffers"]}
    files["plain.gltf"] = json.dumps(document).encode()
    expected = silhouette(lambda job: render(job, files), "plain.gltf")["id"]
    assert expected.any()
    for name in "meshopt-fallback.gltf", "meshopt-no-fallback.gltf":
        assert np.array_equal(silhouette(render, f"models/MeshoptBox/{name}")["id"], expected)


@pytest.mark.once
def test_renders_are_as_close_to_the_sample_viewer_as_three_js(data, tmp_path):
    environment = {"PYTHONPATH": ROOT / "clients/python", "DEFERD_PROGRAM": BUILD / "deferd"}
    command = [sys.executable, "-B", ROOT / "tools/fidelity.py", data, "--output", tmp_path]
    subprocess.run(command, env={**os.environ, **environment}, check=True)
    scores = json.loads((tmp_path / "scores.json").read_text())
    judged = [score for score in scores if not score["apart"] and score["limit"] is None]
    assert len(judged) >= 25
    assert np.median([score["to_viewer"] for score in judged]) <= -26.6
    assert [score for score in judged if score["to_nearest"] > -22 or score["overlap"] < 0.97] == []
    materials = [score for score in scores if score["limit"] is not None]
    assert len(materials) >= 12
    assert np.median([score["to_reference"] for score in materials]) <= -21.7  # Filament's
    assert [s for s in materials if s["to_reference"] > s["limit"] and not s["apart"]] == []
    shadowed = json.loads((tmp_path / "shadows.json").read_text())
    assert [s["to_path_tracer"] < s["its_distance"] for s in shadowed] == [True, True]
    assert all(score["name"] in (tmp_path / "index.html").read_text() for score in scores)


def test_up_axis_does_not_turn_a_z_up_collada_file_twice(render, data):
    link = str(next(data.glob("robots/**/visual/link0.dae")).relative_to(data))
    objects = [{"model": link}, {"model": link, "up_axis": "z"}]
    job = {"width": 16, "height": 16, "scene": {"objects": objects}, "outputs": ["id"]}
    first, second = render(job).done["objects"]
    assert first["bounds"] == second["bounds"]
