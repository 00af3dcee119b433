/** A thumbnail of every channel: a strip under the picture, or a grid in its place. */

import { BYTE, CHANNELS } from "../core/channels.js";
import { paint } from "../core/raster.js";
import { memo, state, update } from "../state.js";
import { byId, element, refill, setPressed, toCanvas } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { orbitBy, rest, showChannel } from "./navigate.js";

/** @import {Raster} from "../core/raster.js" */

const grid = byId("channels");

/** @typedef {{name: string, show: (raster?: Raster) => void, tile: HTMLButtonElement}} Tile */

const tilesOf = memo((/** @type {typeof CHANNELS} */ known) => Object.entries(known).map(([name, { about }]) => {
  const canvas = element("canvas");
  const tile = element("button", { className: "tile", title: about, value: name, onclick: () => showChannel(name) },
    canvas, element("span", {}, name));
  const show = memo((/** @type {Raster | undefined} */ raster) => {
    const look = { levels: BYTE, component: null, coverage: null, keepAlpha: name === "color" };
    if (raster) toCanvas(new ImageData(paint(raster, look), raster.width), canvas);
    else Object.assign(canvas, { width: 16, height: 9 });
  });
  return { name, show, tile };
}));

/** @type {Set<string>} */
const inSight = new Set();

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](/** @type {HTMLButtonElement} */ (target).value);
  update({ tiles: Object.keys(CHANNELS).filter((name) => inSight.has(name)) });
}, { root: grid, rootMargin: "120px" });

const placeTiles = memo((/** @type {Tile[]} */ tiles) => {
  observer.disconnect();
  refill(grid, tiles.map(({ tile }) => tile));
  for (const { tile } of tiles) observer.observe(tile);
});

const markShown = memo((/** @type {Tile[]} */ tiles, /** @type {string} */ channel, /** @type {boolean} */ isGrid) => {
  document.body.classList.toggle("grid", isGrid);
  for (const { name, tile } of tiles) {
    setPressed(tile, name === channel);
    if (name !== channel) continue;
    grid.scrollLeft = tile.offsetLeft - (grid.clientWidth - tile.clientWidth) / 2;
    if (isGrid) tile.focus();
  }
});

export function drawGrid() {
  const tiles = tilesOf(CHANNELS);
  placeTiles(tiles);
  for (const { name, show } of tiles) show(state.thumbnails?.get(name));
  markShown(tiles, state.channel, state.grid);
}

/**
 * Moves the focus by columns and rows, from the tile that has it or else from the shown channel's.
 * @type {(columns: number, rows: number) => void}
 */
export function moveAmongTiles(columns, rows) {
  const tiles = tilesOf(CHANNELS), perRow = tiles.filter(({ tile }) => tile.offsetTop === tiles[0].tile.offsetTop).length;
  const focused = tiles.findIndex(({ tile }) => tile === document.activeElement);
  const from = focused < 0 ? tiles.findIndex(({ name }) => name === state.channel) : focused;
  (tiles[from + columns + rows * perRow] ?? tiles[from])?.tile.focus();
}

listenForGestures(grid, {
  tap() {}, // each tile is a button
  drag: (dx, dy) => (state.grid ? orbitBy(dx, dy) : grid.scrollBy(-dx, 0)),
  end: rest,
});
grid.addEventListener("wheel", ({ deltaY }) => state.grid || grid.scrollBy(deltaY, 0), { passive: true });
