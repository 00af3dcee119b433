"""Checks that includes run one way between the folders, and never in a circle between modules.

A module is the files that share a name but for their extension, such as x.c and x.h. A call
to another file of the folder counts as an include, since a shared header can hide a circle."""

import argparse
import posixpath
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# A file may include its own folder, and those of earlier rows in any order that lists it. Folders
# that share a row may not include each other. A folder stands for the files directly in it.
COMMON = ["base", "protocol"]
RENDERER = [
    "renderer/assets",
    "renderer/assets/images",
    "renderer/assets/images/ktx2",
    "renderer/assets/meshes",
    "renderer/assets/models",
    "renderer/assets/models/gltf renderer/assets/models/assimp renderer/assets/models/ply"
    " renderer/assets/models/urdf",
    "renderer/assets/model_load",  # one module: it chooses among the readers
    "renderer/encode",
    "renderer/scene",
    "renderer/plan",
    "renderer/gl",
    "renderer/resources",
    "renderer/passes",
    "renderer/view_drawing",
    "renderer/pick",
    "renderer",
]
ORDERS = [
    [*COMMON, *RENDERER, "server/worker"],
    [*COMMON, "server/ipc", "server/worker", "server"],
    [*COMMON, "server/ipc", "server/front", "server/http", "server"],
    [
        *COMMON,
        "clients/deferctl/session",
        "clients/deferctl/render clients/deferctl/status clients/deferctl/test"
        " clients/deferctl/view clients/deferctl/info clients/deferctl/pick",
        "clients/deferctl",
    ],
]
MAY_USE_GL = RENDERER[RENDERER.index("renderer/gl"):]

SHADERS = "renderer/shaders/"
UNORDERED = ("tests/", SHADERS)  # checked only for circles
SUFFIXES = (".c", ".h", ".cpp", ".glsl")

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
GL_HEADER = re.compile(r"(E?GL|GLES\d?|KHR|epoxy)/")
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\])'""", re.S)
# As clang-format lays one out: from the first column, with its brace on a line of its own.
DEFINITION = re.compile(r"^(?:\w[^;{}()]*?\W)?(\w+)\([^;{}]*\)\n\{", re.MULTILINE)


@dataclass(frozen=True)
class Use:
    """One file's need of another file, or of a system header."""

    user: str
    line: int
    used: str
    how: str

    def __str__(self) -> str:
        return f"{self.user}:{self.line}: {self.how}"


def module_of(path: str) -> str:
    return posixpath.splitext(path)[0]


def layer_of(path: str) -> str | None:
    layers = {layer for order in ORDERS for row in order for layer in row.split()}
    names = (module_of(path), posixpath.dirname(path))
    return next((name for name in names if name in layers), None)


def layers_below(layer: str) -> set[str]:
    below: set[str] = set()
    for order in ORDERS:
        for place, row in enumerate(order):
            if layer in row.split():
                below.update(" ".join(order[:place]).split())
    return below


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def resolve(name: str, user: str, sources: dict[str, str]) -> str:
    """The file that an include means, or the name itself if that is none of ours."""
    folders = [posixpath.dirname(user), *([SHADERS] if user.startswith(SHADERS) else [])]
    paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
    return next((path for path in paths if path in sources), name)


def find_includes(sources: dict[str, str]) -> Iterator[Use]:
    for path, text in sources.items():
        for match in INCLUDE.finditer(text):
            beside = match[0].endswith('"')
            used = resolve(match[1], path, sources) if beside else match[1]
            yield Use(path, line_at(text, match.start()), used, f"includes {used}")


def find_calls(sources: dict[str, str]) -> Iterator[Use]:
    """Calls between the files of a folder, which a header that they share would hide."""
    code = {
        path: COMMENT_OR_STRING.sub(lambda match: "\n" * match[0].count("\n"), text)
        for path, text in sources.items()
        if not path.startswith(UNORDERED) and not path.endswith(".h")
    }
    definers = {
        (posixpath.dirname(path), match[1]): path
        for path, text in code.items()
        for match in DEFINITION.finditer(text)
        if "static" not in match[0].split()
    }
    for path, text in code.items():
        own = {match[1] for match in DEFINITION.finditer(text)}
        for match in re.finditer(r"(?<![.>\w])\w+", text):
            definer = definers.get((posixpath.dirname(path), match[0]))
            if definer and match[0] not in own:
                yield Use(path, line_at(text, match.start()), definer, f"calls {match[0]}")


def check_order(sources: dict[str, str], includes: list[Use]) -> Iterator[str]:
    for path in sources:
        if not layer_of(path) and not path.startswith(UNORDERED):
            yield f"{path}:1: its folder has no place in the order of tools/lint_includes.py"
    for use in includes:
        layer = layer_of(use.user)
        if layer and use.used in sources:
            other = layer_of(use.used) or posixpath.dirname(use.used)
            if other != layer and other not in layers_below(layer):
                yield f"{use}, but {layer} may not depend on {other}"
        elif layer and GL_HEADER.match(use.used) and layer not in MAY_USE_GL:
            yield f"{use}, but {layer} may not use GL"


def shortest_circle(start: str, graph: dict[str, dict[str, Use]]) -> list[Use]:
    """The uses that lead from a module back to it, or none."""
    seen = {start}
    routes: deque[tuple[str, list[Use]]] = deque([(start, [])])
    while routes:
        module, route = routes.popleft()
        for other, use in graph.get(module, {}).items():
            if other == start:
                return [*route, use]
            if other not in seen:
                seen.add(other)
                routes.append((other, [*route, use]))
    return []


def check_circles(uses: list[Use]) -> Iterator[str]:
    graph: dict[str, dict[str, Use]] = {}
    for use in uses:
        if module_of(use.user) != module_of(use.used):
            graph.setdefault(module_of(use.user), {}).setdefault(module_of(use.used), use)
    reported: set[str] = set()
    for module in graph:
        circle = [] if module in reported else shortest_circle(module, graph)
        if circle:
            reported.update(module_of(use.user) for use in circle)
            yield "\n    ".join([f"{module} depends on itself:", *map(str, circle)])


def read_sources(root: Path) -> dict[str, str]:
    """Those that git has or would add, by their paths from the root."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = sorted(subprocess.check_output(command, cwd=root, text=True).split("\0"))
    return {
        path: (root / path).read_text()
        for path in paths
        if PurePosixPath(path).suffix in SUFFIXES and (root / path).is_file()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parents[1])
    sources = read_sources(parser.parse_args().root)
    includes = list(find_includes(sources))
    faults = [*check_order(sources, includes), *check_circles([*includes, *find_calls(sources)])]
    for fault in faults:
        print(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
