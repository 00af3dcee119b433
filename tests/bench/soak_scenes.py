"""The jobs of the soak."""

import random
from collections.abc import Callable

import numpy as np
from bare_client import Client, Json
from gltf_builder import SQUARE_UVS, square
from image_files import png
from ktx2_files import etc1s_file, uastc_file
from mesh_files import npy
from urdf_files import joint, link, robot, tag, visual

# A job's features are one of this many sets; its numbers, sizes and assets are always new. Each new
# shader takes a few megabytes, and the warm-up must meet them all.
PLAIN_RECIPES = 16
SHAPES = ["box", "sphere", "cylinder", "cone", "torus", "plane"]
OUTPUTS = [["color"]] * 2 + [["depth:npy"], ["id:png16"], ["color", "normal"]]
ASSETS = ["skin.png", "skin.ktx2", "model.glb", "model.obj", "mesh.npy", "robot.urdf"]
# A shadow map of the usual size takes 16 MB as it comes and goes, which would hide a leak.
SETTINGS: Json = {"samples": 1, "shadow_size": 256}
SUN: Json = {"type": "directional", "direction": [-1, -2, -1], "shadows": True}


def paint(job: Json, **material: object) -> None:
    job["scene"]["objects"][0]["material"] = material


def lobes(job: Json, amount: float) -> None:
    names = ["clearcoat", "iridescence", "anisotropy", "specular", "diffuse_transmission"]
    paint(job, **dict.fromkeys(names, amount), sheen_color=[amount] * 3, clearcoat_map="skin.png")
    job["outputs"] = ["color", "clearcoat:npy"]


def glass(job: Json, amount: float) -> None:
    paint(job, transmission=1, thickness=amount, dispersion=amount, roughness=amount / 2)


def ground(job: Json, amount: float) -> None:
    job["scene"].update(ground={"shadow": amount}, background={"image": "skin.png"})
    job["outputs"] = ["color:jpeg"]


def soft_shadows(job: Json, amount: float) -> None:
    lamp = {"type": "point", "position": [0, 3, 0], "radius": amount, "shadows": True}
    job["scene"]["lights"] = [{**SUN, "angle": 9 * amount}, lamp]


def environment_shadows(job: Json, amount: float) -> None:
    job["scene"].update(lights=[], environment={"shadows": True, "rotation": 360 * amount})


def robot_with_camera(job: Json, amount: float) -> None:
    job["scene"].update(up="z", objects=[{"name": "r", "model": "robot.urdf"}])
    job["cameras"] = {"far": {}, "wrist": {"parent": {"object": "r", "node": "arm"}, "width": 9}}
    job["frames"] = [{}, {"objects": {"r": {"joints": {"j": amount}}}}]
    job["outputs"] = ["color:webp", {"channel": "depth", "format": "npy", "stack": True}]


def distortion(job: Json, amount: float) -> None:
    lens = {"fx": 40, "fy": 40, "distortion": [amount / 9, 0, 0, 0]}
    job["camera"] = {"intrinsics": {**lens, "model": "fisheye" if amount > 0.6 else "pinhole"}}
    job["outputs"] = ["color", "distance:exr"]


def labels(job: Json, amount: float) -> None:
    job["scene"]["objects"][0].update(origin="bottom", scale=amount)
    job.update(frames={"spin": 2}, outputs=["flow:npy", "object_position:npy", "annotations"])


def strokes(job: Json, amount: float) -> None:
    paint(job, edges={"angle": 40 * amount})
    for mode, size in ("points", "point_size"), ("lines", "line_width"):
        mesh = {"positions": "mesh.npy", "mode": mode}
        job["scene"]["objects"].append({"mesh": mesh, "material": {size: 4 * amount}})


def compressed_texture(job: Json, amount: float) -> None:
    paint(job, color_map="skin.ktx2", uv_scale=amount)
    job["scene"]["objects"].append({"mesh": {"positions": "mesh.npy", "normals": "smooth"}})


# Each changes a small job, by a number that is always new.
FEATURES: list[Callable[[Json, float], None]] = [
    lobes, glass, ground, soft_shadows, environment_shadows, robot_with_camera, distortion, labels,
    strokes, compressed_texture,
]


class Scenes:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self.files: dict[str, str] = {}

    def point(self, reach: float = 1) -> list[float]:
        return [self.random.uniform(-reach, reach) for _ in range(3)]

    def new_content(self, name: str) -> bytes:
        points = [self.point() for _ in range(6)]
        side = self.random.randint(2, 48)
        pixels = np.frombuffer(self.random.randbytes(6 * side * side), "u1").reshape(side, -1, 3)
        if name.endswith(".png"):
            return bytes(png(pixels))
        if name.endswith(".ktx2"):
            make = self.random.choice([uastc_file, etc1s_file])
            return bytes(make(12, 12, seed=self.random.getrandbits(32)))
        if name.endswith(".urdf"):
            base = link("base", visual(tag("box", size=np.abs(points[0]).tolist())))
            arm = link("arm", visual(tag("mesh", filename="model.obj")))
            return bytes(robot(base, arm, joint("j", "revolute", "base", "arm", xyz=points[1])))
        if name.endswith(".obj"):
            return ("".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4\n").encode()
        if name.endswith(".npy"):
            return npy(points)
        gltf = square(positions=points[:4], TEXCOORD_0=SQUARE_UVS, material=0)
        gltf.material(texture=gltf.texture(pixels))
        gltf.animate(0, "translation", [0, 1], points[4:])
        return bytes(gltf.glb())

    def renew(self, client: Client, *names: str) -> None:
        self.files.update({name: client.put(self.new_content(name)) for name in names})

    def thing(self, recipe: random.Random, name: str) -> Json:
        shape = {"shape": recipe.choice(SHAPES), "segments": self.random.randint(3, 12)}
        sources: list[Json] = [
            {**shape, "material": {"color": [abs(value) for value in self.point()]}},
            {**shape, "material": {"color_map": "skin.png"}},
            {"shape": "box", "material": {"color": "#80808080", "alpha_mode": "blend"}},
            {"model": "model.glb"},
            {"model": "model.obj"},
            {"mesh": {"positions": "mesh.npy"}},
            {"mesh": {"positions": [self.point() for _ in range(3)]}},
        ]
        return {**recipe.choice(sources), "name": name, "position": self.point()}

    def job(self) -> Json:
        kind = self.random.randrange(PLAIN_RECIPES + len(FEATURES))
        if kind < PLAIN_RECIPES:
            return self.plain_job(kind)
        shape: Json = {"shape": "sphere", "segments": self.random.randint(3, 12)}
        things = [{"name": "a", **shape}, {"shape": "box", "position": self.point()}]
        job: Json = {
            "width": self.random.randint(1, 40),
            "height": self.random.randint(1, 40),
            "scene": {"objects": things, "lights": [{**SUN, "shadows": False}]},
            "settings": SETTINGS,
            "files": self.files,
        }
        FEATURES[kind - PLAIN_RECIPES](job, self.random.uniform(0.3, 0.9))
        return job

    def plain_job(self, kind: int) -> Json:
        draw = self.random
        recipe, rarely = random.Random(kind), [kind == feature for feature in range(5)]
        light: Json = {"type": "spot", "position": [0, 3, 0], "direction": [0, -1, 0]}
        lights = [{"type": "point", "position": self.point(3)} for _ in range(recipe.randint(1, 2))]
        scene = {
            "objects": [self.thing(recipe, f"{draw.random()}") for _ in range(1 + kind % 3)],
            "lights": [{**light, "shadows": True}] if rarely[0] else lights,
            "environment": "sky.png" if rarely[1] else "none",
            "time": draw.random(),
        }
        return {
            "width": draw.randint(1, 40),
            "height": draw.randint(1, 40),
            "scene": scene,
            "settings": {**SETTINGS, "samples": 4 if rarely[2] else 1, "ssao": rarely[3]},
            "post": ["blur", "bloom"] if rarely[4] else [],
            "outputs": ["color"] if any(rarely) else recipe.choice(OUTPUTS),
            "files": self.files,
        }
