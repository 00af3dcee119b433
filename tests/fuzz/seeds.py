"""The inputs that each fuzz target starts from."""

import io
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from gltf_builder import SQUARE, SQUARE_INDICES, SQUARE_UVS, Gltf, draco_square, square
from gltf_cases import meshopt_square, morphing, skinned
from image_files import dds
from ktx2_files import ZLIB, ZSTANDARD, etc1s_file, ktx2, uastc_file
from model_files import ENCODINGS, INDICES, MAP_FILES, OBJ, WHOLE_FILES, XYZ, ply, ply_square
from urdf_files import arm, joint, link, paint, robot, showing, tag, visual

ROOT = Path(__file__).resolve().parents[2]
UPLOAD = "1" * 64
IDENTITY = np.eye(4).tolist()


def npy(values: Any, dtype: str) -> bytes:
    file = io.BytesIO()
    np.save(file, np.asarray(values).astype(dtype))
    return file.getvalue()


def forms() -> list[bytes]:
    parts = [
        b'name="job"\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{}',
        b"name=f;\r\n filename*=utf-8''%C3%A1.bin\r\n\r\n\r\n--Xy",
        b'name="=?utf-8?B?w6E=?="; filename="a\\"\xe1"\r\n',
        b"name=f\r\nContent-Type: multipart/mixed; boundary=Y\r\n\r\n"
        b"--Y\r\nContent-Disposition: file; filename=a\r\n\r\nb\r\n--Y--",
        b'name=f; filename=""\r\n\r\n',
        b"name=a.b\r\nContent-Transfer-Encoding: base64\r\n\r\nw6\r\nE=",
        b"name=a.b\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n=C3=\r\n=A1",
    ]
    framed = [b"--X \r\nContent-Disposition: form-data; " + part + b"\r\n" for part in parts]
    bodies = [*framed, b"preamble\r\n" + b"".join(framed)]
    head = b'multipart/form-data; boundary="X"; q=0.5, */*\0'
    return [head + body + b"--X--\r\nepilogue" for body in bodies]


def shop_job() -> dict[str, Any]:
    """With every field of a material, at a value that its kind in the schema allows."""
    schema = json.loads((ROOT / "docs/job.schema.json").read_text())
    properties = schema["definitions"]["material"]["properties"]
    fields = {name: kind for name, kind in properties.items() if isinstance(kind, dict)}
    material: dict[str, Any] = {name: 1 for name in fields if fields[name].get("type") == "number"}
    material |= {name: "a.png" for name in fields if name.endswith("_map") and name != "height_map"}
    material |= {name: "#808080" for name in fields if name.endswith("_color")}
    material |= {"edges": {"angle": 0, "width": 2}, "alpha_mode": "mask", "double_sided": True}
    material["anisotropy_rotation"] = -1
    model = {"model": "a.glb", "origin": "bottom", "normalize": True, "material": material}
    lights = [{"type": "directional", "angle": 2}, {"type": "spot", "radius": 1, "even": True}]
    scene = {"objects": [model], "lights": lights, "ground": {"height": 0, "shadow": 0.5}}
    return {
        "scene": {**scene, "environment": {"shadows": True}, "background": {"image": "a.jpg"}},
        "camera": {"from_model": 0},
        "frames": {"spin": 3, "pivot": [0, 0, 0]},
        "only_frame": 1,
        "settings": {"shadow_size": 256, "exposure": 2, "tone_map": "aces", "compression": "small"},
        "outputs": [{"channel": "color", "format": "jpeg", "quality": 9, "component": 1}],
        "files": {"a.png": {"names": ["b/a.png"], "folder": "b"}},
    }


def robot_job() -> dict[str, Any]:
    arm = {"name": "r", "model": "r.urdf", "up_axis": "z", "joints": {"j": 1, "ball": [0, 0, 0, 1]}}
    lines = {"positions": SQUARE, "mode": "lines"}
    held = {"mesh": lines, "parent": "r", "in_data": False, "material": {"unlit": True}}
    lens = {"fx": 9, "fy": 9, "cy": 1, "model": "fisheye", "distortion": [0.1, 0, 0, 0]}
    cameras = {
        "wrist": {"parent": {"object": "r", "node": "hand"}, "intrinsics": lens, "width": 8},
        "top": {"ortho_height": "fit", "margin": 0, "orbit": {"target": [0, 0, 0], "distance": 2}},
    }
    change = {"objects": {"r": {"joints": {"j": 2}}}, "cameras": {"top": {"fov": 9}}}
    depth = {"channel": "depth", "format": "png16", "unit": 0.01}
    flow = {"channel": "flow", "format": "npy", "stack": True}
    smooth = {"mesh": {"positions": SQUARE[:3], "normals": "smooth"}}
    return {
        "scene": {"up": "z", "objects": [arm, held, smooth]},
        "cameras": cameras,
        "frames": [change, {"settings": {"alpha_threshold": 1, "reconstruct": "frustum"}}],
        "outputs": [depth, flow, "annotations", "object_position:exr"],
    }


def jobs() -> list[bytes]:
    part = {"id": 9, "label": 2, "visible": True, "material": "paint"}
    model = {"name": "a", "model": "é.glb", "parts": {"leg": part}, "animation": 0, "variant": "v"}
    mesh = {"positions": SQUARE, "indices": SQUARE_INDICES, "uvs": SQUARE_UVS, "normals": SQUARE}
    maps: dict[str, Any]
    maps = {"color_map": "a.png", "height_map": "b.png", "mapping": "pom", "uv_scale": [2, 1]}
    scene = {"objects": [model], "materials": {"paint": {"color": "#ff000080", **maps}}}
    change = {"objects": {"a": {"rotation": [0, 0, 0, 1], "material": {"metallic": 1}}}, "time": 1}
    light = {"lights": [{"type": "spot"}], "ambient": {"sky": [1, 1, 1]}, "environment": "a.hdr"}
    lens = {"pose": IDENTITY, "axes": "opencv", "intrinsics": {"fx": 9, "fy": 9, "cx": 1}}
    output = {"channel": "normal", "format": "png", "space": "world", "range": [0, 1], "name": "n"}
    ours: list[dict[str, Any]] = [
        shop_job(),
        robot_job(),
        {"scene": scene, "frames": [change, light, {"camera": {"fit": ["a"], "ortho_height": 2}}]},
        {"scene": scene, "frames": {"animate": {"fps": 2, "start": 0, "end": 2}}, "camera": lens},
        {"frames": {"turntable": 3}, "camera": {"orbit": {"azimuth": 1}, "near": 1, "far": 2}},
        {"outputs": ["depth:png16", output], "post": ["fxaa", {"effect": "dof", "focus": 1}]},
        {"version": 1, "settings": {"ssao": {"samples": 8}, "samples": 4, "gbuffer": "xyz96"}},
        {"scene": {"objects": [{"mesh": mesh, "matrix": IDENTITY}]}, "test": {"tolerance": 0}},
    ]
    uploading = {
        "scene": {"objects": [{"mesh": {"positions": "p.npy", "colors": "p.npy"}}]},
        "files": {"p.npy": UPLOAD, "none": None},
    }
    manual = (ROOT / "docs/job.md").read_bytes()
    return [
        *(json.dumps(job).encode() for job in ours),
        json.dumps(uploading).encode() + b"\0" + npy(np.eye(3), "u1"),
        *(path.read_bytes() for path in sorted((ROOT / "examples").rglob("*.json"))),
        *re.findall(rb"```json\n(.*?)```", manual, re.S),
    ]


def streams() -> list[bytes]:
    return [
        b'{"op":"render","id":1,"job":{"comment":"\\"}","post":[{}]}}\n{"op":"cancel","id":1}\n',
        b'{"op":"put","id":"\\u00e9","sha256":"%s","bytes":3}\nabc\n' % UPLOAD.encode(),
        b'\xef\xbb\xbf{"op":"auth","token":"t"}\r\n\r\n{"id":1.0e1,"OP":"status"}\n',
        b'{"id":2,"bytes":1,"job":"' + b"x" * 600 + b'"}\n.{"op":"status"}\n',
        b'{"op":"pick","x":1,"y":2,"view":"a","frame":1,"job":{}}\n{"op":"info","job":{}}\n',
        b'{"op":"outline","frame":0,"job":{}}\n{"op":"render","first_frame":1,"job":{}}\n',
        b"GET / HTTP/1.1\r\n\r\n",
    ]


def painted() -> Any:
    gltf = square(TEXCOORD_0=SQUARE_UVS, COLOR_0=SQUARE, TANGENT=np.eye(4), material=0, mode=5)
    transform = {"offset": [0, 1], "rotation": 1, "scale": [2, 2], "texCoord": 0}
    texture = gltf.texture([[0]], extensions={"KHR_texture_transform": transform})
    extensions = {
        "KHR_materials_emissive_strength": {"emissiveStrength": 2},
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": texture},
    }
    gltf.material(texture=texture, normalTexture=texture, alphaMode="MASK", extensions=extensions)
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "v"}]}}
    mappings = {"mappings": [{"material": 0, "variants": [0]}]}
    gltf["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": mappings}
    return gltf


def furnished() -> Any:
    gltf = square(indices=None, mode=2)
    light = {"type": "spot", "range": 1, "color": [1, 1, 1], "spot": {"outerConeAngle": 1}}
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1, "zfar": 2})
    gltf.add("cameras", type="orthographic", orthographic={"ymag": 1, "znear": 0, "zfar": 2})
    lamp = gltf.add("nodes", camera=1, extensions={"KHR_lights_punctual": {"light": 0}})
    copies = {"attributes": {"TRANSLATION": 0, "SCALE": 0, "ROTATION": gltf.accessor(np.eye(4))}}
    gltf.root(mesh=0, extensions={"EXT_mesh_gpu_instancing": copies})
    gltf.root(name="rig", camera=0, children=[lamp], matrix=np.eye(4).ravel().tolist())
    return gltf


def sparse() -> Any:
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(gltf.accessor(SQUARE, "i2", padding=2, normalized=True), mode=6))
    gltf["accessors"][0]["sparse"] = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([1, 3])), "componentType": 5121},
        "values": {"bufferView": gltf.view(bytes(range(12)))},
    }
    return gltf


def models() -> list[bytes]:
    morph, skin = morphing(), skinned(2)
    morph.animate(0, "weights", [0, 1], [0, 0, 1, 4])
    skin.animate(1, "rotation", [0, 1], np.eye(4)[2:])
    skin.animate(0, "translation", [0, 1], SQUARE + SQUARE[:2], "CUBICSPLINE")
    ours = [morph, skin, painted(), furnished(), sparse(), draco_square(), meshopt_square()]
    return [
        *(gltf.text(uri="data.bin") + b"\0" + gltf.binary for gltf in ours),
        square().glb(),
        square().text(uri="data:application/octet-stream;base64," + "A" * 80),
    ]


def arrays() -> list[bytes]:
    colors = ["uchar red", "uchar green", "uchar blue"]
    rich = [*XYZ, *colors, "float nx", "float ny", "float nz", "float s", "float t"]
    vertices = (rich, [[*point, 9, 9, 9, 0, 0, 1, 0, 1] for point in SQUARE])
    faces = ([INDICES, *colors, "list uchar float texcoord"], [[[0, 1, 2], 1, 2, 3, [0] * 6]])
    strips = (["list int int vertex_indices"], [[[0, 1, 2, -1, 1, 2, 3]]])
    return [
        *(ply_square(encoding) for encoding in ENCODINGS),
        *(ply(form, "TextureFile a.png", vertex=vertices, face=faces) for form in ENCODINGS),
        ply(vertex=(XYZ, SQUARE), tristrips=strips),
        ply(vertex=vertices),
        *(npy(SQUARE, dtype) for dtype in ("<f2", ">f8", "<i4", "u1")),
        npy(np.asfortranarray(SQUARE), "<f4"),
    ]


def imports() -> list[bytes]:
    far = b'mtllib a.mtl "b c.mtl"\nv 5e5 1 \\\n2 # far\no a b\ng c\nl 1 1\n'
    library = b'newmtl a\nKd 0.2\nTr 1\nmap_Kd -s 2 2 -clamp on "a b.png"\nbump c.png # d\n'
    others = [content for name, content in WHOLE_FILES.items() if not name.endswith(".ply")]
    others += [text.encode() for name, text in MAP_FILES.items() if not name.endswith(".ply")]
    smooth = b"v 0 0 0 1 0 0 1\nv 1 0 0\nv 1 1 0\n#MRGB ff00ff00\ns 1\nf 1 2 3\ns off\nf -1 2/1 1\n"
    return [OBJ.encode(), far, smooth, library, *others]


def ktx2_textures() -> list[bytes]:
    data = bytes(range(240))
    formats = [9, 22, 30, 43, 77, 97, 106, 122, 123, 131, 142, 145]
    return [
        *(uastc_file(18, 15, 3, scheme=scheme) for scheme in (0, ZSTANDARD, ZLIB)),
        uastc_file(5, 5, channels=(5,), orientation="lu", premultiplied=True),
        etc1s_file(45, 30, 6, swizzle="bgr1"),
        etc1s_file(7, 9, channels=(3, 4), grey=1, raw=1),
        *(ktx2(3, 5, [data, data], number, orientation="lu") for number in formats),
    ]


def robots() -> list[bytes]:
    shapes = [tag(name, radius=1, length=2) for name in ("sphere", "cylinder", "capsule")]
    texture = tag("material", tag("texture", filename="package://a/b.png"), name="t")
    looks = [visual(shape, tag("material", name="t"), quat_xyzw=[0, 1, 0, 1]) for shape in shapes]
    mimics = [
        joint(name, "prismatic", "a", name, [0, 1, 0], tag("mimic", joint=leader, offset=1))
        for name, leader in zip("bcd", "cde")
    ]
    mesh = showing("data.bin", paint([1, 0, 0, 0.5], "red"), scale=[1, 2, 3]) + b"\0"
    return [
        *(arm(kind, [1, 1, 1], rpy=[1, 2, 3]) for kind in ("planar", "floating", "spherical")),
        arm("revolute", None, tag("limit", lower=-1, upper=1) + "<!-- a -->"),
        robot(texture, link("a", *looks), *map(link, "bcd"), *mimics),
        mesh + ply_square("ascii"),
        mesh + square().glb(),
        b"<package><!-- a --><name>b</name></package>",
    ]


def images() -> list[bytes]:
    data = bytes(range(120))
    formats = ["DXT1", "DXT2", "DXT5", "ATI1", "BC5S", 28, 83, 98, (0xF800, 0x7E0, 0x1F, 0)]
    return [
        *(dds(5, 6, data, pixel_format, bits=16) for pixel_format in formats),
        *(b"P%d # a\n2 2 300\n" % kind + b"1 0 " * 9 for kind in (2, 3)),
        *(b"P%d 9 2\n" % kind + b"10" * 9 for kind in (1, 4)),
        *(b"P%d 3 2 %d\n" % pair + data for pair in ((5, 255), (6, 65535))),
    ]
