"""OBJ, PLY, STL, FBX and Collada."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import (
    BLUE,
    GREEN,
    RED,
    SQUARE,
    WHITE,
    assert_color,
    assert_covers,
    assert_quadrants,
    at,
    bounds,
    front_job,
    look,
    png,
    quadrants,
    warned,
)

UNIT = (0, 0, 1, 1)
TRIANGLES = [[SQUARE[i] for i in corners] for corners in ((0, 1, 2), (0, 2, 3))]
ELL = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]]
SRGB_128 = 0.2159
TEXTURE = {"a b.png": png(quadrants())}

OBJ = """mtllib my square.mtl
o tile
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl paint
f 1/1 2/2 3/3 4/4
"""


def look_at_obj(render, material, files=None, **fields):
    library = {"my square.mtl": f"newmtl paint\n{material}\n".encode()}
    return look(render, OBJ, "m.obj", {**library, **(files or {})}, **fields)


def untidy(text):
    lines = [f"  {line.replace(' ', chr(9), 1)} " for line in text.splitlines()]
    return b"\xef\xbb\xbf" + "\r\n".join(lines).encode()


def test_obj_textures_are_upright_and_tr_1_is_opaque(render):
    result = look_at_obj(render, "Kd 0.8 0.8 0.8\nTr 1.000\nmap_Kd a b.png", TEXTURE)
    assert_covers(result, UNIT)
    assert_quadrants(result)
    assert result.warnings == []


def test_an_untidy_obj_reads_like_a_clean_one(render):
    files = {"my square.mtl": untidy("newmtl paint\nmap_Kd a b.png"), **TEXTURE}
    text = OBJ.replace("v 1 1 0", "v 1 1 0 # a corner")
    assert_quadrants(look(render, untidy(text), "M.OBJ", files))


@pytest.mark.parametrize(
    "options, colors",
    [
        ("-s 1 0.5", [BLUE, WHITE, BLUE, WHITE]),
        ("-blendu on -o 0.5 0 0", [GREEN, RED, WHITE, BLUE]),
        ("-o 0.5 0 0 -clamp on", [GREEN, GREEN, WHITE, WHITE]),
    ],
)
def test_mtl_options_place_a_map(render, options, colors):
    assert_quadrants(look_at_obj(render, f"map_Kd {options} a b.png", TEXTURE), colors)


def test_phong_becomes_a_non_metal(render):
    channels = ["albedo", "metallic", "roughness", "emission"]
    result = look_at_obj(render, "Kd 0.5 0 1\nKs 1 1 1\nNs 30\nKe 0 1 0", outputs=channels)
    for channel, value in zip(channels, [(0.5, 0, 1), 0, 0.5, GREEN]):
        assert_color(result, 0.5, 0.5, value, channel)


def test_mtl_may_give_roughness_and_metal(render):
    result = look_at_obj(render, "Pr 0.25\nPm 1", outputs=["metallic", "roughness"])
    assert_color(result, 0.5, 0.5, 1, "metallic")
    assert_color(result, 0.5, 0.5, 0.25, "roughness")


@pytest.mark.parametrize("line", ["d 0.25", "Tr 0.75"])
def test_obj_transparency_blends(render, line):
    color = look_at_obj(render, line, outputs=["color"])["color"]
    assert at(color, 0.5, 0.5)[3] == pytest.approx(64, abs=1)


HALF = np.repeat([[255, 0]], 8, axis=1)
SHAPES = {
    "grey.png": png(HALF),
    "leaf.png": png(np.dstack([0 * HALF, HALF, 0 * HALF, HALF])),
    "white.png": png(np.dstack([255 + 0 * HALF] * 3 + [HALF])),
    "black.png": png(np.dstack([0 * HALF, HALF])),
    "full.png": png(np.dstack([HALF] * 3 + [255 + 0 * HALF])),
    "unset.png": png(np.dstack([HALF] * 3 + [0 * HALF])),
    "veil.png": png(np.full((2, 2, 4), 64)),
    "broken.png": png(HALF)[:40],
}


@pytest.mark.parametrize(
    "lines",
    [
        *(f"map_d {name}.png" for name in ("grey", "white", "black", "full", "unset")),
        "map_Kd leaf.png",
        "map_Kd leaf.png\nmap_d leaf.png",
        "map_Kd grey.png\nmap_d white.png",
    ],
)
def test_the_shape_in_a_colour_or_opacity_map_cuts_out(render, lines):
    assert_covers(look_at_obj(render, lines, SHAPES), (0, 0, 0.5, 1))


def test_an_alpha_that_is_empty_throughout_is_no_opacity(render):
    assert_covers(look_at_obj(render, "map_Kd unset.png", SHAPES), UNIT)


@pytest.mark.parametrize("keyword", ["map_Kd", "map_d"])
def test_a_partly_clear_map_blends(render, keyword):
    color = look_at_obj(render, f"{keyword} veil.png", SHAPES, outputs=["color"])["color"]
    assert at(color, 0.5, 0.5)[3] == pytest.approx(64, abs=1)


@pytest.mark.parametrize("keyword", ["map_Kd", "map_d", "bump"])
def test_a_map_that_cannot_be_read_costs_only_itself(render, keyword):
    result = look_at_obj(render, f"{keyword} broken.png", SHAPES)
    assert_covers(result, UNIT)
    assert warned(result, "broken.png")


@pytest.mark.parametrize(
    "pixels, slopes",
    [
        (np.full((8, 8, 3), (204, 128, 230)), (0.75, 0)),
        # A rise of 32/255 of the depth, 4 texels, for each texel rightwards; then downwards.
        (np.tile(32 * np.arange(8), (8, 1)), (-0.5, 0)),
        (np.tile(32 * np.arange(8), (8, 1)).T, (0, 0.5)),
    ],
)
def test_a_bump_map_may_hold_normals_or_heights(render, pixels, slopes):
    result = look_at_obj(render, "map_Bump bump.png", {"bump.png": png(pixels)})
    normal = at(result["normal"], 0.5, 0.5)
    np.testing.assert_allclose(normal[:2] / normal[2], slopes, atol=0.04)


def test_a_missing_mtl_is_asked_for_and_then_a_warning(render, refusal):
    error = refusal(front_job("m.obj"), {"m.obj": OBJ.encode()})
    assert (error.code, error.reply["files"]) == ("missing_files", ["my square.mtl"])
    result = look(render, OBJ, "m.obj", {"my square.mtl": None})
    assert_covers(result, UNIT)
    assert warned(result, "my square.mtl")


def test_what_an_obj_lacks_gets_a_warning(render):
    files = {"my square.mtl": b"newmtl other\n"}
    assert warned(look(render, OBJ, "m.obj", files), '"paint"')
    assert warned(look(render, OBJ.partition("usemtl")[0], "m.obj", files), "no faces")


def test_obj_objects_are_parts(render):
    result = look_at_obj(render, "Kd 1 1 1", parts={"tile": {"id": 9}})
    assert at(result["id"], 0.5, 0.5) == 9


def test_obj_vertex_colours_are_srgb_and_concave_faces_keep_their_shape(render):
    text = "".join(f"v {x} {y} {z} 1 0.502 0\n" for x, y, z in np.roll(ELL, -2, axis=0))
    result = look(render, text + "f -6 -5 -4 -3 -2 -1", "m.obj")
    assert_covers(result, (0, 0, 2, 1), (0, 0, 1, 2))
    assert_color(result, 0.5, 0.5, (1, SRGB_128, 0))


PLY_TYPES = {"uchar": "B", "ushort": "H", "int": "i", "float": "f", "double": "d"}
XYZ = ["float x", "float y", "float z"]
RGB = ["uchar red", "uchar green", "uchar blue"]
INDICES = "list uchar int vertex_indices"
ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]


def ply(encoding="ascii", comment="none", **elements):
    """Each element is its properties and its rows."""
    header, body = ["ply", f"format {encoding} 1.0", f"comment {comment}"], b""
    order = ">" if "big" in encoding else "<"
    for name, (properties, rows) in elements.items():
        header += [f"element {name} {len(rows)}", *(f"property {p}" for p in properties)]
        for row in rows:
            codes, numbers = order, []
            for words, value in zip((p.split() for p in properties), row):
                if words[0] == "list":
                    codes += PLY_TYPES[words[1]] + PLY_TYPES[words[2]] * len(value)
                    numbers += [len(value), *value]
                else:
                    codes += PLY_TYPES[words[0]]
                    numbers.append(value)
            text = " ".join(map(str, numbers)) + "\n"
            body += text.encode() if encoding == "ascii" else struct.pack(codes, *numbers)
    return "\n".join([*header, "end_header", ""]).encode() + body


def ply_square(encoding="ascii", face=(0, 1, 2, 3)):
    return ply(encoding, vertex=(XYZ, SQUARE), face=([INDICES], [[face]]))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("kind, full", [("uchar", 255), ("ushort", 65535), ("float", 1.0)])
def test_ply_vertex_colours_are_srgb(render, encoding, kind, full):
    properties = [*XYZ, "double quality", *(p.replace("uchar", kind) for p in RGB)]
    rows = [[*position, 7, full, type(full)(full * 0.502), 0] for position in SQUARE]
    content = ply(encoding, vertex=(properties, rows), face=([INDICES], [[(0, 1, 2, 3)]]))
    result = look(render, content, "m.PLY")
    assert_covers(result, UNIT)
    assert_color(result, 0.5, 0.5, (1, SRGB_128, 0))


def test_ply_faces_keep_their_own_colours(render):
    faces = [[(0, 1, 2), 255, 0, 0], [(0, 2, 3), 0, 0, 255]]
    content = ply(vertex=(XYZ, SQUARE), face=([INDICES, *RGB], faces))
    result = look(render, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"), "m.ply")
    assert_color(result, 0.8, 0.2, RED)
    assert_color(result, 0.2, 0.8, BLUE)


def test_ply_textures_use_the_uvs_of_vertices_or_faces(render):
    comment, face = "TextureFile a b.png", (0, 1, 2, 3)
    vertices = ([*XYZ, "float s", "float t"], [[*p, *p[:2]] for p in SQUARE])
    faces = ([INDICES, "list uchar float texcoord"], [[face, (0, 0, 1, 0, 1, 1, 0, 1)]])
    for content in (
        ply(comment=comment, vertex=vertices, face=([INDICES], [[face]])),
        ply(comment=comment, vertex=(XYZ, SQUARE), face=faces),
    ):
        assert_quadrants(look(render, content, "m.ply", TEXTURE))


@pytest.mark.parametrize("comment", ["TextureFile   a b.png ", '\tTextureFile\t"a b.png"'])
def test_a_ply_textures_name_may_be_padded(render, comment):
    vertices = ([*XYZ, "float s", "float t"], [[*p, *p[:2]] for p in SQUARE])
    content = ply(comment=comment, vertex=vertices, face=([INDICES], [[(0, 1, 2, 3)]]))
    assert_quadrants(look(render, content, "m.ply", TEXTURE))


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=4), st.sampled_from(ENCODINGS))
def test_each_ply_face_has_the_texture_that_it_numbers(render, numbers, encoding):
    colors = [RED, GREEN, BLUE, (0.6, 0.6, 0.6)]
    files = {f"{i}.png": png([[255 * np.array(colors[i])]]) for i in range(3)}
    positions = [np.add(p, [x, 0, 0]) for x in range(len(numbers)) for p in SQUARE]
    rows = [[range(4 * x, 4 * x + 4), 8 * [0.5], n] for x, n in enumerate(numbers)]
    faces = ([INDICES, "list uchar float texcoord", "int texnumber"], rows)
    comment = "\ncomment ".join(f"TextureFile {name}" for name in files)
    content = ply(encoding, comment, vertex=(XYZ, positions), face=faces)
    result = look(render, content, "m.ply", files)
    for x, number in enumerate(numbers):
        assert_color(result, x + 0.5, 0.5, colors[number])


def test_each_row_of_a_text_ply_starts_on_a_new_line(render):
    content = ply(vertex=(XYZ, SQUARE), face=([INDICES], [[(0, 1, 2)], [(0, 2, 3)]]))
    header, rows = content.split(b"end_header\n")
    for change in (b"\n", b" 3 1 0\n"), (b"\n", b" "), (b" ", b"\n"):
        assert_covers(look(render, header + b"end_header\n" + rows.replace(*change), "m.ply"), UNIT)


def test_ply_strips_are_split_at_minus_one(render):
    positions = SQUARE + [[x + 2, y, z] for x, y, z in SQUARE]
    strips = ([INDICES], [[(0, 1, 3, 2, -1, 4, 5, 7, 6)]])
    result = look(render, ply(vertex=(XYZ, positions), tristrips=strips), "m.ply")
    assert_covers(result, UNIT, (2, 0, 3, 1))


@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.integers(0, 20), st.booleans())
def test_a_concave_ply_face_covers_its_outline(render, heights, start, reverse):
    outline = [[len(heights), 0, 0], [0, 0, 0]]
    for x, height in enumerate(heights):
        outline += [[x, height, 0], [x + 1, height, 0]]
    order = np.roll(range(len(outline)), start)[:: -1 if reverse else 1]
    result = look(render, ply(vertex=(XYZ, outline), face=([INDICES], [[order]])), "m.ply")
    assert_covers(result, *[(x, 0, x + 1, height) for x, height in enumerate(heights)])


def test_a_point_cloud_has_its_colours_and_skips_holes(render):
    rows = [[1 / 16, 1 / 16, 0, 0, 255, 0], [np.nan] * 3 + [0] * 3, [33 / 16, 1 / 16, 0, 255, 0, 0]]
    result = look(render, ply(vertex=(XYZ + RGB, rows), face=([INDICES], [])), "m.ply")
    assert_color(result, 1 / 16, 1 / 16, GREEN)
    assert_color(result, 33 / 16, 1 / 16, RED)
    assert at(result["id"], 1, 1 / 16) == 0 and warned(result, "not finite")


def test_a_scan_in_map_coordinates_keeps_its_detail(render):
    origin = np.array([500_000.3, 50_000_000.7, 0])
    vertices = ([p.replace("float", "double") for p in XYZ], origin + SQUARE)
    content = ply("binary_little_endian", vertex=vertices, face=([INDICES], [[(0, 1, 2, 3)]]))
    assert_covers(look(render, content, "m.ply", position=list(-origin)), UNIT)


def test_more_faces_than_the_header_declares_get_a_warning(render):
    content = ply("ascii", vertex=(XYZ, SQUARE), face=([INDICES], [[(0, 1, 2)]]))
    assert look(render, content, "m.ply").warnings == []
    assert warned(look(render, content + b"\n3 0 2 3\n", "m.ply"), "more than its header")


def binary_stl(header=b"solid, as some binary files say", color=0):
    facets = [struct.pack("<12fH", 1, 0, 0, *np.ravel(corners), color) for corners in TRIANGLES]
    return header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def text_stl(shift=0):
    lines = ["solid tile"]
    for corners in np.add(TRIANGLES, shift):
        vertices = [f"vertex {x} {y} {z}" for x, y, z in corners]
        lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid tile", ""])


@pytest.mark.parametrize(
    "content",
    [
        binary_stl(),
        binary_stl(b"{"),
        binary_stl(b"") + b"\n",
        text_stl(),
        untidy(text_stl().upper()),
    ],
    ids=["binary", "brace", "padded", "text", "untidy"],
)
def test_stl_is_shaded_by_its_faces_and_not_its_stated_normals(render, content):
    result = look(render, content, "m.STL")
    assert_covers(result, UNIT)
    np.testing.assert_allclose(at(result["normal"], 0.5, 0.5), [0, 0, 1], atol=0.02)


@pytest.mark.parametrize(
    "header, stored, color",
    [
        (b"VisCAM", 0x8000 | 31 << 10, RED),
        (b"COLOR=\0\xff\0\xff", 31 << 10, BLUE),
        (b"COLOR=\0\xff\0\xff", 0x8000, GREEN),
    ],
)
def test_stl_colours_follow_either_convention(render, header, stored, color):
    assert_color(look(render, binary_stl(header, stored), "m.stl"), 0.5, 0.5, color)


def fbx(unit=100, z_up=False, image=png(quadrants())):
    """A textured square that stands one unit high, from a tree of (name, values, children)."""

    def p(name, kind, value):
        return ("P", [name, kind, "", "", value], [])

    axes = [p("UpAxis", "int", 2), p("FrontAxis", "int", 1), p("FrontAxisSign", "int", -1)]
    settings = [p("UnitScaleFactor", "double", float(unit)), *(axes if z_up else [])]
    corners = np.array(SQUARE, "f8")[:, [0, 2, 1] if z_up else [0, 1, 2]]

    def layer(name, mapping, array, values):
        reference = "Direct" if array == "UV" else "IndexToDirect"
        fields = [("MappingInformationType", [mapping], []), (array, [values], [])]
        return (name, [0], [*fields, ("ReferenceInformationType", [reference], [])])

    layers = [
        layer("LayerElementUV", "ByPolygonVertex", "UV", np.array(SQUARE, "f8")[:, :2]),
        layer("LayerElementMaterial", "AllSame", "Materials", np.array([0], "i4")),
    ]
    used = [("LayerElement", [], [("Type", [n], []), ("TypedIndex", [0], [])]) for n, *_ in layers]
    geometry = [
        ("Vertices", [corners], []),
        ("PolygonVertexIndex", [np.array([0, 1, 2, -4], "i4")], []),
        *layers,
        ("Layer", [0], used),
    ]
    name = ("RelativeFilename", ["C:\\maps\\wood.png"], [])
    version = ("Version", [232], [])
    objects = [
        ("Geometry", [np.int64(1), "\0\1Geometry", "Mesh"], geometry),
        ("Model", [np.int64(2), "tile\0\1Model", "Mesh"], [version]),
        ("Material", [np.int64(3), "paint\0\1Material", ""], [version]),
        ("Texture", [np.int64(4), "wood\0\1Texture", ""], [name]),
        ("Video", [np.int64(5), "wood\0\1Video", ""], [name, ("Content", [image], [])]),
    ]
    links = [("OO", 2, 0), ("OO", 1, 2), ("OO", 3, 2), ("OP", 4, 3, "DiffuseColor"), ("OO", 5, 4)]
    links = [("C", [k, np.int64(a), np.int64(b), *rest], []) for k, a, b, *rest in links]
    records = [
        ("FBXHeaderExtension", [], [("FBXVersion", [7400], [])]),
        ("GlobalSettings", [], [("Properties70", [], settings)]),
        ("Objects", [], objects),
        ("Connections", [], links),
    ]
    return fbx_records(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400), records)


def fbx_value(value):
    if isinstance(value, np.ndarray):
        kind = b"d" if value.dtype == "f8" else b"i"
        return kind + struct.pack("<III", value.size, 0, value.nbytes) + value.tobytes()
    if isinstance(value, (str, bytes)):
        kind, content = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
        return kind + struct.pack("<I", len(content)) + content
    kind, code = {int: (b"I", "<i"), float: (b"D", "<d"), np.int64: (b"L", "<q")}[type(value)]
    return kind + struct.pack(code, value)


def fbx_records(file, records):
    for name, values, children in records:
        start, properties = len(file), b"".join(map(fbx_value, values))
        file += struct.pack("<IIIB", 0, len(values), len(properties), len(name))
        file += name.encode() + properties
        file = fbx_records(file, children) if children else file
        file = file[:start] + struct.pack("<I", len(file)) + file[start + 4:]
    return file + bytes(13)


@pytest.mark.parametrize("z_up", [False, True])
def test_fbx_has_its_unit_its_up_axis_and_its_names(render, z_up):
    result = look(render, fbx(unit=200, z_up=z_up), "m.fbx", parts={"tile": {"id": 9}})
    assert_covers(result, (0, 0, 2, 2))
    assert at(result["id"], 1, 1) == 9


def test_fbx_shows_its_embedded_texture(render):
    assert_quadrants(look(render, fbx(), "m.fbx"))


def test_in_fbx_a_colour_maps_alpha_counts_only_as_a_cut_out(render):
    assert_covers(look(render, fbx(image=SHAPES["leaf.png"]), "m.fbx"), (0, 0, 0.5, 1))
    assert_covers(look(render, fbx(image=SHAPES["veil.png"]), "m.fbx"), UNIT)


def text_fbx(corners, offset):
    """In centimetres, with a pivot, for which assimp makes nodes of its own."""
    return f"""; FBX 7.4.0 project file
    FBXHeaderExtension:  {{
        FBXVersion: 7400
    }}
    Objects:  {{
        Geometry: 1, "Geometry::", "Mesh" {{
            Vertices: *12 {{
                a: {",".join(map(str, 100 * np.ravel(corners)))}
            }}
            PolygonVertexIndex: *4 {{
                a: 0,1,2,-4
            }}
        }}
        Model: 2, "Model::tile", "Mesh" {{
            Version: 232
            Properties70:  {{
                P: "RotationPivot", "Vector3D", "Vector", "",1,2,3
                P: "Lcl Translation", "Lcl Translation", "", "A",{",".join(map(str, 100 * offset))}
            }}
        }}
    }}
    Connections:  {{
        C: "OO",2,0
        C: "OO",1,2
    }}
    """


def collada_source(name, values, parameters, kind="float"):
    stride = 16 if kind == "float4x4" else len(parameters)
    array = "Name_array" if kind == "name" else "float_array"
    fields = "".join(f'<param name="{p}" type="{kind}"/>' for p in parameters)
    return f"""<source id="{name}">
      <{array} id="{name}-a" count="{len(values)}">{" ".join(map(str, values))}</{array}>
      <technique_common><accessor source="#{name}-a" count="{len(values) // stride}"
        stride="{stride}">{fields}</accessor></technique_common></source>"""


def collada(instance='<instance_geometry url="#square"/>'):
    """Z up, in half metres: a square that stands 1 m high, and a bone that slides 2 m in 1 s."""
    corners = [number for x, y, _ in SQUARE for number in (2 * x, 0, 2 * y)]
    identity = [int(i % 5 == 0) for i in range(16)]
    moved = [*identity[:3], 4, *identity[4:]]
    return f"""<?xml version="1.0"?>
    <COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
    <asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
    <library_geometries><geometry id="square"><mesh>{collada_source("xyz", corners, "XYZ")}
      <vertices id="v"><input semantic="POSITION" source="#xyz"/></vertices>
      <polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/>
        <vcount>4</vcount><p>0 1 2 3</p></polylist></mesh></geometry></library_geometries>
    <library_controllers><controller id="skin"><skin source="#square">
      <bind_shape_matrix>{" ".join(map(str, identity))}</bind_shape_matrix>
      {collada_source("joints", ["bone"], ["JOINT"], "name")}
      {collada_source("binds", identity, ["TRANSFORM"], "float4x4")}
      {collada_source("weights", [1], ["WEIGHT"])}
      <joints><input semantic="JOINT" source="#joints"/>
        <input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
      <vertex_weights count="4"><input semantic="JOINT" source="#joints" offset="0"/>
        <input semantic="WEIGHT" source="#weights" offset="1"/>
        <vcount>0 1 1 0</vcount><v>0 0 0 0</v></vertex_weights>
    </skin></controller></library_controllers>
    <library_animations><animation id="slide">{collada_source("times", [0, 1], ["TIME"])}
      {collada_source("keys", identity + moved, ["TRANSFORM"], "float4x4")}
      <sampler id="s"><input semantic="INPUT" source="#times"/>
        <input semantic="OUTPUT" source="#keys"/></sampler>
      <channel source="#s" target="bone/transform"/></animation></library_animations>
    <library_visual_scenes><visual_scene id="scene">
      <node id="bone" sid="bone" name="bone" type="JOINT">
        <matrix sid="transform">{" ".join(map(str, identity))}</matrix></node>
      <node id="node-1" name="my tile">{instance}</node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#scene"/></scene></COLLADA>""".encode()


def test_collada_has_its_unit_its_up_axis_and_its_names(render):
    result = look(render, collada(), "m.dae", parts={"my tile": {"id": 9}})
    assert_covers(result, UNIT)
    assert at(result["id"], 0.5, 0.5) == 9


@pytest.mark.parametrize("name", ["m.dae", "m.fbx"])
def test_up_axis_replaces_what_the_file_says(render, name):
    content = collada() if name == "m.dae" else fbx(z_up=True)
    for up_axis, far_corner in ("z", [1, 1, 0]), ("y", [1, 0, 1]):
        result = look(render, content, name, up_axis=up_axis)
        np.testing.assert_allclose(bounds(result), [[0, 0, 0], far_corner], atol=1e-6)


def plain_collada(corners, transform="", unit=1):
    return f"""<COLLADA version="1.4.1"><asset><unit meter="{unit}"/></asset>
    <library_geometries><geometry id="g"><mesh>
      {collada_source("xyz", np.ravel(corners) / unit, "XYZ")}
      <vertices id="v"><input semantic="POSITION" source="#xyz"/></vertices>
      <polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/>
        <vcount>4</vcount><p>0 1 2 3</p></polylist></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="scene">
      <node name="tile">{transform}<instance_geometry url="#g"/></node>
    </visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


MAP_POINT = np.array([512345.67, 5412345.13, 310])
MAP_FILES = {
    "text.stl": text_stl(MAP_POINT),
    "text.ply": ply(vertex=(XYZ, MAP_POINT + SQUARE), face=([INDICES], [[(0, 1, 2, 3)]])),
    "hole.ply": ply(
        vertex=(XYZ, [[np.nan] * 3, *(MAP_POINT + SQUARE)]), face=([INDICES], [[(1, 2, 3, 4)]])
    ),
    "vertices.dae": plain_collada(MAP_POINT + SQUARE),
    "inches.dae": plain_collada(MAP_POINT + SQUARE, unit=0.0254),
    "translate.dae": plain_collada(SQUARE, "<translate>%f %f %f</translate>" % tuple(MAP_POINT)),
    "matrix.dae": plain_collada(
        [[y, -x, z] for x, y, z in SQUARE],
        "<matrix>0 -1 0 %f 1 0 0 %f 0 0 1 %f 0 0 0 1</matrix>" % tuple(MAP_POINT),
    ),
    "turned.dae": plain_collada(
        [[x, z, -y] for x, y, z in MAP_POINT + SQUARE], "<rotate>1 0 0 90</rotate>"
    ),
    "vertices.fbx": text_fbx(MAP_POINT + SQUARE, np.zeros(3)),
    "node.fbx": text_fbx(SQUARE, MAP_POINT),
}


@pytest.mark.parametrize("name", MAP_FILES)
def test_map_coordinates_keep_their_millimetres(render, name):
    parts = {"parts": {"tile": {"id": 9}}} if name[-3:] in ("dae", "fbx") else {}
    result = look(render, MAP_FILES[name], name, position=list(-MAP_POINT), **parts)
    np.testing.assert_allclose(bounds(result), [[0, 0, 0], [1, 1, 0]], atol=1e-4)
    assert_covers(result, UNIT)


def test_a_collada_skin_follows_its_animated_bone(render):
    content = collada('<instance_controller url="#skin"/>')
    result = look(render, content, "m.dae", scene={"time": 0.5})
    np.testing.assert_allclose(bounds(result), [[0, 0, 0], [2, 1, 0]], atol=1e-4)


def instancing_collada(levels, last='<instance_geometry url="#square"/>'):
    """Each library node holds the next one twice."""
    nodes = [2 * f'<instance_node url="#n{i + 1}"/>' for i in range(levels)] + [last]
    library = "".join(f'<node id="n{i}">{inside}</node>' for i, inside in enumerate(nodes))
    scenes = b"<library_visual_scenes>"
    content = collada('<instance_node url="#n0"/>')
    return content.replace(scenes, f"<library_nodes>{library}</library_nodes>".encode() + scenes)


def test_collada_nodes_may_be_instanced_within_limits(render, refusal):
    assert_covers(look(render, instancing_collada(3), "m.dae"), UNIT)
    assert refusal(front_job("m.dae"), {"m.dae": instancing_collada(40)}).code == "limit"


WHOLE_FILES = {
    **{f"{encoding}.ply": ply_square(encoding) for encoding in ENCODINGS},
    "binary.stl": binary_stl(),
    "text.stl": text_stl().removesuffix(" tile\n").encode(),
    "m.fbx": fbx(),
    "m.dae": collada(),
}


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
