/** A thumbnail of every channel: a strip under the picture, or a grid in its place. */

import { BYTE, CHANNELS } from "../core/channels.js";
import { paint } from "../core/raster.js";
import { memo, state } from "../state.js";
import { byId, element, setPressed, toCanvas } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { orbitBy, rest, showChannel } from "./navigate.js";

const grid = byId("channels");

/** @typedef {{name: string, canvas: HTMLCanvasElement, tile: HTMLButtonElement}} Tile */

const tilesOf = memo((/** @type {typeof CHANNELS} */ known) => Object.entries(known).map(([name, { about }]) => {
  const canvas = element("canvas", { width: 16, height: 9 });
  const tile = element("button", { className: "tile", title: about, value: name, onclick: () => showChannel(name) },
    canvas, element("span", {}, name));
  return { name, canvas, tile };
}));

const placeTiles = memo((/** @type {Tile[]} */ tiles) => grid.replaceChildren(...tiles.map(({ tile }) => tile)));

const paintTiles = memo((/** @type {Tile[]} */ tiles, /** @type {typeof state.thumbnails} */ thumbnails) => {
  for (const { name, canvas } of tiles) {
    const raster = thumbnails?.get(name), look = { levels: BYTE, component: null, coverage: null, keepAlpha: name === "color" };
    toCanvas(raster ? new ImageData(paint(raster, look), raster.width) : new ImageData(16, 9), canvas);
  }
});

const markShown = memo((/** @type {Tile[]} */ tiles, /** @type {string} */ channel, /** @type {boolean} */ isGrid) => {
  document.body.classList.toggle("grid", isGrid);
  for (const { name, tile } of tiles) {
    setPressed(tile, name === channel);
    if (name === channel) grid.scrollLeft = tile.offsetLeft - (grid.clientWidth - tile.clientWidth) / 2;
  }
});

export function drawGrid() {
  const tiles = tilesOf(CHANNELS);
  placeTiles(tiles);
  paintTiles(tiles, state.thumbnails);
  markShown(tiles, state.channel, state.grid);
}

listenForGestures(grid, {
  tap() {}, // each tile is a button
  drag: (dx, dy) => (state.grid ? orbitBy(dx, dy) : grid.scrollBy(-dx, 0)),
  end: rest,
});
grid.addEventListener("wheel", ({ deltaY }) => state.grid || grid.scrollBy(deltaY, 0), { passive: true });
