"""Jobs that need a given amount of what each limit bounds. The tests check the answers, and
tests/bench/scale.py times them."""

import struct
import zlib

import numpy as np

from gltf_builder import Gltf, square
from image_files import png

BOX = {"shape": "box"}


def job_of(objects=(BOX,), scene=None, **fields):
    scene = {"objects": list(objects), "lights": [], **(scene or {})}
    return {"width": 8, "height": 8, "scene": scene, "outputs": ["id:npy"], **fields}


def with_model(gltf, count=1, **fields):
    return job_of([{"model": "m.glb"}] * count, **fields), {"m.glb": gltf.glb()}


def with_textures(*images):
    files = {f"{index}.png": image for index, image in enumerate(images)}
    objects = [{**BOX, "material": {"color_map": name}} for name in files]
    return job_of(objects, outputs=["albedo"]), files


def png_header(width, height):
    """A PNG that claims this size and has no pixels."""
    file = png([[[0, 0, 0]]])
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


def zeros(gltf, count):
    return gltf.add("accessors", componentType=5126, type="VEC3", count=count)


def job_bytes(size):
    start = len('{"width": 8, "height": 8, "comment": ""}')
    return {"width": 8, "height": 8, "comment": "x" * (size - start)}, {}


def job_nesting(depth):
    comment = []
    for _ in range(depth - 2):
        comment = [comment]
    return job_of(comment=comment), {}


def changes(count):
    names = [chr(code) for code in range(ord("a"), ord("z") + 1)]
    frames = [{"objects": dict.fromkeys(names, {})}] * (count // len(names))
    return job_of([{**BOX, "name": name} for name in names], frames=frames), {}


def lights(count, **fields):
    return job_of(scene={"lights": [{"type": "directional", **fields}] * count}), {}


def lamps(count):
    gltf = square()
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    for _ in range(count):
        gltf.root(extensions={"KHR_lights_punctual": {"light": 0}})
    return gltf


def animated_frames(count):
    gltf = square()
    gltf.animate(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    return with_model(gltf, frames={"animate": {"fps": count}})


def outputs(count, channel="id", **fields):
    named = [{"channel": channel, "name": str(index)} for index in range(count)]
    return job_of(outputs=named, **fields), {}


def copies(count, points):
    """`count` instances of a cloud of `points`."""
    gltf = Gltf()
    mesh = gltf.mesh(zeros(gltf, points), None, mode=0)
    instancing = {"attributes": {"TRANSLATION": zeros(gltf, count)}}
    gltf.root(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": instancing})
    return gltf


def spread(total, model_of, each):
    """A job with `total` of something, as objects that share a model with `each` of it."""
    whole, rest = divmod(total - 1, each)
    files = {"m.glb": model_of(each).glb(), "rest.glb": model_of(rest + 1).glb()}
    return job_of([{"model": "m.glb"}] * whole + [{"model": "rest.glb"}]), files


def morphed(points):
    gltf = Gltf()
    mesh = gltf.mesh(zeros(gltf, points), None, mode=0, targets=[{"POSITION": 0}])
    gltf.root(mesh=mesh, weights=[1])
    return gltf


def different_poses(count):
    gltf = morphed(100_000)
    for _ in range(count):
        gltf.animate(0, "weights", [0], [1])
    objects = [{"model": "m.glb", "animation": index} for index in range(count)]
    return job_of(objects, {"time": 0}), {"m.glb": gltf.glb()}


# "LIMIT" or "LIMIT, how": makes a job and its files for an amount in the limit's unit.
EXACT = {
    "job_bytes": job_bytes,
    "job_nesting": job_nesting,
    "image_side, width": lambda n: (job_of(width=n), {}),
    "image_side, height": lambda n: (job_of(height=n), {}),
    "texture_side": lambda n: with_textures(png(np.zeros((1, n, 3)))),
    "objects": lambda n: (job_of([{**BOX, "visible": False}] * n), {}),
    "lights": lights,
    "lights, of models": lambda n: spread(n, lamps, 100),
    "shadowed_lights": lambda n: lights(n, shadows=True),
    "post_effects": lambda n: (job_of(post=["fxaa"] * n), {}),
    "outputs": outputs,
    "cameras": lambda n: (job_of(cameras={str(index): {} for index in range(n)}), {}),
    "frames, turntable": lambda n: (job_of(frames={"turntable": n}), {}),
    "frames, list": lambda n: (job_of(frames=[{}] * n), {}),
    "frames, time": lambda n: (job_of(frames={"animate": {"fps": n, "end": 1}}), {}),
    "frames, animation": animated_frames,
    "draws, instances": lambda n: with_model(copies(n, 1)),
    "draws, objects": lambda n: spread(n, lambda count: copies(count, 1), 100),
    "vertices, objects": lambda n: spread(n, lambda points: copies(1, points), 100_000),
}

# Small jobs that would take gigabytes, past the default of the limit.
GREEDY = {
    "frame_bytes": lambda: outputs(3, "normal", width=8192, height=8192),
    "vertices, instances": lambda: with_model(copies(2001, 100_000)),
    "lights, models times objects": lambda: with_model(lamps(16_000), 60_000),
    "draws, models times objects": lambda: with_model(copies(100_000, 1), 60_000),
    "geometry_bytes": lambda: with_model(copies(1, 180_000_000)),
    "geometry_bytes, poses": lambda: different_poses(1900),
    "parsed_job_bytes, changes": lambda: changes(1_400_000),
    "texture_side, bomb": lambda: with_textures(png_header(100_000, 100_000)),
    "texture_bytes": lambda: with_textures(*(png_header(16384, 16384 - n) for n in range(4))),
}


def limit_of(case):
    return case.split(",")[0]
