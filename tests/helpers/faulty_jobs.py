"""Jobs with a fault or with a field that has no effect, each with what a client is told."""

BOX = {"shape": "box"}
IDENTITY = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
OBJECT, LIGHT = "scene.objects[0]", "scene.lights[0]"


def objects(*items, **job):
    return {"scene": {"objects": list(items)}, **job}


def box(**fields):
    return objects({**BOX, **fields})


def light(type, **fields):
    return {"scene": {"lights": [{"type": type, **fields}]}}


def camera(**fields):
    return {**box(name="crate"), "camera": fields}


def output(channel, **fields):
    return {"outputs": [{"channel": channel, **fields}]}


# The job, the path of its fault, and words of the message. The schema can tell these too.
FAULTS_OF_FORM = [
    (box(positon=[0, 0, 0]), f"{OBJECT}.positon", 'unknown field; did you mean "position"?'),
    ({"widht": 64}, "widht", 'did you mean "width"?'),
    (box(pos=[0, 0, 0]), f"{OBJECT}.pos", 'did you mean "position"?'),
    ({"objects": []}, "objects", 'inside "scene"'),
    ({"settings": {"zzzzzz": 1}}, "settings.zzzzzz", 'expected "gbuffer", "reconstruct"'),
    ({"width": 64, "Width": 64}, "Width", "duplicate key"),
    ({"width": "640"}, "width", "remove the quotes"),
    (box(visible="false"), f"{OBJECT}.visible", "remove the quotes"),
    (box(position=[0, "1", 0]), f"{OBJECT}.position[1]", "remove the quotes"),
    ({"width": 64.5}, "width", "whole number"),
    ({"height": 0}, "height", "from 1"),
    ({"camera": None}, "camera", "leave the field out"),
    (box(position=[0, 0]), f"{OBJECT}.position", "3 numbers, not a list of 2"),
    (box(scale=1e30), f"{OBJECT}.scale", "too large"),
    (box(id=65536), f"{OBJECT}.id", "from 1 to 65535"),
    (box(segments=2), f"{OBJECT}.segments", "from 3 to 1024"),
    (objects({"shape": "shpere"}), f"{OBJECT}.shape", 'did you mean "sphere"?'),
    (objects({}), OBJECT, '"model", "shape" or "mesh"'),
    (objects({"model": ""}), f"{OBJECT}.model", "empty"),
    (box(model="a.glb"), f"{OBJECT}.shape", "not both"),
    (box(matrix=IDENTITY, scale=2), f"{OBJECT}.matrix", '"scale" or "matrix"'),
    (box(matrix=sum(IDENTITY, [])), f"{OBJECT}.matrix", "4 rows of 4"),
    (objects({"mesh": {"indices": [0, 1, 2]}}), f"{OBJECT}.mesh.positions", "required"),
    (box(material={"color": "red"}), f"{OBJECT}.material.color", "#rrggbb"),
    (box(material={"color": [0, 255, 0]}), f"{OBJECT}.material.color[1]", "0 to 1"),
    (box(material={"height_map": "a", "depth_map": "b"}), f"{OBJECT}.material.depth_map", "both"),
    ({"scene": {"lights": [{}]}}, f"{LIGHT}.type", "required"),
    (light("point", intensity=-1), f"{LIGHT}.intensity", "from 0"),
    (light("spot", outer_angle=91), f"{LIGHT}.outer_angle", "up to 90"),
    (camera(pose=IDENTITY, look_at=[0, 0, 0]), "camera.pose", "not both"),
    (camera(fov=40, ortho_height=2), "camera.ortho_height", "not both"),
    (camera(intrinsics={"fx": 500}), "camera.intrinsics.fy", "required"),
    ({"settings": {"samples": 8}}, "settings.samples", "1, 4, 9 or 16"),
    ({"settings": {"ssao": {"radius": 0}}}, "settings.ssao.radius", "above 0"),
    ({"post": ["blurr"]}, "post[0]", 'did you mean "blur"?'),
    ({"post": [{"effect": "blur", "radius": -1}]}, "post[0].radius", "from 0 to 4096"),
    ({"post": [{"effect": "fxaa", "radius": 1}]}, "post[0].radius", 'it is for "blur"'),
    ({"outputs": []}, "outputs", "empty"),
    ({"outputs": ["color", "normals"]}, "outputs[1]", 'did you mean "normal"?'),
    ({"outputs": ["color:tiff"]}, "outputs[0]", 'unknown format "tiff"'),
    (output("depth", space="world"), "outputs[0].space", '"normal", "position"'),
    (output("id", name="a/b"), "outputs[0].name", "file name"),
    (output("id", name=".id"), "outputs[0].name", "file name"),
    (output("id", name="a\r\nb"), "outputs[0].name", "file name"),
    ({"frames": []}, "frames", "empty"),
    ({"frames": {}}, "frames", '"spin" or "animate"'),
    ({"frames": {"turntable": 0}}, "frames.turntable", "from 1"),
    ({"files": {"a.glb": "abc"}}, "files.a.glb", "64 hexadecimal digits"),
]

FAULTS_OF_MEANING = [
    (box(rotation=[0, 0, 0, 0]), f"{OBJECT}.rotation", "zero"),
    (box(matrix=[*IDENTITY[:3], [1, 2, 3, 1]]), f"{OBJECT}.matrix", "transposed"),
    (objects({"mesh": {"positions": [[0, 0, 0], [1, 0]]}}), f"{OBJECT}.mesh.positions[1]", "of 2"),
    (objects({**BOX, "name": "a"}, {**BOX, "Name": "a"}), "scene.objects[1].Name", OBJECT),
    (objects(BOX, {**BOX, "id": 1}), "scene.objects[1].id", f"default id of {OBJECT}"),
    (objects({"model": "m", "parts": {"p": {"id": 2}}}, BOX), f"{OBJECT}.parts.p.id", "default id"),
    (
        objects({**BOX, "name": "a"}, BOX, frames=[{}, {"objects": {"a": {"id": 2}}}]),
        "frames[1].objects.a.id",
        "default id",
    ),
    (
        {"scene": {"objects": [{**BOX, "material": "gold"}], "materials": {"Gold": {}}}},
        f"{OBJECT}.material",
        'did you mean "Gold"?',
    ),
    (light("directional", direction=[0, 0, 0]), f"{LIGHT}.direction", "zero"),
    (light("spot", inner_angle=50), f"{LIGHT}.inner_angle", "outer_angle"),
    (camera(position=[1, 2, 3], look_at=[1, 2, 3]), "camera.look_at", "position"),
    (camera(up=[0, 0, 0]), "camera.up", "zero"),
    (camera(pose=[[0, 0, 0, 0], *IDENTITY[1:]]), "camera.pose", "singular"),
    (camera(pose=[[1, 1, 0, 0], [1, 1, 0, 0], *IDENTITY[2:]]), "camera.pose", "singular"),
    (camera(near=0), "camera.near", "above 0"),
    (camera(near=2, far=2), "camera.near", "less than"),
    (camera(fit=["create"]), "camera.fit[0]", 'did you mean "crate"?'),
    ({**camera(), "frames": [{"objects": {"crat": {}}}]}, "frames[0].objects.crat", '"crate"'),
    ({"frames": {"animate": {"start": 2, "end": 1}}}, "frames.animate.end", "start"),
    ({"outputs": ["normal:png16"]}, "outputs[0]", "png16 is for"),
    ({"outputs": ["depth", "depth:npy"]}, "outputs[1]", '"name": "depth2"'),
    (output("depth", range=[1, 1]), "outputs[0].range", "equal"),
]

UNUSED = [
    (light("directional", range=3), f"{LIGHT}.range"),
    (light("point", direction=[0, 1, 0]), f"{LIGHT}.direction"),
    (box(parts={}), f"{OBJECT}.parts"),
    (box(segments=8), f"{OBJECT}.segments"),
    (box(material={"alpha_cutoff": 0.2}), f"{OBJECT}.material.alpha_cutoff"),
    (box(material={"height_scale": 0.2}), f"{OBJECT}.material.height_scale"),
    (box(material={"color": "#ffffff80"}), f"{OBJECT}.material.color"),
    ({"post": ["motion_blur"]}, "motion_blur"),
    (camera(axes="opencv"), "camera.axes"),
    (camera(pose=IDENTITY, up=[0, 0, 1]), "camera.up"),
    (camera(position=[0, 0, 3], margin=1), "camera.margin"),
    (camera(ortho_height=2, margin=1), "camera.margin"),
    ({"scene": {"time": 1, "objects": [{"shape": "box"}]}}, "scene.time"),
    ({**box(), "frames": [{"time": 1}]}, "scene.time"),
    ({**box(), "frames": {"animate": {"end": 0.1}}}, "frames.animate"),
    (output("depth", format="npy", range=[0, 1]), "outputs[0].range"),
    ({"post": ["fxaa"], "outputs": ["id"]}, "post"),
    ({"scene": {"environment": {"map": "none", "intensity": 2}}}, "scene.environment.intensity"),
]
