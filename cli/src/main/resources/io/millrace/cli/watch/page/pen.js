// Draws in a picture's pixels, on a canvas of any size. Strokes and letters keep their size on the screen.

const FONT = "Inter, system-ui, sans-serif";
const SMALL_WIDTH = 320;

/** The part of a small picture that labels may cover. Their letters cannot shrink with it. */
const MOST_COVERED = 0.09;

export class Pen {
  #context;
  #labels = [];

  /** @param width the canvas's width on the screen, in CSS pixels */
  constructor(canvas, width, picture) {
    this.width = width;
    this.isSmall = width <= SMALL_WIDTH;
    this.scale = width / picture.width;
    this.height = picture.height * this.scale;
    this.stroke = Math.max(1.25, Math.min(2.5, width / 300));
    this.fontSize = Math.round(Math.max(9, Math.min(14, width / 42)));
    this.#context = canvas.getContext("2d");
    this.#context.setTransform(canvas.width / width, 0, 0, canvas.height / this.height, 0, 0);
    this.#context.lineJoin = "round";
    this.#context.lineCap = "round";
  }

  picture(bitmap) {
    this.#context.drawImage(bitmap, 0, 0, this.width, this.height);
  }

  path(points, colour, { closed = false, fill = 0, weight = 1, dashed = false, opacity = 1 } = {}) {
    const context = this.#context;
    context.save();
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x * this.scale, y * this.scale);
    if (closed) context.closePath();
    if (fill > 0) {
      context.globalAlpha = fill;
      context.fillStyle = colour;
      context.fill("evenodd");
    }
    context.globalAlpha = opacity;
    context.strokeStyle = colour;
    context.lineWidth = weight * this.stroke;
    if (dashed) context.setLineDash([3 * this.stroke, 3 * this.stroke]);
    context.stroke();
    context.restore();
  }

  dot([x, y], colour) {
    this.#context.beginPath();
    this.#context.arc(x * this.scale, y * this.scale, 1.4 * this.stroke, 0, 2 * Math.PI);
    this.#context.fillStyle = colour;
    this.#context.fill();
  }

  /** Asks for a label at a box or a point, with ever shorter texts to choose from. Earlier labels get the better places. */
  label(box, texts, background, colour = "#000") {
    const [x1, y1, x2 = x1, y2 = y1] = box.map((value) => value * this.scale);
    this.#labels.push({ x1, y1, x2, y2, texts: texts.filter(Boolean), background, colour });
  }

  /** Writes the labels on top of all else. None covers another, and one that finds no room is left out. */
  finish() {
    const context = this.#context;
    const taken = [];
    let spare = (this.isSmall ? MOST_COVERED : 1) * this.width * this.height;
    context.textBaseline = "middle";
    for (const label of this.#labels) {
      const isNarrow = label.x2 > label.x1 && label.x2 - label.x1 < 4 * this.fontSize;
      const size = isNarrow ? Math.max(9, this.fontSize - 2) : this.fontSize;
      context.font = `600 ${size}px ${FONT}`;
      const spot = this.#place(label, size, taken);
      if (!spot || (taken.length > 0 && spot.width * spot.height > spare)) continue;
      spare -= spot.width * spot.height;
      taken.push(spot);
      context.beginPath();
      context.roundRect(spot.x, spot.y, spot.width, spot.height, 3);
      context.fillStyle = label.background;
      context.fill();
      context.fillStyle = label.colour;
      context.fillText(spot.text, spot.x + 0.35 * size, spot.y + spot.height / 2 + 0.5);
    }
  }

  #place({ x1, y1, x2, y2, texts }, size, taken) {
    const height = Math.round(1.4 * size);
    const room = x2 > x1 ? Math.max(1.7 * (x2 - x1), 3 * size) : this.width;
    const overlaps = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    for (const whole of texts) {
      const text = whole.length > 48 ? `${whole.slice(0, 47)}…` : whole;
      const width = this.#context.measureText(text).width + 0.7 * size;
      if (width > room && whole !== texts.at(-1)) continue;
      for (const top of [y1 - height, y1, y2, y2 - height, y1 + height, y1 + 2 * height]) {
        for (const left of [x1 - this.stroke / 2, x2 - width]) {
          const x = Math.max(0, Math.min(left, this.width - width));
          const spot = { text, width, height, x, y: Math.max(0, Math.min(top, this.height - height)) };
          if (!taken.some((other) => overlaps(spot, other))) return spot;
        }
      }
    }
    return null;
  }
}
