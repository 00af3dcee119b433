"""`./dev try-wheel`: what `./dev wheel` left, in Debian roots that hold Python, numpy and pip.

A suite that ends in +mesa also has Debian's driver. The roots are kept in build-wheel/roots."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from command import centre_of, pixels_of, write, write_cube
from packaging_support import TRIANGLE, mmdebstrap, output_of
from wire import ROOT

SUITES = os.environ.get("DEFERD_SUITES", "").split() or ["bookworm", "trixie", "trixie+mesa"]
DIST = ROOT / "out/dist"
DEBIANS_DRIVER = "/usr/lib/x86_64-linux-gnu/libEGL_mesa.so.0"
ENTER = """mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
    mount --bind "$1" "$0/home"
    for file in $2; do mount --bind /dev/null "$0$file"; done; shift 2
    exec chroot --userspec=65534:65534 "$0" env -i -C /home HOME=/home \
        PATH=/home/venv/bin:/usr/bin:/bin "$@" """
MESA_IN_USE = """
import deferd
with deferd.connect() as server:
    server.render({"width": 8, "height": 8, "scene": {"objects": [{"shape": "box"}]}})
    print(server.status()["renderer"])
"""


class Root:
    def __init__(self, name, home):
        suite, _, self.has_mesa = name.partition("+")
        self.folder, self.home = ROOT / "build-wheel/roots" / name, home
        if not self.folder.exists():
            packages = "python3,python3-numpy,python3-pip"
            packages += ",libegl1,libegl-mesa0,libgl1-mesa-dri" if self.has_mesa else ""
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            unfinished = Path(tempfile.mkdtemp(dir=self.folder.parent))
            unfinished.chmod(0o755)
            mmdebstrap("--variant=essential", f"--include={packages}", suite, unfinished)
            unfinished.rename(self.folder)

    def run(self, *words, emptied=()):
        """As the user nobody. The files that match a pattern in `emptied` read as empty."""
        files = [file for pattern in emptied for file in self.folder.glob(pattern)]
        assert len(files) >= len(emptied)
        hidden = " ".join(f"/{file.relative_to(self.folder)}" for file in files)
        enter = ["unshare", "--mount", "sh", "-ec", ENTER, self.folder, self.home, hidden]
        return output_of(*enter, *words)

    def uses_our_mesa(self, *variables, **options):
        renderer = self.run("env", *variables, "python", "-c", MESA_IN_USE, **options)
        print(f"{self.folder.name}: {renderer.strip()}")
        (llvm,) = (ROOT / "build-wheel/conda/conda-meta").glob("llvmdev-*.json")
        return f"LLVM {json.loads(llvm.read_text())['version']}," in renderer


@pytest.fixture(scope="module", params=SUITES)
def root(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o777)
    shutil.copytree(DIST, home / "dist")
    root = Root(request.param, home)
    if not root.has_mesa:
        names = [path.name for path in (root.folder / "usr").rglob("*") if not path.is_dir()]
        assert not [name for name in names if re.match(r"lib(E?GL|LLVM|X11)|(gcc|cc)$", name)]
    root.run("python3", "-m", "venv", "--without-pip", "--system-site-packages", "venv")
    wheels = [f"dist/{wheel.name}" for wheel in DIST.glob("*.whl")]
    root.run("python", "-m", "pip", "install", "--no-index", *wheels)
    return root


def test_the_readmes_script_gives_its_picture(root):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    root.run("python", "-c", script)
    shutil.copy(root.home / "torus.png", ROOT / f"out/torus-{root.folder.name}.png")
    pixels = pixels_of(root.home / "torus.png").astype(int)
    red = pixels[..., 0] > pixels[..., 2] + 40
    assert 0.1 < red.mean() < 0.6
    assert not red[[0, -1]].any() and not red[:, [0, -1]].any()


def test_our_mesa_stands_in_only_for_a_driver_that_is_missing_or_broken(root):
    assert root.uses_our_mesa() == (not root.has_mesa)
    if root.has_mesa:
        for part in "usr/share/glvnd/*/*.json", "usr/lib/*/libLLVM*.so.*[0-9]":
            assert root.uses_our_mesa(emptied=[part])


def test_a_driver_that_crashes_or_is_looked_for_elsewhere_costs_no_picture(root):
    source = write(root.home / "crash/crash.c", b"void __egl_Main(void) { __builtin_trap(); }")
    output_of("gcc", "-shared", "-nostdlib", source, "-o", root.home / "crash/libEGL_nvidia.so.0")
    assert root.uses_our_mesa("LD_LIBRARY_PATH=/home/crash")
    assert root.uses_our_mesa("LIBGL_DRIVERS_PATH=/nowhere", "__EGL_VENDOR_LIBRARY_DIRS=")


def test_nvidias_driver_is_found_by_its_name_alone(root):
    """Debian's Mesa plays its part."""
    if not root.has_mesa:
        pytest.skip("this root has no driver")
    (root.home / "nvidia").mkdir()
    (root.home / "nvidia/libEGL_nvidia.so.0").symlink_to(DEBIANS_DRIVER)
    hidden = ["usr/share/glvnd/*/*.json", "usr/lib/*/libEGL.so.1.*", "usr/lib/*/libGLdispatch*.0.0"]
    assert not root.uses_our_mesa("LD_LIBRARY_PATH=/home/nvidia", emptied=hidden)


@pytest.mark.parametrize("deferctl", ["deferctl", "./a folder: à/bin/deferctl"])
def test_the_wheels_and_the_tarballs_deferctl_render_models(root, deferctl):
    folder = root.home / Path(deferctl).parent.parent
    if folder != root.home:
        folder.mkdir()
        subprocess.run(["tar", "--strip-components=1", "-xf", *DIST.glob("*.tar.gz")], cwd=folder)
    write_cube(root.home / "cube.gltf")
    write(root.home / "triangle.obj", TRIANGLE)
    for model in "cube.gltf", "triangle.obj":
        (root.home / model).with_suffix(".png").unlink(missing_ok=True)
        root.run(deferctl, "render", model)
    assert centre_of(root.home / "cube.png") == (200, 100, 50)
    assert pixels_of(root.home / "triangle.png")[..., :3].std() > 5
