// The layer over an enlarged picture on which shapes are drawn and dragged. Its handles are buttons, so keys move them too.

import { element, sync } from "./dom.js";
import { contains, distance, edges, isNear, middle } from "./shapes.js";

/** How near a pointer must be, and how far it must go to be dragging, in the screen's pixels. */
const REACH = 12;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const rectangle = ([x1, y1], [x2, y2]) => [
  [x1, y1],
  [x2, y1],
  [x2, y2],
  [x1, y2],
];

export class Surface {
  #editor;
  #drag = null;

  element = element("div", "surface");

  /** The shape that is being drawn: its kind, the points so far, and those that follow the pointer. */
  sketch = null;

  /** @param editor has the picture's size, its shapes and the selected one, and is told of changes */
  constructor(editor) {
    this.#editor = editor;
    this.element.addEventListener(
      "pointerdown",
      (event) => event.button === 0 && event.isPrimary && this.#press(event),
    );
    this.element.addEventListener("pointermove", (event) => event.isPrimary && this.#move(event));
    this.element.addEventListener(
      "pointerup",
      (event) => event.button === 0 && event.isPrimary && this.#release(event),
    );
    this.element.addEventListener("pointercancel", () => {
      this.#drag = null;
    });
    // A finger that is dragging a shape must not scroll the page.
    this.element.addEventListener("touchmove", (event) => this.#drag && event.preventDefault(), { passive: false });
    this.element.addEventListener("keydown", (event) => this.#key(event));
  }

  /** A shape in the middle of the picture, for someone who has no pointer to draw with. */
  usualPoints(kind) {
    const { width, height } = this.#editor.picture;
    const at = (x, y) => [Math.round(x * width), Math.round(y * height)];
    return kind === "line" ? [at(0.25, 0.5), at(0.75, 0.5)] : rectangle(at(0.3, 0.3), at(0.7, 0.7));
  }

  render() {
    const shape = this.sketch ? null : this.#editor.selected;
    const handles = shape && this.#editor.picture ? this.#handlesOf(shape) : [];
    sync(
      this.element,
      handles,
      ({ role, index }) => `${role} ${index}`,
      ({ role, index }) => {
        const handle = element("button", `handle ${role}`);
        Object.assign(handle.dataset, { role, index });
        return handle;
      },
    );
    handles.forEach(({ point, label }, i) => {
      const { width, height } = this.#editor.picture;
      const handle = this.element.children[i];
      handle.ariaLabel = label;
      handle.style.left = `${(100 * point[0]) / width}%`;
      handle.style.top = `${(100 * point[1]) / height}%`;
    });
    this.element.classList.toggle("drawing", this.sketch !== null);
  }

  #handlesOf({ kind, name, points }) {
    const inserts = kind === "zone" ? edges(points) : [];
    return [
      { role: "move", index: 0, point: middle(points), label: `Move ${name}` },
      ...points.map((point, index) => ({
        role: "point",
        index,
        point,
        label: `Point ${index + 1} of ${name}, at ${point.join(", ")}`,
      })),
      ...inserts.map((edge, index) => ({
        role: "insert",
        index,
        point: middle(edge),
        label: `Add a corner after point ${index + 1}`,
      })),
    ];
  }

  #pointOf(event) {
    const { width, height } = this.#editor.picture;
    const box = this.element.getBoundingClientRect();
    const within = (part, length) => Math.round(length * Math.max(0, Math.min(1, part)));
    return [
      within((event.clientX - box.left) / box.width, width),
      within((event.clientY - box.top) / box.height, height),
    ];
  }

  get #reach() {
    return (REACH * this.#editor.picture.width) / this.element.clientWidth;
  }

  #shapeAt(point) {
    const shapes = this.#editor.shapes;
    return (
      shapes.findLast((shape) => isNear(shape, point, this.#reach)) ??
      shapes.findLast((shape) => contains(shape, point)) ??
      null
    );
  }

  #press(event) {
    if (!this.#editor.picture) return;
    const start = this.#pointOf(event);
    const { role, index } = event.target.dataset;
    this.element.setPointerCapture(event.pointerId);
    if (this.sketch) {
      this.#drag = { start };
      return;
    }
    if (!role) this.#editor.selected = this.#shapeAt(start);
    const shape = this.#editor.selected;
    const corner = role === "insert" ? this.#insert(shape, Number(index)) : role === "point" ? Number(index) : null;
    this.#drag = shape && { start, corner, from: shape.points };
    this.#editor.changed();
  }

  #move(event) {
    if (!this.#editor.picture) return;
    const point = this.#pointOf(event);
    const drag = this.#drag;
    // A click that selects a shape must not nudge it.
    if (drag) drag.moved ||= distance(point, drag.start) > this.#reach / (this.sketch ? 1 : 4);
    if (this.sketch) {
      const { kind, points } = this.sketch;
      const isOneStroke = drag?.moved && points.length === 0;
      this.sketch.loose = !isOneStroke ? [point] : kind === "line" ? [drag.start, point] : rectangle(drag.start, point);
    } else if (drag?.moved && this.#editor.selected) {
      this.#shift(drag.from, drag.corner, [point[0] - drag.start[0], point[1] - drag.start[1]]);
    } else {
      this.element.style.cursor = this.#shapeAt(point) ? "move" : "";
      return;
    }
    this.element.style.cursor = "";
    this.#editor.changed();
  }

  #release(event) {
    const drag = this.#drag;
    this.#drag = null;
    if (!this.sketch || !drag) return;
    const { kind, points, loose } = this.sketch;
    const point = this.#pointOf(event);
    const isAt = (corner) => corner && distance(corner, point) < this.#reach;
    const isRepeat = isAt(points[0]) || isAt(points.at(-1));
    const isOneStroke = drag.moved && points.length === 0;
    if (!isRepeat) points.push(...(isOneStroke ? loose : [point]));
    this.sketch.loose = [];
    if (kind === "line" ? points.length === 2 : isOneStroke || (isRepeat && points.length >= 3)) this.#editor.finish();
    else this.#editor.changed();
  }

  #key(event) {
    const shape = this.#editor.selected;
    const { role } = event.target.dataset;
    const index = Number(event.target.dataset.index);
    if (event.key in ARROWS && role !== "insert") {
      this.#shift(
        shape.points,
        role === "point" ? index : null,
        ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1)),
      );
    } else if (role === "insert" && (event.key === "Enter" || event.key === " ")) {
      this.#insert(shape, index);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      if (role === "point" && shape.points.length > 3) shape.points = shape.points.toSpliced(index, 1);
      else this.#editor.remove(shape);
    } else {
      return;
    }
    event.preventDefault();
    this.#editor.changed();
  }

  #insert(shape, edge) {
    shape.points = shape.points.toSpliced(edge + 1, 0, middle(edges(shape.points)[edge]).map(Math.round));
    return edge + 1;
  }

  /** Moves one corner of the selected shape, or with null all of them, as far as the picture's edges allow. */
  #shift(from, corner, by) {
    const moving = corner === null ? from : [from[corner]];
    const { width, height } = this.#editor.picture;
    const allowed = [width, height].map((length, axis) => {
      const places = moving.map((point) => point[axis]);
      return Math.max(Math.min(0, -Math.min(...places)), Math.min(by[axis], Math.max(0, length - Math.max(...places))));
    });
    this.#editor.selected.points = from.map((point) =>
      moving.includes(point) ? point.map((place, axis) => Math.round(place + allowed[axis])) : point,
    );
  }
}
