"""The include linter, on small trees that each break one rule."""

import subprocess
import sys

import pytest

from wire import ROOT

pytestmark = pytest.mark.once


def including(*paths):
    return "".join(f'#include "{path}"\n' for path in paths)


def calling(name, other):
    return including("server/front/shared.h") + f"void {name}(void)\n{{\n    {other}\n}}\n"


@pytest.fixture
def lint(tmp_path):
    def run(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
        command = [sys.executable, ROOT / "tools/lint_includes.py", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (int(bool(result.stdout)), "")
        return result.stdout

    return run


def test_includes_that_run_one_way_pass(lint):
    assert not lint(
        {
            "base/a.h": "#include <stdio.h>\n",
            "base/a.c": including("base/a.h", "config.h"),
            "renderer/gl/gl.h": "#include <GLES3/gl31.h>\n" + including("base/a.h"),
            "renderer/renderer.h": including("renderer/gl/gl.h"),
            "server/worker/worker.h": including("renderer/renderer.h"),
            "server/main.c": including("server/worker/worker.h"),
            "tests/unit/test_all.c": including("server/worker/worker.h", "base/a.h"),
        }
    )


@pytest.mark.parametrize(
    "folder, other",
    [
        ("base", "protocol"),
        ("renderer/plan", "renderer/passes"),
        ("renderer/passes", "renderer"),
        ("renderer/assets/models/gltf", "renderer/assets/models/ply"),
        ("server/ipc", "renderer"),
        ("server/front", "renderer/encode"),
        ("server/front", "server/worker"),
        ("server/front", "server/http"),
        ("server", "renderer"),
        ("clients/deferctl/session", "server/ipc"),
        ("clients/deferctl/test", "clients/deferctl/render"),
        ("protocol", "tests/unit"),
    ],
)
def test_an_include_against_the_order_is_named(lint, folder, other):
    said = lint({f"{folder}/a.cpp": "\n" + including(f"{other}/b.h"), f"{other}/b.h": ""})
    assert said == (
        f"{folder}/a.cpp:2: includes {other}/b.h, but {folder} may not depend on {other}\n"
    )


def test_another_spelling_of_the_path_does_not_hide_an_include(lint):
    files = {"base/a.c": including("../protocol/b.h") + "#include <protocol/b.h>\n"}
    assert lint({**files, "protocol/b.h": ""}).count("may not depend on protocol") == 2


@pytest.mark.parametrize("header", ["GLES3/gl31.h", "EGL/egl.h"])
def test_gl_is_only_for_the_folders_that_draw(lint, header):
    assert "renderer/plan may not use GL" in lint({"renderer/plan/a.c": f"#include <{header}>\n"})


def test_a_new_folder_needs_a_place_in_the_order(lint):
    assert "server/udp/a.c:1: its folder has no place" in lint({"server/udp/a.c": ""})


def test_a_circle_through_sources_and_their_headers_is_shown_once(lint):
    files = {f"base/{name}.h": "" for name in "abc"}
    files |= {f"base/{name}.c": including(f"base/{other}.h") for name, other in ["ab", "bc", "ca"]}
    assert lint(files).splitlines() == [
        "base/a depends on itself:",
        "    base/a.c:1: includes base/b.h",
        "    base/b.c:1: includes base/c.h",
        "    base/c.c:1: includes base/a.h",
    ]


def test_a_shared_header_does_not_hide_a_circle_of_calls(lint):
    files = {"server/front/shared.h": "", "server/front/a.c": calling("ping", "pong();")}
    assert not lint({**files, "server/front/b.c": calling("pong", 'puts("ping()"); /* ping */')})
    said = lint({**files, "server/front/b.c": calling("pong", "ping();")})
    assert "a.c:4: calls pong" in said and "b.c:4: calls ping" in said


def test_a_circle_of_shaders_is_found(lint):
    files = {
        "renderer/shaders/post/a.glsl": including("lighting/b.glsl"),
        "renderer/shaders/lighting/b.glsl": including("post/a.glsl"),
    }
    assert "depends on itself" in lint(files)
