"""The geoms of an MjvScene as a job's objects. Each mesh and texture becomes a file once."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Callable

import mujoco
import numpy as np

from ..errors import JobWarning
from ..files import Upload, upload_of_bytes
from . import meshes, textures
from .glb import glb_of
from .meshes import Array, Mesh

MOST_KEPT = 16384  # meshes and looks: a script may give a geom a new size or colour at each step
OPAQUE_ALPHA = 0.995

_KIND = {int(kind): name[len("mjGEOM_"):] for name, kind in mujoco.mjtGeom.__members__.items()}
_RGB = int(mujoco.mjtTextureRole.mjTEXROLE_RGB)
_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
_MATRIX = "[[%.9g,%.9g,%.9g,%.9g],[%.9g,%.9g,%.9g,%.9g],[%.9g,%.9g,%.9g,%.9g],[0,0,0,1]]"

Shape = tuple[Any, ...]  # a function that makes a mesh, and its arguments
Image = tuple[int, bool]  # a texture, and whether it is a cube map
Triple = tuple[float, ...]
Projection = tuple[Callable[[Mesh, tuple[float, ...]], Mesh], tuple[float, ...]]


@dataclass
class Member:
    """A member of an object as JSON, with the files that it names."""

    text: str
    files: dict[str, Upload]


def _add_file(files: dict[str, Upload], upload: Upload, suffix: str) -> str:
    name = upload.sha256[:16] + suffix
    files[name] = upload
    return name


def _mesh_member(mesh: Mesh, projection: Projection | None) -> Member:
    if projection and mesh.uvs is None and mesh.indices.shape[1] == 3:
        mesh = projection[0](mesh, projection[1])
    files: dict[str, Upload] = {}
    return Member(json.dumps(_add_file(files, upload_of_bytes(glb_of(mesh)), ".glb")), files)


def _matrix(turn: list[float], position: list[float], scale: Triple, lift: float = 0) -> str:
    """Scales, moves along Z by `lift`, turns by a 3x3 matrix's rows, and moves to the position."""
    (a, b, c, d, e, f, g, h, i), (x, y, z), (sx, sy, sz) = turn, position, scale
    return _MATRIX % (
        *(a * sx, b * sy, c * sz, x + c * lift),
        *(d * sx, e * sy, f * sz, y + f * lift),
        *(g * sx, h * sy, i * sz, z + i * lift),
    )


class Objects:
    """Keeps what it has made of a model's assets."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._slices, self._stacks = model.vis.quality.numslices, model.vis.quality.numstacks
        self._mesh = lru_cache(MOST_KEPT)(self._make_mesh)
        self._material = lru_cache(MOST_KEPT)(self._make_material)
        self._image = lru_cache(None)(self._make_image)

    def _make_mesh(self, shape: Shape, projection: Projection | None) -> Member:
        return _mesh_member(shape[0](*shape[1:]), projection)

    def _make_image(self, texture: int, is_cube: bool) -> Upload:
        return upload_of_bytes(textures.image_file(self._model, texture, is_cube))

    def _make_material(
        self,
        rgba: tuple[float, ...],
        emission: float,
        gloss: float | None,
        image: Image | None,
        extra: tuple[tuple[str, Any], ...],
    ) -> Member:
        *color, alpha = (min(max(value, 0), 1) for value in rgba)
        files: dict[str, Upload] = {}
        # A Blinn-Phong exponent n has the highlight of a GGX alpha of sqrt(2 / (n + 2)).
        roughness = 1 if gloss is None else (2 / (128 * max(gloss, 0) + 2)) ** 0.25
        fields: dict[str, Any] = {"color": color, "metallic": 0, "roughness": roughness}
        fields.update(extra)
        if alpha < OPAQUE_ALPHA:  # MuJoCo draws what is transparent twice
            fields.update(color=[*color, 1 - (1 - alpha) ** 2], alpha_mode="blend")
        if emission > 0:
            fields["emission"] = [emission * value for value in color]
        if image:
            fields["color_map"] = _add_file(files, self._image(*image), ".ppm")
            fields.update({"emission_map": fields["color_map"]} if emission > 0 else {})
        return Member(json.dumps(fields), files)

    def _plane(self, geom: Any, size: Triple) -> Shape:
        """One without a size reaches past the far plane: MuJoCo moves it along with the camera."""
        model, halves = self._model, []
        for axis in range(2):
            repeats = model.mat_texrepeat[geom.matid, axis] if geom.matid >= 0 else 0
            reach = 1.05 * model.vis.map.zfar * model.stat.extent
            halves.append(size[axis] or float(reach + (2 / repeats if repeats > 0 else reach / 99)))
        return (meshes.rectangle, *halves)

    def _parts(self, geom: Any, kind: str, size: Triple) -> list[tuple[Shape, Triple, float]]:
        """For each, its shape, its scale, and how far along the geom's Z it is."""
        slices, stacks, data = self._slices, self._stacks, geom.dataid
        (x, y, z), whole = size, (1.0, 1.0, 1.0)
        if kind in ("MESH", "SDF"):
            made = meshes.convex_hull if data % 2 else meshes.asset
            return [((made, self._model, data // 2), whole, 0)] if data >= 0 else []
        if kind == "CAPSULE" and geom.objtype == _GEOM and x + y > 0:
            radius = (x + y) / 2
            return [((meshes.capsule, slices, stacks, z / radius), (x, y, radius), 0)]
        if kind == "CAPSULE":  # such as a tendon, whose length keeps changing
            dome = (meshes.dome, slices, stacks)
            ends = [(dome, (x, y, side * (x + y) / 2), side * z) for side in (1, -1)]
            return [((meshes.tube, slices), size, 0), *ends]
        if kind in ("SPHERE", "ELLIPSOID"):
            return [((meshes.sphere, slices, stacks), size, 0)]
        if kind == "CYLINDER":
            return [((meshes.cylinder, slices), size, 0)]
        if kind == "PLANE" and data >= 0:
            return [(self._plane(geom, size), whole, 0)]
        if kind == "PLANE":
            return [((meshes.rectangle, 1, 1), (x, y, 1), 0)]
        if kind == "HFIELD":
            return [((meshes.height_field, self._model, data), whole, 0)] if data >= 0 else []
        if kind.startswith("ARROW"):
            widening, cone = 1 if kind == "ARROW1" else 1.75, (meshes.cone, slices)
            sides = (1, -1) if kind == "ARROW2" else (1,)
            tips = [(cone, (x * widening, y * widening, s * z / 6), s * z / 3) for s in sides]
            shaft = (x, y, len(sides) * z / 6)
            return [((meshes.cylinder, slices), shaft, z / 3 - shaft[2]), *tips]
        if kind == "TRIANGLE":
            return [((meshes.triangle,), (x, y, 1), 0)]
        if kind == "LINE":
            return [((meshes.line,), (1, 1, z), 0)]
        if kind in ("BOX", "LINEBOX"):
            return [((meshes.box if kind == "BOX" else meshes.box_edges,), size, 0)]
        return []

    def _texture(self, geom: Any, size: Triple) -> tuple[Image | None, Projection | None]:
        model, material = self._model, geom.matid
        texture = int(model.mat_texid[material, _RGB]) if material >= 0 else -1
        if texture < 0:
            return None, None
        is_uniform = model.mat_texuniform[material]
        if model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D.value:
            projection = (textures.projected_from_middle, size if is_uniform else (1, 1, 1))
            return (None, None) if geom.texcoord else ((texture, True), projection)
        # A shape's coordinates go from -1 to 1, and an asset's are in metres.
        power = int(is_uniform) - (geom.dataid >= 0)
        repeats = zip(model.mat_texrepeat[material].tolist(), size)
        scaled = tuple(count * half**power if half > 0 else count for count, half in repeats)
        return (texture, False), None if geom.texcoord else (textures.projected_from_above, scaled)

    def _flex(
        self, scene: Any, geom: Any, projection: Projection | None
    ) -> Iterator[tuple[Member, str]]:
        index, radius, level = geom.objid, float(geom.size[0]), np.eye(3).ravel().tolist()
        if scene.flexfaceused[index]:
            faces = _mesh_member(meshes.flex_faces(scene, index, geom.texcoord), projection)
            yield faces, _matrix(level, [0, 0, 0], (1, 1, 1))
        if radius <= 0 or (scene.flexskinopt and scene.flexfaceused[index]):
            return
        points = scene.flexvert.reshape(-1, 3)[scene.flexvertadr[index]:][:scene.flexvertnum[index]]
        ball = self._mesh((meshes.sphere, self._slices, self._stacks), projection)
        for point in points.tolist() if scene.flexvertopt else ():
            yield ball, _matrix(level, point, (radius, radius, radius))
        edges = scene.flexedge.reshape(-1, 2)[scene.flexedgeadr[index]:][:scene.flexedgenum[index]]
        tube = self._mesh((meshes.tube, self._slices), projection)
        quaternion, turn = np.empty(4), np.empty(9)
        for start, end in points[edges].astype(float) if scene.flexedgeopt else ():
            mujoco.mju_quatZ2Vec(quaternion, end - start)
            mujoco.mju_quat2Mat(turn, quaternion)
            half = float(np.linalg.norm(end - start)) / 2
            yield tube, _matrix(turn.tolist(), start.tolist(), (radius, radius, half), half)

    def _placed(
        self, scene: Any, geom: Any, kind: str, size: Triple, projection: Projection | None
    ) -> Iterator[tuple[Member, str]]:
        """Each of the geom's meshes, with its matrix."""
        if kind == "FLEX":
            yield from self._flex(scene, geom, projection)
        elif kind == "SKIN":
            skin = _mesh_member(meshes.skin(self._model, scene, geom.objid), projection)
            yield skin, _matrix(np.eye(3).ravel().tolist(), [0, 0, 0], (1, 1, 1))
        else:
            turn, position = geom.mat.ravel().tolist(), geom.pos.tolist()
            for shape, scale, lift in self._parts(geom, kind, size):
                yield self._mesh(shape, projection), _matrix(turn, position, scale, lift)

    def describe(
        self, scene: Any, geoms: Sequence[Any], eye: Array, with_looks: bool
    ) -> tuple[str, dict[str, Upload]]:
        """The JSON of `objects`, and its files. Without looks, each id is a segid plus 1."""
        texts, files = [], {}
        culls = bool(scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE])
        for geom in geoms:
            segid, kind, size = geom.segid, _KIND.get(geom.type, ""), tuple(geom.size.tolist())
            if segid < 0 and not with_looks:
                continue
            image, projection = self._texture(geom, size) if with_looks else (None, None)
            extra: tuple[tuple[str, Any], ...]
            extra = (("double_sided", True),) if not culls or kind in ("PLANE", "TRIANGLE") else ()
            if kind.startswith("LINE"):
                width = self._model.vis.global_.linewidth * (size[0] if kind == "LINE" else 1.5)
                extra = (("line_width", max(width, 1)),)
            rest = f'"id":{1 if with_looks else segid + 1}'
            if with_looks:
                rgba = geom.rgba.tolist()
                if kind == "PLANE" and (eye - geom.pos) @ geom.mat[:, 2] < 0:
                    rgba[3] *= 0.3
                gloss = geom.shininess if geom.specular > 0 else None
                material = self._material(tuple(rgba), geom.emission, gloss, image, extra)
                files.update(material.files)
                rest += f',"material":{material.text}'
                if geom.label:
                    warnings.warn("deferd draws no labels", JobWarning, stacklevel=4)
            elif extra:
                rest += f',"material":{json.dumps(dict(extra))}'
            for mesh, matrix in self._placed(scene, geom, kind, size, projection):
                files.update(mesh.files)
                texts.append(f'{{"model":{mesh.text},"matrix":{matrix},{rest}}}')
        return f"[{','.join(texts)}]", files
