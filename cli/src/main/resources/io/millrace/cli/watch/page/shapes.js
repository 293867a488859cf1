// Lines and zones as the job file has them: {kind, name, camera, points}. A camera of null stands for every camera.

const MAX_CORNERS = 1000;

/** A camera's own shapes, and those of every camera that it has not replaced by name. */
export function shapesOf(shapes, camera) {
  const replaced = (shared) =>
    shapes.some((own) => own.camera === camera && own.kind === shared.kind && own.name === shared.name);
  return shapes.filter((shape) => shape.camera === camera || (shape.camera === null && !replaced(shape)));
}

export const identity = ({ kind, name, camera, points }) => JSON.stringify([kind, name, camera, points]);
export const areSame = (some, others) => some.map(identity).sort().join() === others.map(identity).sort().join();
export const edges = (points) => points.map((point, i) => [point, points[(i + 1) % points.length]]);
export const middle = (points) =>
  [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The unit vector that points in: downward from a line that runs from left to right. */
export function inward([from, to]) {
  const length = distance(from, to) || 1;
  return [(from[1] - to[1]) / length, (to[0] - from[0]) / length];
}

const side = (a, b, point) => (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);

function distanceToEdge(point, [a, b]) {
  const along = ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / (distance(a, b) ** 2 || 1);
  const part = Math.max(0, Math.min(1, along));
  return distance(point, [a[0] + part * (b[0] - a[0]), a[1] + part * (b[1] - a[1])]);
}

export const isNear = (shape, point, reach) => edges(shape.points).some((edge) => distanceToEdge(point, edge) <= reach);

export function contains(shape, point) {
  const crossed = ([a, b]) => a[1] > point[1] !== b[1] > point[1] && side(a, b, point) > 0 === b[1] > a[1];
  return shape.kind === "zone" && edges(shape.points).filter(crossed).length % 2 === 1;
}

function meet(one, other) {
  const straddles = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
  const touches = (edge, ends) => ends.some((end) => distanceToEdge(end, edge) < 1e-6);
  return (straddles(one, other) && straddles(other, one)) || touches(one, other) || touches(other, one);
}

/** Why a job would refuse the shape, or the empty string. Of two with one name, the later is refused. */
export function problemOf(shape, shapes) {
  const { kind, name, camera, points } = shape;
  if (name === "") return "It needs a name.";
  if (/(^|\.)(lines|zones)\./.test(name)) return "A name cannot hold “lines.” or “zones.”.";
  if (shapes.find((other) => other.kind === kind && other.camera === camera && other.name === name) !== shape) {
    return `Another ${kind} has this name.`;
  }
  const sides = edges(points);
  if (sides.some(([a, b]) => distance(a, b) === 0)) return "Two of its points are in the same place.";
  if (kind === "line") return "";
  if (points.length > MAX_CORNERS) return "It has too many corners.";
  const crosses = (edge, i) => sides.slice(i + 2, i === 0 ? -1 : undefined).some((other) => meet(edge, other));
  if (sides.some(crosses)) return "It crosses itself.";
  return sides.reduce((sum, [a, b]) => sum + side(a, b, points[0]), 0) === 0 ? "It has no area." : "";
}

/** JSON's strings are YAML's too, once the characters that YAML takes for line breaks or refuses are escaped. */
function yamlKey(text) {
  if (/^[a-z][\w-]*$/i.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text)) return text;
  const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\u007f-\u00a0\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

/** The keys `lines`, `zones` and `cameras` of a job file, with every shape that a job would accept. */
export function toYaml(shapes) {
  const valid = shapes.filter((shape) => !problemOf(shape, shapes));
  const block = (camera, indent) =>
    ["line", "zone"].flatMap((kind) => {
      const own = valid.filter((shape) => shape.camera === camera && shape.kind === kind);
      const entry = ({ name, points }) =>
        `${indent}  ${yamlKey(name)}: [${points.map((point) => `[${point.join(", ")}]`).join(", ")}]`;
      return own.length > 0 ? [`${indent}${kind}s:`, ...own.map(entry)] : [];
    });
  const cameras = [...new Set(valid.map((shape) => shape.camera))].filter((camera) => camera !== null);
  const lines = [...block(null, ""), ...(cameras.length > 0 ? ["cameras:"] : [])];
  for (const camera of cameras) lines.push(`  ${yamlKey(camera)}:`, ...block(camera, "    "));
  return lines.length > 0 ? `${lines.join("\n")}\n` : "# No lines or zones.\n";
}
