// Keeps the stream from the server open, and the page in step with it.

import { byId, setText, sync } from "./dom.js";
import { Editor } from "./editor.js";
import { renderHeader, renderLists } from "./panels.js";
import { Tile } from "./tile.js";

const RETRY_MS = 1500;
const WIDTHS = [320, 480, 640, 960, 1280, 1920];
const LEAST_TILE_WIDTH = 170;
const BY_NAME = new Intl.Collator(undefined, { numeric: true });

const tiles = new Map();
const editor = new Editor();
let state = {};
/** The latest that was known, which stays on show while the broker is away. */
let known = { cameras: [], events: [], deadLetters: [], results: [] };
let isServed = true;
let stream = null;
let streamUrl = null;

const enlargedName = () => new URLSearchParams(location.hash.slice(1)).get("camera");
const sortedTiles = () => [...tiles.values()].sort((a, b) => BY_NAME.compare(a.name, b.name));

const page = {
  job: () => state.job,
  events: () => known.events,
  shapes: (camera) => editor.toDraw(camera),
  isConnected: () => isServed && Boolean(state.live?.loaded),
  resized: () => render(),
  enlarge(name) {
    location.hash = name === null ? "" : new URLSearchParams({ camera: name });
  },
};

function tileOf(name) {
  if (!tiles.has(name)) tiles.set(name, new Tile(name, page));
  return tiles.get(name);
}

function receiveState(next) {
  state = next;
  isServed = true;
  if (state.live?.loaded) {
    known = state.live;
    const configured = state.job.shapes.map((shape) => shape.camera).filter((name) => name !== null);
    const cameras = new Map([
      ...configured.map((name) => [name, { counts: [] }]),
      ...known.cameras.map((camera) => [camera.name, camera]),
    ]);
    for (const [name, camera] of cameras) tileOf(name).camera = camera;
    for (const [name, tile] of tiles) {
      if (!cameras.has(name) && tiles.delete(name)) tile.close();
    }
  }
  render();
  for (const tile of tiles.values()) tile.render();
}

/** A hidden page has no stream, so that the server decodes nothing for it. */
function connect(query) {
  const url = document.hidden ? null : `live?${new URLSearchParams(query)}`;
  if (url === streamUrl) return;
  stream?.close();
  streamUrl = url;
  if (url === null) return;
  const own = new EventSource(url);
  stream = own;
  own.addEventListener("state", (event) => receiveState(JSON.parse(event.data)));
  own.addEventListener("frame", (event) => {
    const frame = JSON.parse(event.data);
    if (state.job) tileOf(frame.camera).add(frame);
  });
  own.addEventListener("error", () => {
    own.close();
    isServed = false;
    render();
    setTimeout(() => {
      if (stream === own) streamUrl = null;
      render();
    }, RETRY_MS);
  });
}

/** Chooses the columns that make the pictures largest with all in view, and returns a picture's width. */
function layOut(shown) {
  const view = byId("view");
  const ratios = shown
    .map((tile) => tile.ratio)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const usual = ratios[Math.floor(ratios.length / 2)] ?? 16 / 9;
  const ratio = shown.length > 1 ? Math.max(0.75, Math.min(2.4, usual)) : usual;
  const around = state.job?.shapes.length > 0 ? 84 : 54;
  const room = innerHeight - (byId("grid").getBoundingClientRect().top + scrollY) - (enlargedName() === null ? 0 : 40);
  const count = Math.max(1, shown.length);
  const widthAt = (columns) =>
    Math.min(view.clientWidth / columns, (room / Math.ceil(count / columns) - around) * ratio);
  const most = Math.min(count, Math.max(1, Math.floor(view.clientWidth / LEAST_TILE_WIDTH)));
  const columns = Array.from({ length: most }, (_, i) => i + 1).reduce((best, next) =>
    widthAt(next) > 1.15 * widthAt(best) || widthAt(best) < LEAST_TILE_WIDTH ? next : best,
  );
  const style = byId("grid").style;
  style.setProperty("--columns", columns);
  style.setProperty("--stage-ratio", ratio);
  style.setProperty(
    "--stage-height",
    `${Math.max(count > 1 ? 120 : 260, room / Math.ceil(count / columns) - around)}px`,
  );
  return view.clientWidth / columns;
}

function renderWaiting(isEmpty) {
  byId("waiting").hidden = !isEmpty || state.job?.hasPictures === false;
  const isConnected = page.isConnected();
  setText(byId("waiting-title"), isConnected ? "No cameras yet" : "Waiting for the broker");
  setText(
    byId("waiting-text"),
    isConnected
      ? `A camera appears here with its first record in ${state.job.inputs.join(" or ")}. “millrace feed” sends cameras and files.`
      : "",
  );
}

function render() {
  const enlarged = tiles.get(enlargedName()) ?? null;
  const shown = enlarged ? [enlarged] : sortedTiles();
  renderHeader(state, isServed);
  renderWaiting(shown.length === 0);
  document.body.classList.toggle("away", !isServed || Boolean(state.problem));
  byId("toolbar").hidden = !enlarged;
  byId("previous").hidden = byId("next").hidden = tiles.size < 2;
  byId("grid").hidden = shown.length === 0;
  sync(
    byId("grid"),
    shown,
    (tile) => tile,
    (tile) => tile.element,
  );
  for (const tile of shown) {
    tile.element.classList.toggle("enlarged", tile === enlarged);
    tile.opener.hidden = tile === enlarged;
  }
  if (state.job) {
    editor.show(state.job, state.job.canTrack ? enlarged : null);
    byId("invitation").hidden = !state.job.canTrack || state.job.shapes.length > 0 || enlarged || tiles.size === 0;
    const isShown = (event) =>
      (!enlarged || event.camera === enlarged.name) && !tiles.get(event.camera)?.player.isYetToShow(event.timestamp);
    renderLists(state.job, known, known.events.filter(isShown));
  }
  const pixels = layOut(shown) * devicePixelRatio;
  const width = shown.length === 0 ? WIDTHS[0] : (WIDTHS.find((step) => step >= pixels) ?? WIDTHS.at(-1));
  connect(enlarged ? { width, camera: enlarged.name } : { width });
}

function step(by) {
  const names = sortedTiles().map((tile) => tile.name);
  page.enlarge(names.at((names.indexOf(enlargedName()) + by) % names.length));
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
}

byId("back").addEventListener("click", () => page.enlarge(null));
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("recount").addEventListener("click", () => {
  for (const tile of tiles.values()) tile.recount();
});
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  setTheme(wanted === system ? "" : wanted);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !editor.cancel() && enlargedName() !== null) page.enlarge(null);
});
addEventListener("hashchange", ({ oldURL }) => {
  const before = new URLSearchParams(new URL(oldURL).hash.slice(1)).get("camera");
  render();
  if (enlargedName() === null) tiles.get(before)?.opener.focus();
  else if (before === null) byId("back").focus();
});
addEventListener("resize", render);
document.addEventListener("visibilitychange", render);
setTheme(localStorage.getItem("theme") ?? "");
render();
