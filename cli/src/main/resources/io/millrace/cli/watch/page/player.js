// Plays one camera's frames. They come in bursts, a clip or a checkpoint at a time, and are shown at their own pace.

/** With more than this waiting it plays faster, and past twice this it drops frames. */
const BUFFER_MS = 4000;
const MAX_FRAMES = 120;
const MAX_STEP_MS = 1000;

const bytesOf = (base64) =>
  Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const decode = (jpeg) => createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }));
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export class Player {
  #queue = [];
  #playing = false;
  #shownAt = Number.NEGATIVE_INFINITY;
  #onFrame;

  /** The frame on show, with its `bitmap` and its `result`; null before the first. */
  frame = null;

  constructor(onFrame) {
    this.#onFrame = onFrame;
  }

  add(frame) {
    this.#queue.push({ ...frame, jpeg: bytesOf(frame.jpeg) });
    while (this.#queue.length > MAX_FRAMES || this.#bufferedMs() > 2 * BUFFER_MS) this.#queue.shift();
    if (!this.#playing) void this.#play();
  }

  /** Whether a moment is still to come on the screen, so that a count can wait for its crossing. */
  isYetToShow(timestamp) {
    const aheadMs = timestamp - (this.frame?.timestamp ?? timestamp);
    return aheadMs > 0 && aheadMs < 3 * BUFFER_MS && performance.now() - this.#shownAt < BUFFER_MS;
  }

  #bufferedMs() {
    return this.#queue.length > 0 ? Math.abs(this.#queue.at(-1).timestamp - this.#queue[0].timestamp) : 0;
  }

  async #play() {
    this.#playing = true;
    try {
      while (this.#queue.length > 0) {
        const { jpeg, ...frame } = this.#queue.shift();
        const stepMs = Math.min(MAX_STEP_MS, frame.timestamp - (this.frame?.timestamp ?? frame.timestamp));
        const dueAt = this.#shownAt + stepMs * (this.#bufferedMs() > BUFFER_MS ? 0.7 : 1);
        const [bitmap] = await Promise.all([decode(jpeg), sleep(dueAt - performance.now())]);
        // A timer that is a little late must not slow the video down.
        this.#shownAt = Math.max(dueAt, performance.now() - 50);
        this.frame?.bitmap.close();
        this.frame = { ...frame, bitmap };
        this.#onFrame(this.frame);
      }
    } finally {
      this.#playing = false;
    }
  }
}
