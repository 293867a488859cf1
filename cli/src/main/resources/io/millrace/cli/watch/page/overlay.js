// Draws a result, and lines and zones. It goes by the fields that a result has, and knows no task by name.

import { inward, middle } from "./shapes.js";

/** The colours of the drawn files too. */
const PALETTE = [
  "#00e060",
  "#ff5050",
  "#40a0ff",
  "#ffd000",
  "#ff70e0",
  "#00e0e0",
  "#ff9020",
  "#b090ff",
  "#b0e030",
  "#ffb0a0",
];
const [GREEN, RED, BLUE, YELLOW] = PALETTE;
const SHAPE_COLOURS = { line: "#ffffff", zone: "#ffe080" };
const SHADE = "#000000c0";

/** A dark edge, without which a light stroke is lost on a light picture. */
const HALO = { weight: 2.2, opacity: 0.5 };
const TRAIL_MS = 2500;
const VISIBLE = 0.5;

/** COCO's 17 keypoints, joined from the nose to the eyes and ears, and along the trunk, the arms and the legs. */
const COCO_KEYPOINTS = 17;
const LIMBS = [
  [3, 1, 0, 2, 4],
  [5, 6, 12, 11, 5],
  [5, 7, 9],
  [6, 8, 10],
  [11, 13, 15],
  [12, 14, 16],
];

const objectsOf = (result) => result?.detections ?? result?.faces ?? [];
const colourOf = (object) => PALETTE[Math.abs(object.trackId ?? object.classId ?? 3) % PALETTE.length];
const percent = (score) => `${Math.round(100 * score)}%`;
const words = (...parts) => parts.filter(Boolean).join(" ");
const cornersOf = ([x1, y1, x2, y2]) => [
  [x1, y1],
  [x2, y1],
  [x2, y2],
  [x1, y2],
];
const verdict = (answer) => (answer.anomalous ? "anomalous" : "normal");

/** Where each of a camera's tracks has been in the last seconds. */
export class Trails {
  #steps = new Map();

  add({ timestamp, result }, anchorAtCentre) {
    for (const { trackId, box } of objectsOf(result)) {
      if (trackId === undefined) continue;
      const point = [(box[0] + box[2]) / 2, anchorAtCentre ? (box[1] + box[3]) / 2 : box[3]];
      this.#steps.set(trackId, [
        ...(this.#steps.get(trackId) ?? []).filter((step) => step.timestamp < timestamp),
        { timestamp, point },
      ]);
    }
    for (const [trackId, steps] of this.#steps) {
      const recent = steps.filter((step) => Math.abs(timestamp - step.timestamp) <= TRAIL_MS);
      if (recent.length > 0) this.#steps.set(trackId, recent);
      else this.#steps.delete(trackId);
    }
  }

  draw(pen, result) {
    for (const object of objectsOf(result)) {
      const points = (this.#steps.get(object.trackId) ?? []).map((step) => step.point);
      for (let i = 1; i < points.length; i++) {
        pen.path(points.slice(i - 1, i + 1), colourOf(object), { opacity: i / points.length });
      }
      if (points.length > 0) pen.dot(points.at(-1), colourOf(object));
    }
  }
}

export function drawResult(pen, result) {
  if (result.anomalous !== undefined) {
    pen.label([0, 0], [words(verdict(result), result.score.toFixed(2))], result.anomalous ? RED : GREEN);
  }
  (result.classes ?? []).slice(0, 3).forEach(({ label, score }, rank) => {
    pen.label([0, 0], [words(label, percent(score))], rank === 0 ? GREEN : SHADE, rank === 0 ? "#000" : "#fff");
  });
  drawBoxes(pen, result);
}

function drawBoxes(pen, answer) {
  for (const object of objectsOf(answer)) drawObject(pen, object);
  for (const { box, score } of answer.regions ?? []) {
    pen.path(cornersOf(box), RED, { closed: true, fill: 0.2 });
    pen.label(box, [score.toFixed(2)], RED);
  }
}

function drawObject(pen, object) {
  const colour = colourOf(object);
  for (const polygon of object.polygons ?? []) pen.path(polygon, colour, { closed: true, fill: 0.38, weight: 0.5 });
  pen.path(object.corners ?? cornersOf(object.box), colour, { closed: true });
  if (object.keypoints) drawKeypoints(pen, object.keypoints, colour);
  if (object.yaw !== undefined) drawAxes(pen, object);
  const id = object.trackId === undefined ? "" : `#${object.trackId}`;
  const name = object.label ?? "face";
  pen.label(object.box, [words(name, id, percent(object.score)), words(name, id), id], colour);
  for (const answer of Object.values(object.attributes ?? {})) {
    drawBoxes(pen, answer);
    const best = answer.anomalous === undefined ? answer.classes?.[0] : { label: verdict(answer), score: answer.score };
    const [x1, , x2, y2] = object.box;
    if (best) pen.label([x1, y2, x2, y2], [words(best.label, percent(best.score)), best.label], SHADE, "#fff");
  }
}

function drawKeypoints(pen, keypoints, colour) {
  const isVisible = (point) => point[2] >= VISIBLE;
  for (const limb of keypoints.length === COCO_KEYPOINTS ? LIMBS : []) {
    for (let i = 1; i < limb.length; i++) {
      const bone = [keypoints[limb[i - 1]], keypoints[limb[i]]];
      if (bone.every(isVisible)) pen.path(bone, colour);
    }
  }
  for (const point of keypoints.filter(isVisible)) pen.dot(point, YELLOW);
}

/** Red to the head's side, green down and blue straight ahead: the rows of Rz(roll) Ry(yaw) Rx(pitch), with y upwards. */
function drawAxes(pen, { box, yaw, pitch, roll }) {
  const [[sx, cx], [sy, cy], [sz, cz]] = [pitch, yaw, roll].map((degrees) => [
    Math.sin((degrees * Math.PI) / 180),
    Math.cos((degrees * Math.PI) / 180),
  ]);
  const centre = middle(cornersOf(box));
  const length = 0.6 * Math.min(box[2] - box[0], box[3] - box[1]);
  const axis = (right, up, colour) => pen.path([centre, [centre[0] + length * right, centre[1] - length * up]], colour);
  axis(cz * cy, cz * sy * sx - sz * cx, RED);
  axis(-sz * cy, -(sz * sy * sx + cz * cx), GREEN);
  axis(-sy, cy * sx, BLUE);
}

/** A shape that the job file does not have yet is dashed. */
export function drawShape(pen, { kind, name, points, dashed, invalid, unfinished, count }) {
  const colour = invalid ? RED : SHAPE_COLOURS[kind];
  const closed = kind === "zone" && !unfinished;
  pen.path(points, "#000", { closed, ...HALO });
  pen.path(points, colour, { closed, dashed, fill: kind === "zone" ? 0.13 : 0 });
  if (unfinished) for (const point of points) pen.dot(point, colour);
  if (kind === "line" && points.length === 2) drawArrow(pen, points, colour);
  const top = points.reduce((best, point) => (point[1] < best[1] ? point : best));
  if (!unfinished) pen.label(top, [!pen.isSmall && count ? `${name}  ·  ${count}` : name], SHADE, colour);
}

function drawArrow(pen, points, colour) {
  const [x, y] = inward(points);
  const [middleX, middleY] = middle(points);
  const unit = pen.fontSize / pen.scale;
  const at = (ahead, aside) => [middleX + unit * (ahead * x - aside * y), middleY + unit * (ahead * y + aside * x)];
  const arrow = [at(0, 0), at(1.5, 0), at(1.5, 0.38), at(2.1, 0), at(1.5, -0.38), at(1.5, 0)];
  pen.path(arrow, "#000", HALO);
  pen.path(arrow, colour, { fill: 1 });
  const [tipX, tipY] = at(3.3, 0);
  if (!pen.isSmall) pen.label([tipX - 0.8 * unit, tipY + 0.7 * unit], ["in"], SHADE, colour);
}
