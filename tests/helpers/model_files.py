"""Small OBJ, PLY, STL, FBX and Collada files, most of them of one unit square."""

import struct

import numpy as np

from gltf_builder import SQUARE, quadrants
from image_files import png

UNIT = (0, 0, 1, 1)
TRIANGLES = [[SQUARE[i] for i in corners] for corners in ((0, 1, 2), (0, 2, 3))]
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


def untidy(text):
    lines = [f"  {line.replace(' ', chr(9), 1)} " for line in text.splitlines()]
    return b"\xef\xbb\xbf" + "\r\n".join(lines).encode()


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


def binary_stl(header=b"solid, as some binary files say", color=0):
    facets = [struct.pack("<12fH", 1, 0, 0, *np.ravel(corners), color) for corners in TRIANGLES]
    return header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def text_stl(shift=0):
    lines = ["solid tile"]
    for corners in np.add(TRIANGLES, shift):
        vertices = [f"vertex {x} {y} {z}" for x, y, z in corners]
        lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid tile", ""])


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


def instancing_collada(levels, last='<instance_geometry url="#square"/>'):
    """Each library node holds the next one twice."""
    nodes = [2 * f'<instance_node url="#n{i + 1}"/>' for i in range(levels)] + [last]
    library = "".join(f'<node id="n{i}">{inside}</node>' for i, inside in enumerate(nodes))
    scenes = b"<library_visual_scenes>"
    content = collada('<instance_node url="#n0"/>')
    return content.replace(scenes, f"<library_nodes>{library}</library_nodes>".encode() + scenes)


WHOLE_FILES = {
    **{f"{encoding}.ply": ply_square(encoding) for encoding in ENCODINGS},
    "binary.stl": binary_stl(),
    "text.stl": text_stl().removesuffix(" tile\n").encode(),
    "m.fbx": fbx(),
    "m.dae": collada(),
}
