// One camera on the page: its picture with all that is drawn on it, its state, and its counts.

import { button, element, setText, sync, toned } from "./dom.js";
import { drawResult, drawShape, Trails } from "./overlay.js";
import { Pen } from "./pen.js";
import { Player } from "./player.js";
import { cameraName, clock, duration, number } from "./words.js";

const UNANSWERED_MS = 20_000;
const NO_COUNT = { in: 0, out: 0, entered: 0, occupancy: 0 };

export class Tile {
  #canvas = element("canvas");
  #message = element("div", "message");
  #state = element("span", "state");
  #counts = element("div", "counts");
  #trails = new Trails();
  #sizes = new ResizeObserver(([entry]) => this.#resize(entry.contentRect.width));
  #width = 0;
  #drawn = {};
  #problem = "";
  #restart = null;
  #page;

  /** What the server last said of the camera. */
  camera = { counts: [] };
  player = new Player((frame) => this.#show(frame));

  /** @param page gives the job, the recent events and the shapes to draw, and is told of clicks and new sizes */
  constructor(name, page) {
    this.name = name;
    this.#page = page;
    this.frameElement = element("div", "frame", this.#canvas);
    this.opener = button("open", "", () => page.enlarge(name));
    this.opener.ariaLabel = `Enlarge ${cameraName(name)}`;
    const title = element("span", "name", cameraName(name));
    this.opener.title = cameraName(name);
    this.element = element(
      "article",
      "tile",
      element("div", "stage", this.frameElement, this.#message),
      element("div", "caption", title, this.#state),
      this.#counts,
      this.opener,
    );
    this.#canvas.role = "img";
    this.#canvas.ariaLabel = `The picture of ${cameraName(name)}`;
    this.#canvas.addEventListener("contextrestored", () => {
      this.#drawn = {};
    });
    this.#sizes.observe(this.frameElement);
  }

  /** The picture's width divided by its height; undefined before the first. */
  get ratio() {
    return this.player.frame ? this.player.frame.width / this.player.frame.height : undefined;
  }

  add(frame) {
    this.#problem = frame.problem ?? "";
    if (frame.jpeg) this.player.add(frame);
  }

  /** Makes the counts start again, on this page only. */
  recount() {
    this.#restart = { atMs: Date.now(), counts: this.camera.counts, sinceMs: this.camera.countedSinceMs };
    this.render();
  }

  close() {
    this.#sizes.disconnect();
    this.player.frame?.bitmap.close();
  }

  render() {
    if (this.#restart?.sinceMs && this.#restart.sinceMs !== this.camera.countedSinceMs) this.#restart = null;
    const shapes = this.#page
      .shapes(this.name)
      .map((shape) => ({ ...shape, count: shape.dashed ? "" : this.#countOf(shape) }));
    this.#renderState();
    this.#renderCounts(shapes.filter((shape) => shape.count));
    this.#draw(shapes);
  }

  #show(frame) {
    this.#trails.add(frame, this.#page.job().anchorAtCentre);
    if (this.frameElement.style.getPropertyValue("--ratio") !== String(this.ratio)) {
      this.frameElement.style.setProperty("--ratio", this.ratio);
      this.#page.resized();
    }
    this.render();
  }

  #resize(width) {
    this.#width = width;
    this.render();
  }

  #draw(shapes) {
    const frame = this.player.frame;
    if (!frame?.bitmap.width || this.#width < 1) return;
    const width = Math.round(this.#width * devicePixelRatio);
    const height = Math.round(width / this.ratio);
    const look = JSON.stringify([width, this.#width, shapes]);
    if (this.#drawn.frame === frame && this.#drawn.look === look) return;
    this.#drawn = { frame, look };
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    const pen = new Pen(this.#canvas, this.#width, frame);
    pen.picture(frame.bitmap);
    for (const shape of shapes) drawShape(pen, shape);
    if (frame.result) {
      this.#trails.draw(pen, frame.result);
      drawResult(pen, frame.result);
    }
    pen.finish();
  }

  #renderState() {
    const { silent, quietMs, unansweredMs } = this.camera;
    const frame = this.player.frame;
    const known = this.#page.isConnected();
    const isUnanswered = !frame?.result || unansweredMs > UNANSWERED_MS;
    let message = this.#problem && `No picture: ${this.#problem}`;
    if (known && silent) message = `Silent for ${duration(quietMs)}`;
    else if (known && frame?.result && isUnanswered) message ||= `No results for ${duration(unansweredMs)}`;
    else if (!frame) message ||= quietMs === undefined ? "Nothing from this camera yet" : "Waiting for a picture";
    setText(this.#message, message);
    this.element.classList.toggle("stale", message !== "");
    setText(this.#state, frame ? clock(frame.timestamp) + (frame.result ? "" : " · no results") : "");
    this.#state.title = "The time of the frame on show";
    toned(this.#state, !known || !frame ? "" : silent ? "bad" : isUnanswered ? "warn" : "good");
  }

  /** The count as of the frame on show: events come a little before their frames are played. */
  #countOf({ kind, name }) {
    const find = (counts) => counts?.find((count) => count.name === name) ?? NO_COUNT;
    const [total, before] = [find(this.camera.counts), find(this.#restart?.counts)];
    const early = this.#page
      .events()
      .filter((event) => event.camera === this.name && event.name === name && this.player.isYetToShow(event.timestamp));
    const toCome = (what) => early.filter((event) => (event.direction ?? event.type) === what).length;
    const shown = (field, what) => number(Math.max(0, total[field] - before[field] - toCome(what)));
    if (kind === "line") return `${shown("in", "in")} in, ${shown("out", "out")} out`;
    return `${Math.max(0, total.occupancy - toCome("enter") + toCome("exit"))} now, ${shown("entered", "enter")} in all`;
  }

  #renderCounts(shapes) {
    const sinceMs = this.#restart?.atMs ?? this.camera.countedSinceMs;
    const since = { text: sinceMs ? `since ${clock(sinceMs)}` : "no events yet" };
    sync(
      this.#counts,
      shapes.length > 0 ? [...shapes, since] : [],
      (item) => item.text ?? JSON.stringify([item.kind, item.name, item.count]),
      (item) =>
        item.text
          ? element("span", "since", item.text)
          : element("span", "count", element("span", "name", item.name), element("b", "", item.count)),
    );
  }
}
