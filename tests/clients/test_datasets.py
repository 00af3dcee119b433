"""deferd.datasets: COCO as pycocotools reads it, and BOP by its specification."""

import json
import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import deferd
from deferd.datasets import BopWriter, CocoWriter, decode_mask
from label_scenes import LENS, box_of, pixel_centres, seen
from python_support import script_environment
from service import wait_until
from stage import ball, wall
from urdf_files import joint, link, paint, robot, tag, visual
from wire import ROOT

OUTPUTS = ["color:png", "depth:png16", "annotations", "id", "object_position"]
SMALL = {"camera": {**LENS, "intrinsics": {"fx": 50, "fy": 50}}, "size": (80, 60)}
CRATE = {
    "name": "crate",
    "shape": "box",
    "label": 3,
    "scale": [0.3, 0.4, -0.5],
    "position": [0.2, 0.1, -2],
    "rotation": [20, 30, 40],
}
BARREL = {"fx": 90, "fy": 90, "distortion": [-0.1, 0, 0, 0]}
SHEARED = [[1, 0.5, 0, 0], [0, 1, 0, 0], [0, 0, 1, -3], [0, 0, 0, 1]]
OBJECTS = [
    CRATE,
    ball([0, 0, -1.4], 0.3, label=1),
    ball([0, 0, -2.9], 0.3, label=1),  # hidden
    wall(2, 1, x=-1.6, label=2),  # half of it is beside the image
    ball([0, 0, 5], 0.3, label=1),
    wall(4),
]

COCO_CHECK = """
import sys
import numpy as np
from pycocotools import coco, cocoeval, mask
truth, ids = coco.COCO(sys.argv[1]), np.load(sys.argv[2])
for entry in truth.anns.values():
    expected = ids[entry["image_id"]] == entry["object_id"]
    assert np.array_equal(truth.annToMask(entry), expected)
    theirs = mask.encode(np.asfortranarray(expected, np.uint8))
    assert theirs["counts"].decode() == entry["segmentation"]["counts"]
    assert (mask.area(theirs), mask.toBbox(theirs).tolist()) == (entry["area"], entry["bbox"])
for kind in "bbox", "segm":
    found = truth.loadRes([{**entry, "score": 1} for entry in truth.anns.values()])
    scores = cocoeval.COCOeval(truth, found, kind)
    scores.evaluate(), scores.accumulate(), scores.summarize()
    assert scores.stats[0] > 0.999
"""


def moving(count, objects=OBJECTS, outputs=OUTPUTS):
    frames = [{"objects": {"crate": {"rotation": [20, 30 + n, 40]}}} for n in range(count)]
    return seen(objects, outputs, frames, **SMALL)


def read(path):
    return json.loads(path.read_text())


def picture(path):
    return np.asarray(Image.open(path))


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write(kind, folder, frames, **options):
    with kind(folder, **options) as writer:
        for frame in frames:
            writer.add(frame)
    return writer


@pytest.fixture
def frames(server):
    return list(server.stream(moving(3)))


def test_coco_has_what_is_seen_and_labelled(frames, tmp_path):
    write(CocoWriter, tmp_path, frames, categories={1: 'bäll "x"', 3: "crate", 9: "unused"})
    write(CocoWriter, tmp_path, [])
    dataset = read(tmp_path / "annotations.json")
    names = {each["id"]: each["name"] for each in dataset["categories"]}
    assert names == {1: 'bäll "x"', 2: "2", 3: "crate", 9: "unused"}
    assert [each["id"] for each in dataset["annotations"]] == list(range(1, 10))
    for frame, image in zip(frames, dataset["images"], strict=True):
        assert (tmp_path / image["file_name"]).read_bytes() == frame["color"].data
        assert (image["width"], image["height"]) == (80, 60)
        found = [each for each in dataset["annotations"] if each["image_id"] == image["id"]]
        assert [each["category_id"] for each in found] == [3, 1, 2]
        for each in found:
            expected = frame["id"].array == each["object_id"]
            assert np.array_equal(decode_mask(each["segmentation"]), expected)


@pytest.mark.once
def test_pycocotools_reads_it_and_scores_it_against_itself(server, conda_python, tmp_path):
    whole = [{"objects": {"crate": {"position": [0, 0, -1], "scale": 1.2, "rotation": [0, 0, 0]}}}]
    frames = list(server.stream(seen(OBJECTS, OUTPUTS, [{}, *whole])))
    assert (frames[1]["id"].array == 1).all()
    write(CocoWriter, tmp_path, frames)
    np.save(tmp_path / "ids.npy", [frame["id"].array for frame in frames])
    files = [tmp_path / "annotations.json", tmp_path / "ids.npy"]
    subprocess.run([conda_python, "-I", "-c", COCO_CHECK, *files], check=True)


@pytest.mark.parametrize(
    "axes, depth",
    [("opengl", "depth:npy"), ("opencv", {"channel": "depth", "format": "png16", "unit": 1e-4})],
)
def test_bop_s_poses_take_the_model_to_its_pixels_and_depths(server, tmp_path, axes, depth):
    pose = np.eye(4)
    pose[:3] = [[0.8, -0.6, 0, 0.1], [0.6, 0.8, 0, 0.2], [0, 0, 1, 0.3]]
    pose *= [1, -1, -1, 1] if axes == "opencv" else 1
    camera = {"pose": pose, "axes": axes, "intrinsics": {"fx": 60, "fy": 50, "cx": 37, "cy": 31}}
    outputs = [depth, OUTPUTS[0], *OUTPUTS[2:]]
    frame = server.render(seen(OBJECTS, outputs, None, camera, (80, 60)))
    write(BopWriter, tmp_path, [frame], split="test")
    scene = tmp_path / "test/000000"
    lens, truth = read(scene / "scene_camera.json")["0"], read(scene / "scene_gt.json")["0"][0]
    on = picture(scene / "mask_visib/000000_000000.png") == 255
    assert on.sum() > 30 and np.array_equal(on, frame["id"].array == 1) and truth["obj_id"] == 3

    rotation = np.reshape(truth["cam_R_m2c"], (3, 3))
    assert np.allclose(rotation @ rotation.T, np.eye(3)) and np.linalg.det(rotation) > 0
    model = frame["object_position"].array[on] * [-300, 400, 500]  # mirrored along X
    points = model @ rotation.T + truth["cam_t_m2c"]
    pixels = points @ np.reshape(lens["cam_K"], (3, 3)).T
    assert np.abs(pixels[:, :2] / pixels[:, 2:] - pixel_centres(on)).max() < 0.02
    depths = picture(scene / "depth/000000.png")[on] * lens["depth_scale"]
    assert np.abs(depths - points[:, 2]).max() < lens["depth_scale"] / 2 + 0.5
    centre = np.reshape(lens["cam_R_w2c"], (3, 3)) @ [200, 100, -2000] + lens["cam_t_w2c"]
    assert np.allclose(centre, truth["cam_t_m2c"])
    assert read(tmp_path / "camera.json") == {
        **camera["intrinsics"], "width": 80, "height": 60, "depth_scale": lens["depth_scale"]
    }


def test_bop_s_masks_visibility_and_models(frames, tmp_path):
    write(BopWriter, tmp_path, frames)
    scene = tmp_path / "train_pbr/000000"
    assert [each["obj_id"] for each in read(scene / "scene_gt.json")["2"]] == [3, 1, 1, 2]
    crate, _, hidden, cut = read(scene / "scene_gt_info.json")["2"]
    whole, visible = (picture(scene / f"{m}/000002_000000.png") > 0 for m in ("mask", "mask_visib"))
    assert visible.sum() < whole.sum() and whole[visible].all()
    assert crate == {
        "bbox_obj": box_of(whole),
        "bbox_visib": box_of(visible),
        "px_count_all": whole.sum(),
        "px_count_valid": whole.sum(),
        "px_count_visib": visible.sum(),
        "visib_fract": visible.sum() / whole.sum(),
    }
    assert hidden["bbox_obj"] == hidden["bbox_visib"] == [-1] * 4 and hidden["visib_fract"] == 0
    assert cut["bbox_obj"][0] < -11 and cut["bbox_visib"][0] == 0 and cut["px_count_all"] == 625
    assert cut["visib_fract"] == pytest.approx(0.5, abs=0.021)
    models = read(tmp_path / "models/models_info.json")
    sizes = {"size_x": 300, "size_y": 400, "size_z": 500, "diameter": 500 * 2**0.5}
    least = {"min_x": -150, "min_y": -200, "min_z": -250}
    assert models["3"] == pytest.approx({**sizes, **least}, 1e-4)
    assert models["1"]["diameter"] == pytest.approx(300, 1e-4) and models["2"]["size_y"] == 0


def read_ply(path):
    """Its header, and its rows of vertices and of faces."""
    header, body = path.read_text().split("end_header\n")
    count = int(header.split("element vertex")[1].split()[0])
    rows = [line.split() for line in body.splitlines()]
    return header, np.array(rows[:count], float), np.array(rows[count:], int)[:, 1:]


def test_bop_s_models_fill_their_boxes_and_face_outwards(frames, tmp_path):
    write(BopWriter, tmp_path, frames)
    models = read(tmp_path / "models/models_info.json")
    assert len(list(tmp_path.glob("models/*.ply"))) == len(models) == 3
    for label, info in models.items():
        _, vertices, faces = read_ply(tmp_path / f"models/obj_{label:0>6}.ply")
        points, normals = vertices[:, :3], vertices[:, 3:6]
        assert np.allclose(points.min(0), [info[f"min_{axis}"] for axis in "xyz"], atol=1e-3)
        assert np.allclose(np.ptp(points, axis=0), [info[f"size_{a}"] for a in "xyz"], atol=1e-3)
        assert np.allclose(np.linalg.norm(normals, axis=1), 1)
        if label == "3":  # the mirrored crate
            assert np.linalg.det(points[faces]).sum() / 6 == pytest.approx(300 * 400 * 500)
            assert ((points * normals).sum(1) > 149).all()


def test_bop_s_models_at_their_poses_give_the_frame_again(server, tmp_path):
    quarters = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [200, 200, 200]]], np.uint8)
    Image.fromarray(quarters.repeat(16, 0).repeat(16, 1)).save(tmp_path / "skin.png")
    block = tag("box", size=[0.4, 0.3, 0.2])
    (tmp_path / "r.urdf").write_bytes(robot(
        link("a", visual(block, paint([1, 0.2, 0, 1]))),
        link("b", visual(block, paint([0, 0.2, 1, 1]))),
        joint("j", "revolute", "a", "b", [0, 1, 0], xyz=[0.1, 0.05, 0.3]),
    ))
    wedge = {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "colors": np.eye(3).tolist()}
    tinted = {"color_map": tmp_path / "skin.png", "color": [1, 0.5, 1], "uv_scale": [1, 0.75]}
    objects = [
        {**CRATE, "position": [0.8, 0.5, -2], "material": tinted},
        {"model": tmp_path / "r.urdf", "joints": {"j": 0.6}, "position": [-0.8, 0, -2], "label": 1},
        {"mesh": wedge, "position": [0, -1, -2], "label": 2},
    ]
    outputs = ["color", "depth", "albedo", "annotations"]
    frame = server.render(seen(objects, outputs, **SMALL))
    write(BopWriter, tmp_path, [frame])
    assert "TextureFile obj_000003.png" in read_ply(tmp_path / "models/obj_000003.ply")[0]
    assert read_ply(tmp_path / "models/obj_000002.ply")[1][:, 3:6].tolist() == [[0, 0, 1]] * 3

    def placed(truth):
        pose = np.column_stack([np.reshape(truth["cam_R_m2c"], (3, 3)), truth["cam_t_m2c"]])
        matrix = np.vstack([pose * [[1e-3], [-1e-3], [-1e-3]], [0, 0, 0, 1]])
        return {"model": tmp_path / f"models/obj_{truth['obj_id']:06}.ply", "matrix": matrix}

    truths = read(tmp_path / "train_pbr/000000/scene_gt.json")["0"]
    again = server.render(seen([placed(truth) for truth in truths], outputs, **SMALL))
    assert min(entry["pixels"] for entry in frame["annotations"].json) > 100
    assert np.abs(again["depth"].array - frame["depth"].array).max() < 1e-3
    assert np.abs(again["albedo"].array - frame["albedo"].array).max() < 0.02


def test_bop_s_models_can_follow_and_leave_the_user_s_own(daemon, frames, tmp_path):
    with deferd.connect(f"127.0.0.1:{daemon.port}") as closed:
        late = closed.render(moving(1))
    with pytest.warns(deferd.JobWarning, match="obj_000001.ply and 2 more .* add_models"):
        write(BopWriter, tmp_path, [late, pickle.loads(pickle.dumps(frames[1]))])
    (own := tmp_path / "models/obj_000002.ply").write_text("mine")
    with BopWriter(tmp_path) as writer:
        writer.add_models(frames[0])
    assert len(list(tmp_path.glob("models/*.ply"))) == 3 and own.read_text() == "mine"


def test_each_frame_of_a_list_may_bring_its_own_model(server, tmp_path):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
    files = {
        "far.obj": b"mtllib far.mtl\nusemtl m\nv 0 0 0\nv 3 0 0\nv 0 3 0\nf 1 2 3\n",
        "far.mtl": b"newmtl m\nKd 1 0 0\n",
    }
    larger = {"mesh": {"positions": 2 * corners}, "label": 2}
    changes = [{}, larger, {"model": "far.obj", "label": 3}]
    first = {"name": "it", "mesh": {"positions": corners}, "label": 1, "position": [0, 0, -4]}
    job = seen([first], OUTPUTS[:3], [{"objects": {"it": each}} for each in changes], **SMALL)
    write(BopWriter, tmp_path, server.stream({**job, "files": files}))
    for label in 1, 2, 3:
        _, vertices, _ = read_ply(tmp_path / f"models/obj_{label:06}.ply")
        assert np.array_equal(vertices[:, :3], 1000 * label * corners)
    assert vertices[0, 6:].tolist() == [255, 0, 0]

    (models := tmp_path / "models/models_info.json").unlink()  # as if killed before it was written
    write(BopWriter, tmp_path, [])
    assert [each["size_x"] for each in read(models).values()] == [1000, 2000, 3000]


def test_the_mesh_of_an_unknown_id_is_refused(client):
    reply = client.ask({"op": "mesh", "id": 1, "job": moving(1), "of": 99})
    assert reply["code"] == "bad_request" and "nothing has that id" in reply["message"]


def test_bop_starts_a_scene_for_each_thousand_and_keeps_the_user_s_symmetries(
    frames, tmp_path, monkeypatch
):
    monkeypatch.setattr("deferd.datasets.bop.IMAGES_PER_SCENE", 2)
    (models := tmp_path / "models/models_info.json").parent.mkdir()
    own = {"7": {"diameter": 1, "symmetries_discrete": []}}
    models.write_text(json.dumps(own), encoding="utf-8-sig")
    write(BopWriter, tmp_path, frames[:1])
    write(BopWriter, tmp_path, frames)
    scenes = sorted((tmp_path / "train_pbr").glob("*/scene_gt.json"))
    assert [list(read(scene)) for scene in scenes] == [["0", "1"], ["0"]]
    assert (scenes[1].parent / "rgb/000000.png").read_bytes() == frames[2]["color"].data
    assert list(read(models)) == ["1", "2", "3", "7"] and read(models)["7"] == own["7"]


def test_bop_drops_the_masks_of_a_frame_that_was_cut_short(server, frames, tmp_path):
    write(BopWriter, tmp_path, frames[:1])
    (tmp_path / "train_pbr/.bop-journal").write_bytes(b"")
    write(BopWriter, tmp_path, server.stream(moving(1, [CRATE])))
    assert [path.name for path in tmp_path.glob("*/*/mask/*")] == ["000000_000000.png"]


def test_bop_s_depth_is_zero_where_it_does_not_fit(server, tmp_path):
    outputs = ["color", "depth", "annotations"]
    frame = server.render(seen([wall(2, 1), wall(80, label=1)], outputs, **SMALL))
    with pytest.warns(deferd.JobWarning, match="unit"):
        write(BopWriter, tmp_path, [frame])
    assert set(picture(tmp_path / "train_pbr/000000/depth/000000.png").flat) == {0, 2000}


@pytest.mark.parametrize(
    "change, words",
    [
        ({"objects": {"crate": {"scale": 0.5}}}, "a label of its own"),
        ({"objects": {"crate": {"matrix": SHEARED}}}, "sheared"),
        ({"camera": {"ortho_height": 2}}, "orthographic"),
        ({"camera": {**LENS, "intrinsics": BARREL}}, "distortion"),
    ],
)
def test_what_bop_cannot_hold_is_refused_and_changes_nothing(server, tmp_path, change, words):
    good, bad = server.stream(seen(OBJECTS, OUTPUTS, [{}, change], **SMALL))
    write(BopWriter, tmp_path, [good])
    before = contents(tmp_path)
    with pytest.raises(deferd.Error, match=words):
        write(BopWriter, tmp_path, [bad])
    assert contents(tmp_path) == before


def test_each_camera_gives_an_image(server, tmp_path):
    job = moving(2)
    job["cameras"] = {"left": job.pop("camera"), "right": {**LENS, "width": 40, "height": 30}}
    frames = list(server.stream(job))
    assert len(write(CocoWriter, tmp_path, frames)) == len(write(BopWriter, tmp_path, frames)) == 2
    images = read(tmp_path / "annotations.json")["images"]
    assert [(each["frame"], each["view"], each["width"]) for each in images] == [
        (0, "left", 80), (0, "right", 40), (1, "left", 80), (1, "right", 40)
    ]
    scene = tmp_path / "train_pbr/000000"
    assert read(scene / "scene_camera_right.json")["1"]["cam_K"][0] == 200
    assert (scene / "rgb_right/000001.png").read_bytes() == frames[1].views["right"]["color"].data


@pytest.mark.parametrize("kind", [CocoWriter, BopWriter])
class TestEitherWriter:
    def test_a_second_run_adds_only_what_is_new(self, kind, frames, tmp_path):
        first, second, third = frames
        write(kind, tmp_path / "once", [first, first, second, third])
        for run in [first], [first, first], [second], [third, first, second, first]:
            writer = write(kind, tmp_path / "in parts", run)
        assert len(writer) == 4 and contents(tmp_path / "in parts") == contents(tmp_path / "once")

    def test_equal_frames_are_kept_across_an_interruption(self, kind, server, tmp_path):
        still = seen(OBJECTS, OUTPUTS, [{}] * 4, **SMALL)
        frames = list(server.stream(still))
        write(kind, tmp_path, frames[:2])
        assert len(write(kind, tmp_path, server.stream(still, first_frame=2))) == 4
        assert len(write(kind, tmp_path, frames)) == 4

    def test_a_name_stands_for_one_frame(self, kind, frames, tmp_path):
        with kind(tmp_path) as writer:
            writer.add(frames[0], name=7)
            writer.add(frames[0], name=7)
            with pytest.raises(deferd.Error, match="another frame called '7'"):
                writer.add(frames[1], name=7)
            assert len(writer) == 1 and 7 in writer and 8 not in writer

    def test_half_a_line_in_the_journal_is_dropped(self, kind, frames, tmp_path):
        write(kind, tmp_path / "whole", frames)
        write(kind, tmp_path / "cut", frames[:2])
        (journal,) = (tmp_path / "cut").rglob(".*-journal")
        journal.write_bytes(journal.read_bytes()[:-40])
        assert len(write(kind, tmp_path / "cut", [])) == 1
        write(kind, tmp_path / "cut", frames)
        assert contents(tmp_path / "cut") == contents(tmp_path / "whole")

    def test_one_writer_at_a_time_and_never_over_another_s_files(self, kind, frames, tmp_path):
        with kind(tmp_path) as writer, pytest.raises(deferd.Error, match="another writer"):
            writer.add(frames[0])
            kind(tmp_path)
        next(tmp_path.rglob(".*-journal")).unlink()
        before = contents(tmp_path)
        with pytest.raises(deferd.Error, match="would be replaced"):
            kind(tmp_path)
        assert contents(tmp_path) == before

    def test_a_missing_output_or_label_is_named(self, kind, server, tmp_path):
        with pytest.raises(deferd.Error, match='needs "annotations"'):
            write(kind, tmp_path, server.stream(moving(1, outputs=OUTPUTS[:2])))
        with pytest.warns(deferd.JobWarning, match="label"):
            write(kind, tmp_path, server.stream(moving(1, [{**CRATE, "label": 0}])))


def test_python_asks_for_annotations_as_json(server):
    outputs = ["annotations", {"channel": "annotations", "name": "twin"}]
    frame = server.render({**moving(1), "outputs": outputs})
    assert frame["annotations"].json[0]["name"] == "crate"
    assert frame["twin"].json == frame["annotations"].json
    with pytest.raises(deferd.Error, match="json"):
        frame["annotations"].array


@pytest.mark.once
def test_the_example_is_killed_and_goes_on(daemon, tmp_path):
    example = ROOT / "examples/dataset.py"
    assert len(example.read_text().splitlines()) < 40
    environment = {**script_environment(), "DEFERD_SERVER": f"127.0.0.1:{daemon.port}"}
    command = [sys.executable, "-W", "error", example, tmp_path]
    scene = tmp_path / "bop/train_pbr/000000"
    with subprocess.Popen(command, env=environment) as script:
        wait_until(lambda: script.poll() is not None or (scene / "rgb/000002.png").exists())
        script.kill()
    assert script.returncode == -signal.SIGKILL
    for image in read(tmp_path / "coco/annotations.json")["images"]:
        assert picture(tmp_path / "coco" / image["file_name"]).shape == (480, 640, 3)
    for number, truths in read(scene / "scene_gt.json").items():
        assert picture(scene / f"mask/{number:0>6}_{len(truths) - 1:06}.png").any()

    count = len(list((tmp_path / "coco/images").glob("*.png"))) + 1
    subprocess.run([*command, str(count)], env=environment, check=True)
    images = read(tmp_path / "coco/annotations.json")["images"]
    assert len(images) == len(read(scene / "scene_gt.json")) == count
    for image in images:
        twin = scene / f"rgb/{image['id']:06}.png"
        assert (tmp_path / "coco" / image["file_name"]).read_bytes() == twin.read_bytes()
    changed = (picture(tmp_path / "preview.png") != picture(scene / "rgb/000000.png")).any(-1)
    assert changed[picture(scene / "mask_visib/000000_000000.png") > 0].all()
    assert changed.mean() < 0.6
