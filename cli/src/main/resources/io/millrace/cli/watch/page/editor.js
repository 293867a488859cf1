// The editor of an enlarged camera's lines and zones: its buttons, its list, and the YAML that comes of them.

import { button, byId, element, setText, sync, toned } from "./dom.js";
import { Draft } from "./draft.js";
import { problemOf, shapesOf, toYaml } from "./shapes.js";
import { Surface } from "./surface.js";

const HINTS = {
  line: "Drag across the picture, or pick the line’s two ends. The arrow will point in.",
  zone: "Drag a rectangle, or pick the corners one by one and end on the first.",
  selected: "Drag it or its points. Arrow keys move a point, with Shift in tens, and Delete removes one.",
};

export class Editor {
  #draft = new Draft();
  #surface = new Surface(this);
  #tile = null;

  selected = null;

  constructor() {
    for (const kind of ["line", "zone"])
      byId(`add-${kind}`).addEventListener("click", (event) => this.#start(kind, event.detail === 0));
    byId("finish").addEventListener("click", () => this.finish());
    byId("cancel").addEventListener("click", () => this.cancel());
    byId("copy").addEventListener("click", () => this.#copy());
    byId("discard").addEventListener("click", () => {
      this.#draft.discard();
      this.changed();
    });
  }

  get picture() {
    return this.#tile?.player.frame;
  }

  get shapes() {
    return this.#tile ? shapesOf(this.#draft.shapes, this.#tile.name) : [];
  }

  /** Edits a camera's shapes, or with null none. */
  show(job, tile) {
    this.#draft.follow(job);
    if (tile !== this.#tile) {
      this.#tile = tile;
      this.#surface.sketch = null;
      this.selected = null;
      if (tile) tile.frameElement.append(this.#surface.element);
      else this.#surface.element.remove();
    }
    this.#render();
  }

  toDraw(camera) {
    const sketch = camera === this.#tile?.name && this.#surface.sketch;
    const points = sketch ? [...sketch.points, ...sketch.loose] : [];
    const unfinished = points.length > 0 ? [{ kind: sketch.kind, points, dashed: true, unfinished: true }] : [];
    return [...this.#draft.toDraw(camera), ...unfinished];
  }

  changed() {
    this.#draft.store();
    this.#render();
    this.#tile?.render();
  }

  finish() {
    const { kind, points } = this.#surface.sketch;
    this.#surface.sketch = null;
    this.selected = this.#draft.add(kind, this.#tile.name, points);
    this.changed();
  }

  /** Ends the drawing or the selection, and returns whether there was one. */
  cancel() {
    const wasBusy = Boolean(this.#surface.sketch ?? this.selected);
    this.#surface.sketch = null;
    this.selected = null;
    this.changed();
    return wasBusy;
  }

  remove(shape) {
    this.#draft.remove(shape);
    this.changed();
    byId(`add-${shape.kind}`).focus({ preventScroll: true });
  }

  #start(kind, byKeyboard) {
    const isOn = this.#surface.sketch?.kind === kind;
    this.selected = null;
    this.#surface.sketch = isOn ? null : { kind, points: byKeyboard ? this.#surface.usualPoints(kind) : [], loose: [] };
    if (byKeyboard && !isOn) this.finish();
    else this.changed();
    this.#surface.element.firstChild?.focus();
  }

  async #copy() {
    const yaml = byId("yaml");
    try {
      await navigator.clipboard.writeText(yaml.value);
      setText(byId("copy"), "Copied");
    } catch {
      yaml.select();
      setText(byId("copy"), "Selected: press Ctrl+C");
    }
    setTimeout(() => setText(byId("copy"), "Copy YAML"), 2000);
  }

  #render() {
    const { sketch } = this.#surface;
    const shapes = this.shapes;
    if (!shapes.includes(this.selected)) this.selected = null;
    byId("editor").hidden = byId("tools").hidden = !this.#tile;
    for (const kind of ["line", "zone"]) {
      byId(`add-${kind}`).disabled = !this.picture;
      byId(`add-${kind}`).ariaPressed = String(sketch?.kind === kind);
    }
    byId("hint").hidden = !sketch && !this.selected;
    setText(byId("hint-text"), HINTS[sketch?.kind ?? "selected"]);
    byId("finish").hidden = !(sketch?.kind === "zone" && sketch.points.length >= 3);
    byId("cancel").hidden = !sketch;
    byId("discard").hidden = !this.#draft.isChanged;
    sync(
      byId("shapes"),
      shapes,
      (shape) => shape,
      (shape) => this.#row(shape),
    );
    shapes.forEach((shape, i) => {
      const row = byId("shapes").children[i];
      const problem = problemOf(shape, this.#draft.shapes);
      row.classList.toggle("selected", shape === this.selected);
      setText(row.lastChild, problem && `${problem} It is left out of the YAML.`);
    });
    this.#renderYaml();
    this.#surface.render();
  }

  #renderYaml() {
    const text = toYaml(this.#draft.shapes);
    const yaml = byId("yaml");
    if (yaml.value !== text) yaml.value = text;
    yaml.rows = Math.min(12, text.split("\n").length);
    byId("export").hidden = this.#draft.shapes.length === 0 && !this.#draft.isChanged;
    const changed =
      "Put this in the job file, in place of its lines, zones and cameras, and start the job again. Until then nothing counts on a dashed shape.";
    setText(byId("export-note"), this.#draft.isChanged ? changed : "As the job file has them. Pick one to move it.");
  }

  #row(shape) {
    const edit = (change) => () => {
      change();
      this.changed();
    };
    const name = Object.assign(element("input"), {
      type: "text",
      value: shape.name,
      maxLength: 80,
      spellcheck: false,
      ariaLabel: `Name of the ${shape.kind}`,
    });
    name.addEventListener(
      "input",
      edit(() => Object.assign(shape, { name: name.value.trim() })),
    );
    const everywhere = Object.assign(element("input"), {
      type: "checkbox",
      checked: shape.camera === null,
      disabled: this.#tile.name === "",
    });
    everywhere.addEventListener(
      "change",
      edit(() => Object.assign(shape, { camera: everywhere.checked ? null : this.#tile.name })),
    );
    const row = element(
      "li",
      "row shape",
      toned(element("span", "badge", shape.kind), shape.kind === "line" ? "accent" : "warn"),
      name,
      ...(shape.kind === "line"
        ? [
            button(
              "quiet",
              "Flip",
              edit(() => shape.points.reverse()),
            ),
          ]
        : []),
      button("quiet", "Delete", () => this.remove(shape)),
      element("label", "", everywhere, "On every camera"),
      element("p", "problem"),
    );
    // Selecting changes the rows' heights, so a pointer selects only once its click has landed.
    const select = edit(() => Object.assign(this, { selected: shape }));
    row.addEventListener("click", select);
    row.addEventListener("keyup", select);
    return row;
  }
}
