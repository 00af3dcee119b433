"""Truncated and damaged OBJ, PLY, STL, FBX and Collada files, and other formats."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import front_job
from model_files import OBJ, WHOLE_FILES, binary_stl, collada, fbx, instancing_collada, ply_square


@pytest.mark.parametrize("name", WHOLE_FILES)
@given(fraction=st.floats(0.01, 0.98))
def test_a_truncated_file_is_refused(refusal, name, fraction):
    content = WHOLE_FILES[name]
    error = refusal(front_job(name), {name: content[: int(len(content) * fraction)]})
    assert error.code == "bad_asset" and name in error.message


CORNERS = b"v 0 0 0\nv 1 0 0\nv 1 1 0\n"
HUGE = struct.pack("<I", 10**9)
BROKEN_FILES = {
    "cut-face.obj": (CORNERS + b"f 1 2 3\nf 1 2", "truncated"),
    "cut-vertex.obj": (CORNERS + b"v 1 1", "truncated"),
    "index.obj": (CORNERS + b"f 1 2 4\n", "index"),
    "nan.obj": (CORNERS + b"v nan 0 0\nf 1 2 4\n", "not finite"),
    "wide.obj": (OBJ.encode("utf-16"), "UTF-16"),
    "index.ply": (ply_square(face=(0, 1, 4)), "face 0: index 4"),
    "comma.ply": (ply_square().replace(b"1 1 0", b"1,5 1 0"), "1,5"),
    "short.ply": (ply_square().replace(b"1 1 0", b"1.0 1"), "vertex 2: its line has fewer"),
    "claim.ply": (ply_square().replace(b"vertex 4", b"vertex 4000000000"), "4000000000"),
    "claim.stl": (binary_stl()[:80] + HUGE + binary_stl()[84:], "1000000000"),
    "claim.fbx": (fbx().replace(b"d\x0c\0\0\0", b"d" + HUGE), "damaged"),
    "cycle.dae": (instancing_collada(2, '<instance_node url="#n0"/>'), "cycle"),
    "claim.dae": (collada().replace(b'count="12"', b'count="1000000000"'), "1000000000"),
}


@pytest.mark.parametrize("name", BROKEN_FILES)
def test_a_broken_file_names_its_fault(refusal, name):
    content, word = BROKEN_FILES[name]
    error = refusal(front_job(name), {name: content})
    assert error.code == "bad_asset"
    assert name in error.message and word in error.message


def test_another_format_is_unsupported(refusal):
    error = refusal(front_job("m.off"), {"m.off": b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"})
    assert error.code == "unsupported" and "m.off" in error.message
