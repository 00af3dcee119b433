"""The checks of tests/clients/test_mujoco.py. `mujoco_checks.py NAME` runs one beside MuJoCo."""

import os
import sys
import warnings
from unittest import TestCase, mock

import numpy as np

import mujoco_scenes as scenes
from mujoco_scenes import mujoco

from deferd.connection import Connection
from deferd.mujoco import Renderer

SIZE = 120, 160


def compare(model, views, shadows=False, most_color_error=8):
    """`views` are keywords for scenes.images. Most of a picture is floor, so what stands on it
    has to agree by itself too."""
    data = scenes.posed(model, 1)
    with mujoco.Renderer(model, *SIZE) as theirs, Renderer(model, *SIZE) as ours:
        for renderer in (theirs, ours):
            renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
            renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
            renderer.scene.flags[mujoco.mjtRndFlag.mjRND_HAZE] = False
        for view in views:
            a, b = (scenes.images(renderer, data, **view) for renderer in (theirs, ours))
            assert [(x.shape, x.dtype) for x in a] == [(x.shape, x.dtype) for x in b]
            planes = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE.value)
            ids, kinds = a[2].transpose(2, 0, 1)
            is_floor = np.isin(ids, planes) & (kinds == mujoco.mjtObj.mjOBJ_GEOM.value)
            subject = (kinds >= 0) & ~is_floor
            assert subject.sum() > 200, view
            agreements = [(a[2] == b[2]).all(-1)]
            if view.get("camera") != "flat":  # where MuJoCo's depth is not in metres
                agreements.append(np.isclose(a[1], b[1], rtol=1e-3))
            for agrees in agreements:
                assert min(agrees.mean(), agrees[subject].mean()) >= 0.99, (view, agrees.mean())
            error = np.abs(a[0].astype(int) - b[0])
            errors = error.mean(), error[subject].mean() / 2
            assert max(errors) < most_color_error, (view, errors)


def humanoid():
    compare(scenes.humanoid(), [{}, {"camera": "side"}], shadows=True)


def panda():
    compare(scenes.panda(os.environ["DEFERD_TEST_DATA"]), [{}])


def flex():
    compare(scenes.flag(), [{}])


def add_decorations(scene):
    for place, name in enumerate(["ARROW", "ARROW1", "ARROW2", "TRIANGLE", "CAPSULE"]):
        geom, kind = scene.geoms[scene.ngeom], getattr(mujoco.mjtGeom, f"mjGEOM_{name}")
        size = [0.4, 0.4, 1] if name == "TRIANGLE" else [0.06, 0.06, 0.9]
        position, white = np.array([0.5 * place - 1, 0, 1]), np.ones(4, np.float32)
        mujoco.mjv_initGeom(geom, kind, np.array(size), position, np.eye(3).ravel(), white)
        geom.segid, geom.objid, geom.objtype = scene.ngeom, place, mujoco.mjtObj.mjOBJ_BODY.value
        scene.ngeom += 1


def every_geom():
    hulls = mujoco.MjvOption()
    hulls.flags[mujoco.mjtVisFlag.mjVIS_CONVEXHULL] = True
    views = [{"camera": camera} for camera in (0, "calibrated", "flat")]
    compare(scenes.every_geom(), [*views, {"option": hulls, "decorate": add_decorations}])


def calls():
    check, model = TestCase(), scenes.every_geom()
    data = scenes.posed(model, 0)
    with Renderer(model, 30, 40) as renderer:
        assert not renderer.render().std(axis=(0, 1)).any()
        with mock.patch.object(Connection, "put", autospec=True, side_effect=Connection.put) as put:
            model.tex_data[:] = np.random.default_rng(0).integers(256, size=len(model.tex_data))
            renderer.reload_assets()
            color, depth, _ = scenes.images(renderer, data)
            uploads = [call.args[1].sha256 for call in put.call_args_list]
            assert len(uploads) == len(set(uploads)) >= 2
            data.qpos += 0.3
            mujoco.mj_fwdPosition(model, data)
            assert (scenes.images(renderer, data)[1] != depth).any()
            assert put.call_count == len(uploads)

        model.geom_rgba[:, :3] = 0, 0, 1
        renderer.update_scene(data)
        out = np.zeros((30, 40, 3), np.float32)
        assert renderer.render(out=out) is out and out[..., 0].mean() < color[..., 0].mean() / 2

        mujoco.mjv_connector(
            line := renderer.scene.geoms[0], mujoco.mjtGeom.mjGEOM_LINE, 4, [-2, 0, 1], [2, 0, 1]
        )
        line.rgba, line.matid = (1, 0, 0, 1), -1
        assert (renderer.render() == (255, 0, 0)).all(-1).sum() > 60

        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_FOG] = True
        with check.assertWarnsRegex(UserWarning, "mjRND_FOG"):
            renderer.render()
        check.assertRaisesRegex(ValueError, "shape", renderer.render, out=out[1:])
        check.assertRaisesRegex(ValueError, "does not exist", renderer.update_scene, data, "x")
        check.assertRaisesRegex(ValueError, "out of range", renderer.update_scene, data, 3)
    check.assertRaisesRegex(RuntimeError, "after close", renderer.render)


if __name__ == "__main__":
    warnings.simplefilter("error", UserWarning)
    globals()[sys.argv[1]]()
