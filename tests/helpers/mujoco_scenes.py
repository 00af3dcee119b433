"""MuJoCo models, and both renderers' images of them. This runs where MuJoCo is installed."""

import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

os.environ["MUJOCO_GL"] = os.environ["PYOPENGL_PLATFORM"] = "egl"  # read on import

import mujoco  # noqa: E402

MODELS = Path(sys.prefix, "share/mujoco/model")
PANDA = "robots/panda/example-robot-data/robots/panda_description"

EVERY_GEOM = """<mujoco>
  <visual><quality shadowsize="1024"/></visual>
  <statistic center="0 0 .3" extent="3"/>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".4 .6 .9" rgb2=".9 .5 .1" width="64" height="64"/>
    <texture name="2d" type="2d" builtin="checker" width="64" height="64" rgb1=".9 .2 .1" rgb2=".1 .3 .8"/>
    <texture name="cube" type="cube" builtin="flat" mark="cross" width="32" height="32" rgb1=".1 .9 .2" rgb2=".9 .8 .1"/>
    <material name="floor" texture="2d" texrepeat=".5 1" texuniform="true" specular="0"/>
    <material name="2d" texture="2d" texrepeat="2 1"/>
    <material name="cube" texture="cube"/>
    <material name="uniform" texture="cube" texuniform="true" emission=".2"/>
    <hfield name="hills" nrow="3" ncol="4" size=".5 .4 .4 .1" elevation="0 1 0 2 3 0 2 0 1 2 0 1"/>
    <mesh name="wedge" vertex="0 0 0 .6 0 0 0 .6 0 0 0 .6" face="0 2 1 0 1 3 0 3 2 1 2 3" texcoord="0 0 1 0 0 1 1 1"/>
    <mesh name="ring" builtin="supertorus" params="12 .4 1 1" scale=".25 .25 .25"/>
  </asset>
  <worldbody>
    <light directional="true" pos="0 0 4" dir=".3 .4 -1"/>
    <camera name="fixed" pos="2 -3 1.5" xyaxes="3 2 0 -.5 .75 3"/>
    <camera name="calibrated" pos="0 -3 2" xyaxes="1 0 0 0 2 3" resolution="320 240" sensorsize="4 3" focal="4 3" principal=".4 -.3"/>
    <camera name="flat" pos="0 -3 2" xyaxes="1 0 0 0 2 3" projection="orthographic" fovy="3"/>
    <geom type="plane" size="0 0 1" material="floor"/>
    <geom type="hfield" hfield="hills" pos="-1.2 1 .1" material="2d"/>
    <geom type="sphere" size=".3" pos="0 1 .4" material="cube"/>
    <geom type="ellipsoid" size=".2 .3 .4" pos="1 1 .4" material="2d"/>
    <geom type="capsule" size=".15 .3" pos="-1.2 0 .4" euler="20 60 0" material="uniform"/>
    <geom type="cylinder" size=".2 .3" pos="-.3 0 .4" euler="30 0 0" rgba=".8 .8 .9 1"/>
    <geom type="box" size=".3 .2 .1" pos=".5 0 .3" euler="10 20 30" material="uniform"/>
    <geom type="mesh" mesh="wedge" pos="1.1 -.3 .01" material="2d"/>
    <geom type="mesh" mesh="ring" pos="-1 -.9 .3" material="cube"/>
    <geom type="box" size=".2 .2 .2" pos=".8 -1 .3" rgba="1 1 1 .3"/>
    <site name="a" pos="-.3 -1 .2" size=".08"/>
    <body pos="0 -1 1"><joint type="slide"/><geom size=".1"/><site name="b"/></body>
  </worldbody>
  <tendon><spatial width=".04"><site site="a"/><site site="b"/></spatial></tendon>
</mujoco>"""  # noqa: E501


def humanoid():
    return mujoco.MjModel.from_xml_path(str(MODELS / "humanoid/humanoid.xml"))


def every_geom():
    return mujoco.MjModel.from_xml_string(EVERY_GEOM)


def flag():
    return mujoco.MjModel.from_xml_path(str(MODELS / "flex/flag.xml"))


def _collada_triangles(path):
    """MuJoCo reads no Collada. This is enough of it for the Panda's files."""
    root = ElementTree.parse(path).getroot()
    for mesh in root.iterfind(".//{*}mesh"):
        positions = np.array(mesh.findtext(".//{*}float_array").split(), float).reshape(-1, 3)
        faces = np.array(mesh.findtext("{*}triangles/{*}p", "").split(), int)[::2]
        if len(faces):
            yield positions.ravel(), faces


def panda(data):
    """The URDF's joints, and its visual meshes in place of those for collisions."""
    folder = Path(data, PANDA)
    robot = ElementTree.parse(folder / "urdf/panda.urdf").getroot()
    visuals = {}
    for link in robot.iterfind("link"):
        if (mesh := link.find("visual//mesh")) is not None:
            visuals[link.get("name")] = folder / "meshes/visual" / Path(mesh.get("filename")).name
        for child in [*link.findall("visual"), *link.findall("collision")]:
            link.remove(child)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    for link, path in visuals.items():
        for index, (positions, faces) in enumerate(_collada_triangles(path)):
            name = f"{link}-{index}"
            spec.add_mesh(name=name, uservert=positions, userface=faces, inertia=shell)
            kind, grey = mujoco.mjtGeom.mjGEOM_MESH, [0.9 - 0.6 * (index % 2)] * 3
            geom = spec.body(link).add_geom(type=kind, meshname=name, rgba=[*grey, 1])
            geom.contype = geom.conaffinity = 0
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[2, 2, 0.1])
    spec.worldbody.add_light(pos=[0, 0, 3])
    return spec.compile()


def posed(model, seed):
    data = mujoco.MjData(model)
    velocity = np.random.default_rng(seed).uniform(-1, 1, model.nv)
    mujoco.mj_integratePos(model, data.qpos, velocity, 0.02 if model.nflex else 0.4)
    mujoco.mj_fwdPosition(model, data)
    return data


def images(renderer, data, camera=-1, option=None, decorate=None):
    """Colour, depth and segmentation."""
    renderer.update_scene(data, camera, option)
    if decorate:
        decorate(renderer.scene)
    color = renderer.render()
    renderer.enable_depth_rendering()
    depth = renderer.render()
    renderer.enable_segmentation_rendering()
    segmentation = renderer.render()
    renderer.disable_segmentation_rendering()
    return color, depth, segmentation
