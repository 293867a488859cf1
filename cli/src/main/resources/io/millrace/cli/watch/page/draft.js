// The lines and zones that are being edited. They start as the job file's, and outlive a reload of the page.

import { areSame, identity, problemOf, shapesOf } from "./shapes.js";

export class Draft {
  #saved = [];
  #storageKey = null;

  shapes = [];

  get isChanged() {
    return !areSame(this.shapes, this.#saved);
  }

  /** Takes the job file's shapes, unless there are changes to lose. */
  follow(job) {
    const storageKey = `shapes of ${job.name}`;
    const isNewJob = storageKey !== this.#storageKey;
    if (!isNewJob && areSame(job.shapes, this.#saved)) return;
    const keep = !isNewJob && this.isChanged;
    this.#saved = job.shapes;
    this.#storageKey = storageKey;
    if (!keep)
      this.shapes = (isNewJob && JSON.parse(sessionStorage.getItem(storageKey))) || structuredClone(job.shapes);
    this.store();
  }

  store() {
    if (this.isChanged) sessionStorage.setItem(this.#storageKey, JSON.stringify(this.shapes));
    else sessionStorage.removeItem(this.#storageKey);
  }

  discard() {
    this.shapes = structuredClone(this.#saved);
  }

  /** A record without a key has no camera's name to put a shape under. */
  add(kind, camera, points) {
    let count = 1;
    while (shapesOf(this.shapes, camera).some((shape) => shape.name === `${kind}-${count}`)) count++;
    const shape = { kind, name: `${kind}-${count}`, camera: camera === "" ? null : camera, points };
    this.shapes.push(shape);
    return shape;
  }

  remove(shape) {
    this.shapes = this.shapes.filter((other) => other !== shape);
  }

  /** A camera's shapes, each with how it is to look. */
  toDraw(camera) {
    const saved = new Set(this.#saved.map(identity));
    return shapesOf(this.shapes, camera).map((shape) => {
      const dashed = !saved.has(identity(shape));
      return { ...shape, dashed, invalid: dashed && problemOf(shape, this.shapes) !== "" };
    });
  }
}
