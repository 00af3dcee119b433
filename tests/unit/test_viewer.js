// The viewer's pure modules. Run with node; tests/viewer/test_viewer.py does.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { cameraOf, dolly, facing, orbitFrom, pan, project, turn, viewOf } from "../../clients/viewer/core/camera.js";
import { lowerCaseKeys, shrunk } from "../../clients/viewer/core/job.js";
import { findPath, formatJson, JsonFault, scanJson } from "../../clients/viewer/core/json_text.js";
import { readNpy } from "../../clients/viewer/core/npy.js";
import { sharesOf } from "../../clients/viewer/core/pick.js";
import { exactText, histogram, measure, paint } from "../../clients/viewer/core/raster.js";
import { cameraIn, oneFrame } from "../../clients/viewer/core/sequence.js";
import { sha256 } from "../../clients/viewer/core/sha256.js";
import { readTar, writeTar } from "../../clients/viewer/core/tar.js";

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (count) => Math.floor(random() * count);
const oneOf = (items) => items[below(items.length)];
const several = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const bytes = (count) => Uint8Array.from({ length: count }, () => below(256));

function assertClose(actual, expected, tolerance = 1e-4) {
  assert.ok(actual.every((value, i) => Math.abs(value - expected[i]) < tolerance), `${actual} is not ${expected}`);
}

test("an archive by tar(1) gives its files back, and one cut short is refused", () => {
  const folder = mkdtempSync(`${tmpdir()}/deferd-`);
  const files = new Map([0, 1, 511, 512, 513, 5000].map((size) => [`é ${size}`, bytes(size)]));
  for (const [name, content] of files) writeFileSync(`${folder}/${name}`, content);
  const archive = new Uint8Array(execFileSync("tar", ["cf", "-", "--format=ustar", "-C", folder, ...files.keys()]));
  rmSync(folder, { recursive: true });
  assert.deepEqual(readTar(archive), files);
  for (const length of [0, 512, 1030, 6000]) assert.throws(() => readTar(archive.subarray(0, length)), /cut short/);
});

test("tar(1) reads an archive with names of any length", async () => {
  const folder = mkdtempSync(`${tmpdir()}/deferd-`);
  const files = new Map(several(130, (i) => [`é ${"d/".repeat(i % 3)}${"n".repeat(i + 1)}`, bytes(oneOf([0, 1, 511, 512, 513]))]));
  const archive = writeTar(new Map([...files].map(([name, content]) => [name, new Blob([content])])));
  execFileSync("tar", ["xf", "-", "-C", folder], { input: new Uint8Array(await archive.arrayBuffer()), env: { ...process.env, LC_ALL: "C.UTF-8" } });
  for (const [name, content] of files) assert.deepEqual(new Uint8Array(readFileSync(`${folder}/${name}`)), content);
  rmSync(folder, { recursive: true });
});

test("arrays by NumPy keep their shape and values", () => {
  for (const [type, shape] of [["uint8", [2, 3, 4]], ["uint16", [3, 5]], ["float32", [4, 1, 3]]]) {
    const count = shape.reduce((a, b) => a * b);
    const script = `import io, numpy, sys; f = io.BytesIO()
numpy.save(f, numpy.arange(${count}, dtype="${type}").reshape(${shape})); sys.stdout.buffer.write(f.getvalue())`;
    const file = new Uint8Array(execFileSync("/usr/bin/python3", ["-c", script]));
    const { width, height, components, data } = readNpy(file);
    assert.deepEqual([height, width, components, [...data]], [shape[0], shape[1], shape[2] ?? 1, several(count, (i) => i)]);
    assert.throws(() => readNpy(file.subarray(0, -1)), /length/);
  }
});

test("hashes agree with OpenSSL's around every block boundary", async () => {
  for (const size of [...several(130, (i) => i), 2 ** 22 + 57]) {
    const content = bytes(size);
    assert.equal(await sha256(new Blob([content])), createHash("sha256").update(content).digest("hex"));
  }
});

function randomJson(depth = 0) {
  const kind = depth > 3 ? 0 : depth ? below(3) : 2;
  if (kind === 0) return oneOf([null, true, -1.5e-9, 42, "", 'a"}\\', "é\n"]);
  if (kind === 1) return several(below(4), () => randomJson(depth + 1));
  return Object.fromEntries(several(below(4), (i) => [oneOf(["key", "a.b", 'q"', "x[0]"]) + i, randomJson(depth + 1)]));
}

test("every path leads to its own value, however the text is laid out", () => {
  function visit(text, value, path) {
    for (const [key, item] of Object.entries(value)) {
      const inner = Array.isArray(value) ? `${path}[${key}]` : `${path}${path && "."}${key}`;
      const { start, end } = findPath(text, inner), found = text.slice(start, end);
      assert.deepEqual(Array.isArray(value) ? JSON.parse(found) : JSON.parse(`{${found}}`)[key], item);
      if (item && typeof item === "object") visit(text, item, inner);
    }
  }
  for (const value of several(200, () => randomJson())) {
    assert.deepEqual(JSON.parse(formatJson(value)), value);
    visit(oneOf([formatJson(value), JSON.stringify(value, null, "\t")]), value, "");
  }
  assert.deepEqual(findPath('{"Scene": {"A": 1}}', "scene.absent"), { start: 1, end: 18 });
  assert.deepEqual(findPath('{"a": 1, "A": 2}', "a"), { start: 1, end: 7 });
});

test("the scanner refuses what JSON.parse refuses, and duplicate keys", () => {
  for (let round = 0; round < 2000; round++) {
    const valid = JSON.stringify(randomJson()), at = below(valid.length);
    const text = valid.slice(0, at) + oneOf([...',:"{}[]\\ -.e', ""]) + valid.slice(at + below(2));
    try {
      JSON.parse(text);
    } catch {
      assert.throws(() => scanJson(text), JsonFault, text);
    }
  }
  assert.throws(() => scanJson('{"a": 1, "a": 2}'), { span: { start: 9, end: 10 } });
  assert.throws(() => scanJson("[".repeat(100000)), /nested/);
});

test("the job's keys lose their case, and the user's names keep it", () => {
  const job = { Scene: { Materials: { Gold: { Color: 1 }, Files: { A: 1 } }, Objects: [{ Parts: { Leg: { ID: 2 } } }] } };
  assert.deepEqual(lowerCaseKeys(job),
    { scene: { materials: { Gold: { color: 1 }, Files: { a: 1 } }, objects: [{ parts: { Leg: { id: 2 } } }] } });
});

test("a smaller picture keeps the lens's edges", () => {
  const { camera } = shrunk({ width: 640, height: 480, camera: { intrinsics: { fx: 500, fy: 400, cx: -0.5 } } }, 320 * 240);
  assert.deepEqual(camera.intrinsics, { fx: 250, fy: 200, cx: -0.5, cy: undefined });
});

const INTRINSICS = { fx: 500, fy: 500, cx: 320, cy: 240 };
const levelView = (lens = { intrinsics: INTRINSICS }) => viewOf({
  width: 640, height: 480, camera: { pose: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]], far: 20, ...lens },
});

test("a point lands where OpenCV puts it", () => {
  const camera = { pose: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], axes: "opencv", intrinsics: INTRINSICS };
  assertClose(Object.values(project(viewOf({ camera }), [0.1, 0.2, 1])), [370, 340, 1]);
  assertClose(Object.values(project(levelView({ ortho_height: 4 }), [1, 2, 0])), [439.5, -0.5, 5]);
});

test("a lens with distortion puts a point where OpenCV does, and sees it from there", () => {
  const points = several(20, () => [random() - 0.5, random() - 0.5, 1]);
  for (const [model, distortion, module] of [[undefined, [-0.28, 0.07, 0, 0, 0.01], "cv2"], ["fisheye", [0.05, -0.01, 0.003, 0], "cv2.fisheye"]]) {
    const script = `import cv2, numpy as n; o = n.zeros(3); k = n.array([[500., 0, 320], [0, 500, 240], [0, 0, 1]])
print(${module}.projectPoints(n.array([${JSON.stringify(points)}]), o, o, k, n.array([${distortion}]))[0].reshape(-1, 2).tolist())`;
    const view = levelView({ intrinsics: { ...INTRINSICS, model, distortion } });
    JSON.parse(execFileSync("/usr/bin/python3", ["-c", script])).forEach(([column, row], i) => {
      const [x, y] = points[i], length = Math.hypot(x, y, 1);
      assertClose(Object.values(project(view, [x, -y, 4])), [column, row, 1]);
      assertClose([facing(view, column, row, [1, 0, 0]), facing(view, column, row, [0, 0, 1])], [-x / length, 1 / length]);
    });
  }
});

test("however many lights there are, a few rows account for all of them", () => {
  for (const count of [1, 12, 13, 14, 300]) {
    const lights = several(count, (i) => (i && below(2) ? { source: `lights[${i}]`, radiance: [0, 0, 0], reason: oneOf(["far", "off"]) }
      : { source: `lights[${i}]`, radiance: several(3, random) }));
    const radiance = several(3, (c) => lights.reduce((sum, light) => sum + light.radiance[c], 0));
    const shares = sharesOf({ lights, radiance });
    assert.ok(shares.length <= 15);
    assertClose([shares.reduce((sum, { part }) => sum + part, 0)], [1]);
    assert.equal(shares.reduce((sum, { source }) => sum + (parseInt(source) || 1), 0), count);
  }
});

test("an orbit follows its angles, stays level and stops at the poles", () => {
  let orbit = orbitFrom(levelView(), {}, [3, 1, 0]), azimuth = 0, elevation = 0;
  assertClose(cameraOf(orbit).position, [0, 0, 5]);
  for (let step = 0; step < 500; step++) {
    const rightwards = random() - 0.5, upwards = 2 * random() - 1;
    orbit = turn(orbit, rightwards, upwards);
    azimuth += rightwards;
    elevation = Math.max(Math.min(elevation + upwards, Math.PI / 2 - 0.002), 0.002 - Math.PI / 2);
    const flat = 5 * Math.cos(elevation);
    assertClose(cameraOf(orbit).position, [flat * Math.sin(azimuth), 5 * Math.sin(elevation), flat * Math.cos(azimuth)]);
    assertClose(orbit.right, [Math.cos(azimuth), 0, -Math.sin(azimuth)]);
  }
});

test("a pan keeps the target under the pointer, and a dolly scales the view", () => {
  const orbit = orbitFrom(levelView(), {}, [0, 0, 0]);
  assertClose(cameraOf(pan(orbit, 100 / 480, 50 / 480)).look_at, [-1, 0.5, 0]);
  assertClose(cameraOf(dolly(orbit, 0.5)).position, [0, 0, 2.5]);
  assert.equal(cameraOf(dolly(orbitFrom(levelView({ ortho_height: 4 }), {}, [0, 0, 0]), 0.5)).ortho_height, 2);
});

test("a value's text gives back the same float", () => {
  for (const value of new Float32Array(bytes(8000).buffer)) assert.equal(Math.fround(Number(exactText(value))), value);
  assert.equal(exactText(Math.fround(0.1)), "0.1");
});

test("NaN and infinity are marked and counted, and the background is left out", () => {
  const raster = { width: 5, height: 1, components: 1, data: Float32Array.of(2, 3, NaN, -Infinity, 9) };
  const selection = { component: null, coverage: { data: [1, 1, 1, 1, 0] } };
  assert.deepEqual(measure(raster, selection), { min: 2, max: 3, nans: 1, infinities: 1 });
  assert.deepEqual([...histogram(raster, selection, [0, 10], 5)[0]], [0, 2, 0, 0, 0]);
  assert.deepEqual([...paint(raster, { ...selection, levels: [7, 2] })],
    [255, 255, 255, 255, 204, 204, 204, 255, 255, 0, 255, 255, 0, 255, 255, 255, 0, 0, 0, 255]);
});

test("a frame of a job with cameras becomes a job with the first, and that frame's changes", () => {
  const job = lowerCaseKeys({
    height: 40, settings: { exposure: 2, ssao: { samples: 8 } }, post: ["fxaa"],
    Cameras: { Wrist: { Width: 30, position: [0, 0, 1], fov: 20 }, top: {} },
    frames: [{ cameras: { Wrist: { orbit: { azimuth: 5 } } }, settings: { ssao: { blur: false } }, post: [] }],
  });
  const { width, height, post, settings } = oneFrame(job, 0);
  assert.deepEqual([width, height, post, settings], [30, 40, [], { exposure: 2, ssao: { samples: 8, blur: false } }]);
  assert.deepEqual(cameraIn(oneFrame(job, 0)), { fov: 20, orbit: { azimuth: 5 } });
  assert.deepEqual(cameraIn(oneFrame(job, 0, "top")), {});
});

test("an orbit in a world with Z up turns about Z, whatever a mounted camera's own vectors are", () => {
  const view = { ...levelView(), eye: [0, -5, 0], up: [0, 0, 1], back: [0, -1, 0] };
  const orbit = orbitFrom(view, { parent: "rig", look_at: [0, -4, 0], up: [1, 0, 0] }, [0, 0, 0], "z");
  const camera = cameraOf(turn(turn(orbit, 0, Math.PI / 6), Math.PI / 2, 0));
  assertClose(camera.position, [5 * Math.cos(Math.PI / 6), 0, 2.5]);
  assert.equal(camera.up, undefined);
});
