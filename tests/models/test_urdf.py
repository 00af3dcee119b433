"""Robots: where their joints put their links, and what those look like."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import square
from image_files import png
from model_files import OBJ, collada
from stage import HEAD_ON, job, middle
from urdf_files import DOT, arm, joint, link, paint, robot, showing, tag, visual

SMALL = (48, 48)
TRIANGLE_STL = b"""solid s
facet normal 0 0 1 outer loop vertex -1 -1 0 vertex 1 -1 0 vertex 0 1 0 endloop endfacet
endsolid s
"""
RED, GREEN = [1, 0, 0, 1], [0, 1, 0, 1]


def robot_job(outputs=("id",), up="z", top=(), **fields):
    objects = [{"name": "r", "model": "r.urdf", **fields}]
    return job(objects, outputs, HEAD_ON, SMALL, top=top, up=up)


@pytest.fixture
def show(render):
    def show(urdf, files=(), **fields):
        return render(robot_job(**fields), {"r.urdf": urdf, **dict(files)})

    return show


def bounds(result):
    return np.array(result.done["objects"][0]["bounds"])


def centre(result):
    return bounds(result).mean(axis=0)


def about(axis, angle):
    """Rodrigues's formula."""
    cross = np.cross(np.eye(3), np.divide(axis, np.linalg.norm(axis)))
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


def rigid(turn=np.eye(3), shift=(0, 0, 0)):
    return np.block([[turn, np.reshape(shift, (3, 1))], [np.zeros(3), 1]])


def origin_matrix(xyz, rpy):
    x, y, z = (about(axis, angle) for axis, angle in zip(np.eye(3), rpy))
    return rigid(z @ y @ x, xyz)


QUARTER, HALF_ROOT = math.pi / 2, 0.5**0.5


@pytest.mark.parametrize(
    "kind, axis, value, tip",
    [
        ("revolute", [1, 1, 1], 2 * math.pi / 3, [0, 0.75, 0]),
        ("continuous", [0, 0, -2], 5 * QUARTER, [0, -0.75, 0]),
        ("prismatic", [0, 3, 4], 0.5, [0.75, 0.3, 0.4]),
        ("prismatic", None, -0.25, [0.5, 0, 0]),
        ("planar", [0, 0, 1], [1, 2, QUARTER], [1, 2.75, 0]),
        ("planar", [0, 1, 0], [1, 2, QUARTER], [2, 0, 0.25]),
        ("floating", None, [1, 2, 3, QUARTER, 0, QUARTER], [1, 2.75, 3]),
        ("floating", None, [1, 2, 3, 0, HALF_ROOT, 0, HALF_ROOT], [1, 2, 2.25]),
        ("floating", None, 0, [0.75, 0, 0]),
        ("spherical", None, [0, 0, 2, 2], [0, 0.75, 0]),
        ("fixed", [0, 0, 0], 0, [0.75, 0, 0]),
    ],
)
def test_every_type_of_joint_moves_its_child(show, kind, axis, value, tip):
    result = show(arm(kind, axis), joints={"j": value})
    np.testing.assert_allclose(centre(result), tip, atol=1e-6)
    assert not any("joint" in warning for warning in result.warnings)


NUMBERS = st.floats(-3, 3).map(lambda value: round(value, 3))
VECTORS = st.lists(NUMBERS, min_size=3, max_size=3)
STEPS = st.tuples(st.booleans(), VECTORS.filter(any), VECTORS, VECTORS, NUMBERS)


@given(st.lists(STEPS, min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_any_chain_in_any_order_ends_where_its_matrices_say(render, steps, random):
    elements, expected = [link("l0")], np.eye(4)
    for i, (turns, axis, xyz, rpy, value) in enumerate(steps):
        kind = "revolute" if turns else "prismatic"
        elements.append(link(f"l{i + 1}"))
        elements.append(joint(f"j{i}", kind, f"l{i}", f"l{i + 1}", axis, xyz=xyz, rpy=rpy))
        shift = np.multiply(axis, value / np.linalg.norm(axis))
        motion = rigid(about(axis, value)) if turns else rigid(shift=shift)
        expected = expected @ origin_matrix(xyz, rpy) @ motion
    random.shuffle(elements)
    scene = robot_job(joints={f"j{i}": step[-1] for i, step in enumerate(steps)})
    scene["camera"] = {"parent": {"object": "r", "node": f"l{len(steps)}"}}
    pose = render(scene, {"r.urdf": robot(*elements)}).camera["pose"]
    np.testing.assert_allclose(pose, expected, atol=1e-9)


def test_it_stands_upright_in_a_world_with_y_up(show):
    urdf = robot(link("base", visual(xyz=[1, 2, 3])))
    np.testing.assert_allclose(centre(show(urdf, up="y")), [1, 3, -2], atol=1e-6)
    np.testing.assert_allclose(centre(show(urdf, up="y", up_axis="y")), [1, 2, 3], atol=1e-6)


def slides(**mimics):
    """Three sliding joints in a row, named after their axes."""
    return robot(
        *map(link, ("0", "1", "2")),
        link("3", visual()),
        *(
            joint(name, "prismatic", str(i), str(i + 1), list(np.eye(3)[i]), mimics.get(name, ""))
            for i, name in enumerate("xyz")
        ),
    )


@pytest.mark.parametrize(
    "joints, tip",
    [({}, [-1, 0.5, 0]), ({"z": 1}, [-5, 2.5, 1]), ({"z": 1, "x": 7}, [7, 2.5, 1])],
)
def test_mimic_joints_follow_also_through_each_other(show, joints, tip):
    x, y = tag("mimic", joint="y", multiplier=-2), tag("mimic", joint="z", multiplier=2, offset=0.5)
    np.testing.assert_allclose(centre(show(slides(x=x, y=y), joints=joints)), tip, atol=1e-6)


def test_frames_merge_joints_and_each_robot_has_its_own(render):
    changes = [{}, {"r": {"joints": {"y": 2}}}, {"r": {"joints": {"x": 0, "z": 3}}}]
    scene = robot_job(joints={"x": 1}, top={"frames": [{"objects": one} for one in changes]})
    scene["scene"]["objects"] += [
        {"shape": "box", "parent": {"object": "r", "node": "2"}},
        {"model": "r.urdf", "joints": {"y": -1}},
    ]
    frames = render(scene, {"r.urdf": slides()}).frames
    expected = [[1, 0, 0], [1, 0, 0], [0, -1, 0]], [[1, 2, 0], [1, 2, 0]], [[0, 0, 3], [0, 0, 0]]
    for frame, centres in zip(frames, expected):
        moved = [np.mean(entry["bounds"], axis=0) for entry in frame["id"].header["objects"]]
        np.testing.assert_allclose(moved, centres, atol=1e-6)


def test_a_part_is_one_link_without_those_below_it(show):
    urdf = robot(
        link("base", visual(xyz=[-1, 0, 0]), visual(xyz=[-0.5, 0, 0])),
        link("hand", visual()),
        joint("j", "fixed", "base", "hand", xyz=[1, 0, 0]),
    )
    ids = show(urdf, parts={"base": {"id": 7}})["id"]
    assert ids[24, [4, 14, 44]].tolist() == [7, 7, 1]
    ids = show(urdf, parts={"base": {"visible": False}})["id"]
    assert ids[24, [4, 14, 44]].tolist() == [0, 0, 1]


MESHES = {"a.stl": TRIANGLE_STL, "a.dae": collada(), "a.glb": square().glb()}


@pytest.mark.parametrize(
    "geometry, low, high",
    [
        (tag("box", size=" 1  2\n3e0 "), [-0.5, -1, -1.5], [0.5, 1, 1.5]),
        (tag("sphere", radius=2), [-2, -2, -2], [2, 2, 2]),
        (tag("cylinder", radius=1, length=6), [-1, -1, -3], [1, 1, 3]),
        (tag("capsule", radius=1, length=6), [-1, -1, -4], [1, 1, 4]),
        (tag("drake:ellipsoid", a=1, b=2, c=3), [-1, -2, -3], [1, 2, 3]),
        (tag("mesh", filename="a.stl", scale=0.001), [-0.001, -0.001, 0], [0.001, 0.001, 0]),
        # Meshes keep their files' axes, and Collada its unit.
        (tag("mesh", filename="a.dae", scale=[2, 1, -3]), [0, 0, -3], [2, 0, 0]),
        (tag("mesh", filename="a.glb"), [0, 0, 0], [1, 1, 0]),
    ],
)
def test_shapes_and_meshes_have_their_size(show, geometry, low, high):
    result = show(robot(link("base", visual(geometry))), MESHES)
    np.testing.assert_allclose(bounds(result), [low, high], atol=1e-6)


def test_a_mesh_is_scaled_before_its_origin_turns_it(show):
    mesh = tag("mesh", filename="a.glb", scale=[2, 1, 1])
    result = show(robot(link("base", visual(mesh, xyz=[5, 0, 0], rpy=[0, 0, QUARTER]))), MESHES)
    np.testing.assert_allclose(bounds(result), [[4, 0, 0], [5, 2, 0]], atol=1e-6)


NAMED = tag("material", name="paint")
SLAB = tag("box", size=[2, 2, 0.1])
ELSEWHERE = link("other", visual(DOT, paint(GREEN, "paint"), xyz=[9, 0, 0]))
TEXTURED = tag("material", tag("color", rgba=RED) + tag("texture", filename="green.png"), name="t")


@pytest.mark.parametrize(
    "urdf",
    [
        robot(link("base", visual(SLAB, NAMED)), paint(GREEN, "paint")),
        robot(link("base", visual(SLAB, NAMED)), ELSEWHERE, joint("j", "fixed", "base", "other")),
        robot(paint(RED, "paint"), link("base", visual(SLAB, paint(GREEN, "paint")))),
        robot(link("base", visual(SLAB, TEXTURED))),
        showing("a.stl", paint(GREEN)),
        showing("a.stl", paint(GREEN), scale=[-1, 1, 1]),
        showing("bare.obj", paint(GREEN)),
        showing("meshes/painted.obj", paint(RED)),
    ],
    ids="named, in another link, redefined, texture, STL, mirrored, bare OBJ, own".split(", "),
)
def test_a_material_colours_what_has_none_of_its_own(show, urdf):
    centred = OBJ.replace("v 0 0", "v -1 -1").encode()
    files = {
        **MESHES,
        "green.png": png(np.full((2, 2, 3), (0, 255, 0))),
        "bare.obj": b"v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n",
        "meshes/painted.obj": centred,
        "meshes/my square.mtl": b"newmtl paint\nmap_Kd ../green.png\n",
    }
    result = show(urdf, files, outputs=["albedo"])
    np.testing.assert_allclose(middle(result["albedo"])[:3], GREEN[:3], atol=0.01)
    assert result.warnings == []


def test_a_colours_alpha_blends(show):
    urdf = robot(link("base", visual(SLAB, paint([1, 0, 0, 0.25]))))
    result = show(urdf, outputs=["id", "color"])
    assert not result["id"].any() and middle(result["color"])[3] == pytest.approx(64, abs=1)


def test_a_camera_sees_out_of_its_housing(render):
    scene = robot_job(["depth"])
    scene["scene"]["objects"].append({"shape": "plane", "position": [0, 0, -2]})
    scene["camera"] = {"parent": {"object": "r", "node": "tip"}, "look_at": [-0.75, 0, -2]}
    depth = render(scene, {"r.urdf": arm("fixed")})["depth"]
    assert middle(depth) == pytest.approx(math.hypot(0.75, 2), abs=0.02)


def test_flow_follows_a_joint(render):
    frames = [{}, {"objects": {"r": {"joints": {"j": 0.25}}}}]
    scene = robot_job(["flow"], top={"frames": frames})
    flow = render(scene, {"r.urdf": arm("prismatic", [0, 1, 0])})["flow"]
    np.testing.assert_allclose(flow[24, 39], [0, -5], atol=0.02)


PLAIN = arm("revolute", [0, 0, 1]).decode().replace('"j"', '"épaule"')
NOISE = """<!-- a -- b --><link name="x"/><joint name="k" type="fixed">
<parent link="base"/><child link="x"/></joint>
<transmission><joint name="épaule"/></transmission><gazebo><link name="tip"/></gazebo>
<ros2_control><joint name="tool"><param name="a">$(find a)</param></joint></ros2_control></robot>"""


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
        f"\n<!-- {'licence ' * 999} -->\n{PLAIN}\0".encode(),
        PLAIN.encode("latin-1"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("</robot>", NOISE).encode(),
        PLAIN.replace("0.75 0 0", "0.75, 0, 0").encode(),
        arm("revolute", [0, 0, 1], tag("limit", lower="-inf")).replace(b'"j"', '"épaule"'.encode()),
        PLAIN.replace('<link name="base"></link>', "").replace('"base"', '"world"').encode(),
    ],
    ids="Windows, licence, Latin-1, UTF-16, other elements, commas, no limit, world".split(", "),
)
def test_a_file_as_people_save_it_is_the_same_robot(show, content):
    result = show(content, joints={"épaule": QUARTER})
    np.testing.assert_allclose(centre(result), [0, 0.75, 0], atol=1e-6)
    assert result.warnings == []


A, B = link("a"), link("b")


@pytest.mark.parametrize(
    "urdf, code, words",
    [
        (robot(tag("xacro:include", filename="a"), A), "unsupported", "xacro robot.urdf.xacro >"),
        (arm("fixed", xyz="0 0 ${height}"), "unsupported", "is a xacro file"),
        (showing("$(find a)/a.stl"), "unsupported", "is a xacro file"),
        (b"<sdf><model/></sdf>", "unsupported", "it holds <sdf>"),
        (arm("fixed")[:150], "bad_asset", "is not valid XML"),
        (robot(), "bad_asset", "no <link>"),
        (robot(A, A), "bad_asset", 'line 3: another link is also called "a"'),
        (robot(A, joint("j", "fixed", "a", "c")), "bad_asset", 'is "c", and no link'),
        (robot(A, B, *(joint(n, "fixed", "a", "b") for n in "jk")), "bad_asset", '"j" and "k"'),
        (robot(B, A, joint("j", "fixed", "a", "a")), "bad_asset", 'cycle through link "a"'),
        (arm("screw"), "bad_asset", 'the type "screw"'),
        (arm("fixed", xyz="0,5 0 0"), "bad_asset", "expected 3 numbers"),
        (arm("fixed", rpy="0 nan 0"), "bad_asset", "expected 3 numbers"),
        (arm("revolute", None, tag("mimic", joint="j")), "bad_asset", "mimics itself"),
        (robot(link("a", visual(tag("sphere")))), "bad_asset", "<sphere> has no radius"),
        (showing("r.urdf"), "bad_asset", "cannot be a link's mesh"),
        (showing("cut.stl"), "bad_asset", "r.urdf: cut.stl: "),
        (showing("gone.stl"), "bad_asset", 'link "base": gone.stl: no such file'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_the_cause(refusal, urdf, code, words):
    error = refusal(robot_job(), {"r.urdf": urdf, "gone.stl": None, "cut.stl": b"\0" * 90})
    assert (error.code, error.path) == (code, "scene.objects[0].model")
    assert error.message.startswith("r.urdf: ") and words in error.message


LATE = {"frames": [{}, {}, {"objects": {"r": {"joints": {"k": 1}}}}]}


@pytest.mark.parametrize(
    "fields, path, words",
    [
        ({"joints": {"k": 1}}, "scene.objects[0].joints.k", 'no joint named "k"; it has "j"'),
        ({"top": LATE}, "frames[2].objects.r.joints.k", 'no joint named "k"'),
        ({"joints": {"j": [1, 2]}}, "scene.objects[0].joints.j", "one number, in radians"),
        ({"joints": {"j": "1"}}, "scene.objects[0].joints.j", "expected a number"),
    ],
)
def test_a_faulty_joint_is_refused_before_any_frame(client, fields, path, words):
    scene = client.with_files(robot_job(**fields), {"r.urdf": arm("revolute")})
    reply = client.ask({"op": "render", "id": 1, "job": scene})
    assert (reply.get("code"), reply.get("path")) == ("invalid_job", path)
    assert words in reply["message"]


@pytest.mark.parametrize(
    "urdf, joints, words",
    [
        (arm("revolute", None, tag("limit", lower=-2, upper=2)), {"j": 90}, "in radians"),
        (arm("revolute", None, tag("limit", upper=2)), {"j": -90}, "its limits, 0 to 2"),
        (arm("fixed", rpy="0 1.57 0 0"), {}, "the fourth number was ignored"),
        (arm("revolute"), {"tool": 1}, '"tool" is fixed'),
        (arm("revolute", [0, 0, 0]), {}, "its axis is zero"),
        (arm("revolute", None, tag("mimic", joint="k")), {}, 'mimics "k"'),
        (robot(link("a", visual(DOT, NAMED))), {}, '"paint" is not defined'),
        (robot(link("a", visual(), visual(tag("cone")))), {}, "a <visual> was left out"),
        (robot(link("a", visual()), B), {}, 'no joint connects the links "a" and "b"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_left_out_gets_a_warning(show, urdf, joints, words):
    (warning,) = show(urdf, joints=joints).warnings
    assert words in warning


@pytest.mark.parametrize("limits", [{"effort": 1}, {"lower": 0, "upper": -1}])
def test_limits_that_leave_no_room_are_none(show, limits):
    assert show(arm("revolute", None, tag("limit", **limits)), joints={"j": 90}).warnings == []


def test_meshes_that_share_a_fault_share_its_warning(show):
    names = ["a.obj", "b.obj", "c.obj"]
    urdf = robot(link("a", *(visual(tag("mesh", filename=name)) for name in names)))
    mesh = b"usemtl gone\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    (warning,) = show(urdf, dict.fromkeys(names, mesh)).warnings
    assert "a.obj and 2 more: no MTL file" in warning


def test_collision_shapes_are_shown_only_where_the_file_has_no_visual(show):
    bumper = link("a", tag("collision", tag("geometry", tag("box", size=[1, 2, 3]))))
    np.testing.assert_allclose(np.ptp(bounds(show(robot(bumper))), axis=0), [1, 2, 3])
    both = robot(bumper, link("b", visual()), joint("j", "fixed", "a", "b"))
    np.testing.assert_allclose(np.ptp(bounds(show(both)), axis=0), 0.1)


PACKAGES = "robots/panda/"
PANDA = PACKAGES + "example-robot-data/robots/panda_description/urdf/panda.urdf"


def panda_links(urdf, values):
    """The Panda as an object for each mesh, with its matrix, in a world with Y up."""

    def numbers(element, path, name):
        found = element.find(path)
        return [0, 0, 0] if found is None else [float(word) for word in found.get(name).split()]

    def origin(element):
        return origin_matrix(numbers(element, "origin", "xyz"), numbers(element, "origin", "rpy"))

    upright = rigid(about([1, 0, 0], -QUARTER))
    poses = {"panda_link0": upright}
    for each in urdf.findall("joint"):
        value = values.get(each.get("name").replace("finger_joint2", "finger_joint1"), 0)
        axis, motion = numbers(each, "axis", "xyz"), np.eye(4)
        if each.get("type") == "revolute":
            motion = rigid(about(axis, value))
        elif each.get("type") == "prismatic":
            motion = rigid(shift=np.multiply(axis, value))
        above = poses[each.find("parent").get("link")]
        poses[each.find("child").get("link")] = above @ origin(each) @ motion
    return [
        {
            "model": shown.find("geometry/mesh").get("filename").replace("package://", PACKAGES),
            "matrix": (poses[each.get("name")] @ origin(shown) @ upright.T).round(12).tolist(),
        }
        for each in urdf.findall("link")
        for shown in each.findall("visual")
    ]


@pytest.mark.once
def test_the_panda_has_the_depth_and_colours_of_its_links(render, data):
    angles = [0.6, -0.4, 0.3, -2.1, 0.5, 1.7, 1.2]
    values = {f"panda_joint{i + 1}": angle for i, angle in enumerate(angles)}
    values["panda_finger_joint1"] = 0.03
    camera = {"position": [1.1, 0.95, 1.15], "look_at": [0.2, 0.33, 0]}
    links = panda_links(ElementTree.parse(data / PANDA).getroot(), values)
    ours, theirs = (
        render(job(objects, ["depth", "albedo"], camera, (160, 160)))
        for objects in ([{"model": PANDA, "joints": values}], links)
    )
    assert np.count_nonzero(ours["depth"]) > 1000 and ours.warnings == []
    np.testing.assert_allclose(ours["depth"], theirs["depth"], atol=1e-5)
    np.testing.assert_allclose(ours["albedo"], theirs["albedo"], atol=0.01)
