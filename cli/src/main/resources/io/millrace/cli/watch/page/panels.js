// The header, the notices and the lists.

import { byId, element, setText, sync, toned } from "./dom.js";
import { cameraName, clock, counted, duration, number } from "./words.js";

const EVENTS_SHOWN = 40;
const EVENT_TONES = { in: "good", out: "accent", enter: "warn", exit: "" };

/** How things stand: a word for the header, and for trouble a notice. */
function condition({ job, live, problem, isAway }, isServed) {
  if (!isServed) {
    return {
      tone: "bad",
      word: "Disconnected",
      title: "The watch command does not answer.",
      text: "This page carries on once it runs again.",
    };
  }
  if (problem) {
    const [word, title] = isAway ? ["Broker away", "The broker is away."] : ["Error", "The topics cannot be read."];
    return { tone: "bad", word, title, text: `${problem.replace(/\.?$/, ".")} This page keeps trying.` };
  }
  if (!live?.loaded) return { tone: "", word: "Connecting" };
  if (live.running) return { tone: "good", word: "Running" };
  const text = job.canTrack
    ? "Cameras are shown without results, and lines and zones can be drawn on them."
    : "Results appear once it starts.";
  return { tone: "warn", word: "Not running", title: "No job is running.", text };
}

export function renderHeader(state, isServed) {
  const { job, live } = state;
  const now = condition(state, isServed);
  setText(toned(byId("status"), now.tone), now.word);
  const notices = now.title ? [now] : [];
  if (state.brokenFile) {
    notices.push({
      tone: "warn",
      title: "The job file has an error.",
      text: "The terminal names it. This page shows the file as it was before.",
    });
  }
  if (live?.hasMoreCameras) {
    notices.push({
      tone: "accent",
      title: "There are more keys than fit here.",
      text: "Choose some with the option --key.",
    });
  }
  sync(
    byId("notices"),
    notices,
    ({ title, text }) => title + text,
    ({ tone, title, text }) => toned(element("p", "notice", element("strong", "", title), " ", text), tone),
  );
  if (!job) return;
  document.title = `${job.name} · Millrace`;
  setText(byId("job-name"), job.name);
  setText(byId("job-flow"), `${job.task} · ${job.inputs.join(", ")} → ${job.output}`);
  const known = isServed && live?.loaded;
  const heard = known ? live.cameras.filter((camera) => camera.silent !== undefined) : [];
  const silent = heard.filter((camera) => camera.silent).length;
  const hasOnlyPhotographs = known && heard.length === 0 && live.cameras.length > 0;
  setText(byId("rate"), known ? `${live.rate < 100 ? live.rate.toFixed(1) : number(Math.round(live.rate))} / s` : "–");
  setText(byId("lag"), known ? counted(live.lag, "record") : "–");
  setText(byId("camera-count"), known ? `${heard.length - silent} live${silent > 0 ? `, ${silent} silent` : ""}` : "–");
  byId("cameras-stat").hidden = !job.hasPictures || hasOnlyPhotographs;
}

const row = (...children) => element("li", "row", ...children);
const what = (title, detail) => element("div", "what", element("b", "", title), element("small", "", detail));
const time = (ms) => element("time", "", clock(ms));
const idOf = (item) => item.id;

function eventRow(event) {
  const word = event.direction ?? event.type;
  const detail = [
    cameraName(event.camera),
    event.name,
    ...(event.dwellMs === undefined ? [] : [`stayed ${duration(event.dwellMs)}`]),
  ];
  return row(
    toned(element("span", "badge", word), EVENT_TONES[word] ?? ""),
    what(`${event.label} #${event.trackId}`, detail.join(" · ")),
    time(event.timestamp),
  );
}

function deadLetterRow({ key, source, error, timestamp }) {
  const place = `${source.topic}, partition ${source.partition}, offset ${source.offset}`;
  return row(
    toned(element("span", "badge", error.kind), "bad"),
    what(cameraName(key), ""),
    time(timestamp),
    element("p", "reason", `${error.message} (${place})`),
  );
}

function resultRow({ key, text, timestamp }) {
  return row(what(cameraName(key), ""), time(timestamp), element("code", "", text));
}

export function renderLists(job, { deadLetters, results }, events) {
  byId("events-card").hidden = !job.tracks;
  byId("results-card").hidden = job.hasPictures;
  sync(byId("events"), events.slice(0, EVENTS_SHOWN), idOf, eventRow);
  sync(byId("dead-letters"), deadLetters, idOf, deadLetterRow);
  sync(byId("results"), results, idOf, resultRow);
}
