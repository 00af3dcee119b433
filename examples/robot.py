"""A robot reaches for a cube, seen from its wrist and from a stand: robot.py [FOLDER]"""

import sys
from pathlib import Path

import deferd

START = {"waist": -0.5, "shoulder": 0.0, "elbow": 1.3, "wrist": 1.5, "grip": 0.01}
END = {"waist": 0.0, "shoulder": 0.55, "elbow": 1.75, "wrist": 0.84, "grip": 0.045}
poses = [{name: a + (END[name] - a) * i / 23 for name, a in START.items()} for i in range(24)]

objects = [
    {"name": "arm", "model": Path(__file__).with_name("arm.urdf")},
    {"shape": "box", "position": [0.47, 0, 0.03], "scale": 0.06, "material": {"color": "#2070d0"}},
    {"shape": "plane", "scale": 6, "material": {"color": "#a09888"}},
]
sun = {"type": "directional", "direction": [-1, 1, -3], "intensity": 2, "shadows": True}
cameras = {
    "wrist": {"parent": {"object": "arm", "node": "camera_optical"}, "axes": "opencv", "fov": 70},
    "fixed": {"position": [1.1, -1.1, 0.9], "look_at": [0.2, 0, 0.25]},
}
job = {
    "width": 320, "height": 240, "cameras": cameras, "outputs": ["color", "depth"],
    "scene": {"up": "z", "objects": objects, "lights": [sun], "ambient": [0.3, 0.3, 0.3]},
    "frames": [{"objects": {"arm": {"joints": pose}}} for pose in poses],
}

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "robot")
folder.mkdir(parents=True, exist_ok=True)
with deferd.connect() as server:
    for frame in server.stream(job):
        for name, view in frame.views.items():
            view["color"].save(folder / f"{name}.{frame.index:02}.png")
            view["depth"].save(folder / f"{name}.{frame.index:02}.npy")
