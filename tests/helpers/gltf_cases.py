"""glTF files with compression, morph targets and a skin, for tests and as seeds for the fuzzer."""

import ctypes
import ctypes.util

import numpy as np

from gltf_builder import SQUARE, SQUARE_INDICES, Gltf, square


def meshopt_encode(function, *arguments):
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    target = ctypes.create_string_buffer(4096)
    values, *sizes = arguments
    size = getattr(library, function)(
        target, ctypes.c_size_t(len(target)), values.tobytes(), *map(ctypes.c_size_t, sizes)
    )
    return target.raw[:size]


def meshopt_square():
    gltf = square(indices=None)
    gltf["meshes"][0]["primitives"][0]["indices"] = gltf.accessor(SQUARE_INDICES, "u4")
    gltf.add("buffers", byteLength=48, extensions={"EXT_meshopt_compression": {"fallback": True}})
    # The exponential filter: a 24-bit mantissa of 1 under an exponent of 1 is 2.
    vertices = meshopt_encode("meshopt_encodeVertexBuffer", np.array(SQUARE, "u4") | 1 << 24, 4, 12)
    indices = meshopt_encode("meshopt_encodeIndexBuffer", np.array(SQUARE_INDICES, "u4"), 6)
    streams = [
        (vertices, {"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 4, "byteStride": 12}),
        (indices, {"mode": "TRIANGLES", "count": 6, "byteStride": 4}),
    ]
    for view, (content, fields) in zip(gltf["bufferViews"], streams):
        source = gltf["bufferViews"][gltf.view(content)]
        view.update(buffer=1, extensions={"EXT_meshopt_compression": {**source, **fields}})
    return gltf


def morphing():
    """One target widens the square and tilts its normals; the other lifts it."""
    gltf = Gltf()
    wider = {"POSITION": gltf.accessor(np.multiply(SQUARE, [2, 0, 0]))}
    wider["NORMAL"] = gltf.accessor([[2, 0, 0]] * 4)
    nearer = {"POSITION": gltf.accessor([[0, 0, 1]] * 4)}
    gltf.root(mesh=gltf.mesh(NORMAL=[[0, 0, 1]] * 4, targets=[wider, nearer]))
    return gltf


def skinned(sets=1):
    """The square's right edge hangs half on a joint that has moved 2 m right since binding."""
    gltf = Gltf()
    still, moved = gltf.root(), gltf.root(translation=[3, 0, 0])
    unbind = np.eye(4)
    unbind[3, 0] = -1
    matrices = gltf.accessor([np.eye(4).ravel(), unbind.ravel()])
    shares = np.array([0, 0.5, 0.5, 0])[:, None]
    weights = np.zeros((4, 4 * sets))
    weights[:, :1], weights[:, -1:] = 1 - shares, shares
    joints = np.zeros((4, 4 * sets))
    joints[:, -1] = 1
    attributes = {"NORMAL": [[0, 0, 1]] * 4}
    for n in range(sets):
        attributes[f"JOINTS_{n}"] = gltf.accessor(np.hsplit(joints, sets)[n], "u1")
        attributes[f"WEIGHTS_{n}"] = np.hsplit(weights, sets)[n]
    skin = gltf.add("skins", joints=[still, moved], inverseBindMatrices=matrices)
    gltf.root(mesh=gltf.mesh(**attributes), skin=skin, translation=[0, 2, 0])
    return gltf
