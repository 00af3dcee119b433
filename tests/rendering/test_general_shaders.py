"""A frame with many kinds of material draws them with a few general shaders, to the same bytes."""

import itertools

import numpy as np
import pytest

from gltf_builder import SQUARE_UVS, Gltf
from stage import job, sun

PBR = "pbrMetallicRoughness"
COLOR, ROUGHNESS = "baseColorTexture", "metallicRoughnessTexture"
NORMAL, OCCLUSION, EMISSION = "normalTexture", "occlusionTexture", "emissiveTexture"
NORMALS = {"NORMAL": [[0.6, 0, 0.8], [0, 0.6, 0.8], [0, 0, 1], [-0.6, 0, 0.8]]}
TANGENTS = {**NORMALS, "TANGENT": [[0.8, 0.6, 0, -1]] * 4}
COLORS = {"COLOR_0": [[1, 0, 0, 1], [0, 1, 0, 0.5], [0, 0, 1, 1], [1, 1, 1, 0.9]]}
TURNED = {"KHR_texture_transform": {"rotation": 0.5, "scale": [2, 3]}}

# Between them, they have each map and each switch both on and off in one general shader.
SUBJECTS = [
    dict(maps=[COLOR, NORMAL], attributes=TANGENTS),
    dict(maps=[ROUGHNESS, OCCLUSION], attributes=NORMALS),
    dict(maps=[NORMAL, EMISSION], attributes=COLORS, extensions=TURNED, from_behind=True),
    dict(maps=[COLOR], mode="MASK"),
    dict(maps=[OCCLUSION], mode="MASK", attributes=COLORS),
    dict(maps=[COLOR], mode="BLEND", attributes=NORMALS),
    dict(maps=[ROUGHNESS, NORMAL, OCCLUSION, EMISSION], mode="BLEND", alpha=0.6),
]


def add_square(gltf, x, y, maps, attributes=(), extensions=(), mode="OPAQUE", **more):
    pbr = {"baseColorFactor": [0.9, 0.7, 0.3, more.get("alpha", 1)], "metallicFactor": 0.4}
    material = {PBR: pbr, "alphaMode": mode, "emissiveFactor": [0.1, 0.2, 0.3]}
    for name in maps:
        texture = {"index": 0, "extensions": dict(extensions), "strength": 0.7}
        (pbr if name in (COLOR, ROUGHNESS) else material)[name] = texture
    behind = more.get("from_behind", False)
    number = gltf.add("materials", doubleSided=behind, **material)
    mesh = gltf.mesh(TEXCOORD_0=SQUARE_UVS, material=number, **dict(attributes))
    rotation = [0, 0.96, 0, 0.28] if behind else [0, 0.28, 0, 0.96]
    gltf.root(mesh=mesh, translation=[x + behind, y, 0], rotation=rotation)


def catalogue(varied):
    """The subjects above, and below them squares that have either many mixes of maps or none."""
    gltf = Gltf()
    gltf.texture(np.random.default_rng(1).integers(60, 256, (32, 32, 4), np.uint8))
    gltf["samplers"][0].clear()
    for place, subject in enumerate(SUBJECTS):
        add_square(gltf, place - 4, 0.1, **subject)
    mixes = itertools.combinations([COLOR, ROUGHNESS, NORMAL, OCCLUSION, EMISSION], 3)
    for place, maps in enumerate(mixes):
        add_square(gltf, 0.7 * place - 4, -1.1, maps if varied else [], NORMALS)
    return {"model.glb": gltf.glb()}


@pytest.mark.once
def test_other_objects_materials_change_no_byte(client):
    camera = {"position": [0, 0, 9], "look_at": [0, 0, 0], "fov": 16}
    settings = {"gbuffer": "precise96", "samples": 4}
    outputs = ["radiance", "target0", "target1", "target2"]
    scene = job([{"model": "model.glb"}], outputs, camera, (192, 56), settings)
    scene["scene"].update(lights=[sun([1, -1, -2])], environment="studio")
    for varied in False, True:
        choices = client.plan(scene, catalogue(varied))["choices"]
        assert any(choice["value"] == "general" for choice in choices) == varied
    specialised, general = (client.render(scene, catalogue(varied)) for varied in (False, True))
    assert np.mean(general["radiance"][:28] > 0) > 0.3
    for name in outputs:
        assert np.array_equal(specialised[name][:28], general[name][:28]), name
