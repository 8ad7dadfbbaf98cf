// The live view: a tile for each camera, with its tracks and zones.

import { call, pause } from "./api.js";
import { fromTemplate, showLines } from "./elements.js";

const FRAME_MS = 100;
const RETRY_MS = 1000;
const STALE_S = 2;
const SENSORS = { rgb: "Colour", thermal: "Thermal" };
const [ZONE, PERSON, ALARMING] = ["#ffbe28", "#3cdcaa", "#ff4d57"];
const ALIGNMENTS = {
  assumed: "No calibration: the sensors are taken as registered",
  calibrated: "Sensors calibrated",
};

const tiles = new Map();

export function showCameras(cameras) {
  const identity = (camera) => JSON.stringify([camera.name, camera.sensors]);
  for (const [key, tile] of tiles) {
    if (cameras.some((camera) => identity(camera) === key)) continue;
    tile.element.remove();
    tiles.delete(key);
  }
  for (const camera of cameras) {
    if (!tiles.has(identity(camera))) tiles.set(identity(camera), new Tile(camera));
    tiles.get(identity(camera)).update(camera);
  }
}

class Tile {
  constructor(camera) {
    this.camera = camera;
    this.element = fromTemplate("camera");
    this.element.querySelector("h2").textContent = camera.name;
    this.views = camera.sensors.map((sensor) => {
      const figure = fromTemplate("view");
      figure.querySelector("canvas").ariaLabel = `${SENSORS[sensor]} view of ${camera.name}`;
      this.element.querySelector(".views").append(figure);
      return { sensor, figure, capturedMs: null };
    });
    document.getElementById("cameras").append(this.element);
    this.play();
  }

  update(camera) {
    this.camera = camera;
    showLines(this.element.querySelector(".facts"), "li", facts(camera));
  }

  async play() {
    while (this.element.isConnected) {
      const nextFrame = pause(FRAME_MS);
      try {
        if (!document.hidden) await this.fetchFrame();
      } catch {
        await pause(RETRY_MS); // the captions say how old the picture is
      }
      this.showAge();
      await nextFrame;
    }
  }

  async fetchFrame() {
    const frame = await call(`cameras/${encodeURIComponent(this.camera.name)}/frame`);
    for (const view of this.views.filter(({ sensor }) => frame.pictures[sensor])) {
      const picture = new Image();
      picture.src = `data:image/jpeg;base64,${frame.pictures[view.sensor]}`;
      await picture.decode();
      draw(view.figure.querySelector("canvas"), picture, this.camera.zones, frame.tracks);
      view.capturedMs = performance.now() - 1000 * frame.age_s;
    }
  }

  showAge() {
    let live = false;
    for (const { sensor, figure, capturedMs } of this.views) {
      const ageS = capturedMs === null ? Infinity : (performance.now() - capturedMs) / 1000;
      const age = capturedMs === null ? "no picture" : `last picture ${Math.round(ageS)} s ago`;
      const stale = figure.classList.toggle("stale", ageS > STALE_S);
      figure.querySelector("figcaption").textContent = SENSORS[sensor] + (stale ? `: ${age}` : "");
      live ||= !stale;
    }
    const state = this.element.querySelector(".state");
    state.textContent = live ? `Live, ${this.camera.fps.toFixed(0)} fps` : "Not live";
    state.classList.toggle("bad", !live);
  }
}

function facts({ behaviour, ground_plane, alignment }) {
  const learned = behaviour?.learning
    ? `Behaviour: still learning, ${behaviour.tracks} of ${behaviour.tracks_needed} tracks`
    : behaviour && `Behaviour: learned from ${behaviour.tracks} tracks`;
  const ground = `Ground plane: ${ground_plane ? "learned" : "still learning"}`;
  return [learned, ground, ALIGNMENTS[alignment]].filter(Boolean);
}

function draw(canvas, picture, zones, tracks) {
  // Twice the picture's size keeps the overlay sharp on a large screen.
  const [width, height] = [2 * picture.width, 2 * picture.height];
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.drawImage(picture, 0, 0, width, height);
  Object.assign(context, { font: "600 22px system-ui, sans-serif", lineWidth: 3 });
  const label = (text, x, y, colour) => {
    const [labelWidth, top] = [context.measureText(text).width + 12, Math.max(y - 28, 0)];
    const left = Math.min(x, width - labelWidth);
    context.fillStyle = colour;
    context.fillRect(left, top, labelWidth, 28);
    context.fillStyle = "#0c1018";
    context.fillText(text, left + 6, top + 22);
  };
  for (const [name, corners] of Object.entries(zones)) {
    const outline = new Path2D();
    for (const [x, y] of corners) outline.lineTo(x * width, y * height);
    outline.closePath();
    Object.assign(context, { strokeStyle: ZONE, fillStyle: `${ZONE}18` });
    context.fill(outline);
    context.stroke(outline);
    label(name, corners[0][0] * width, corners[0][1] * height + 28, ZONE);
  }
  for (const { id, box: [left, top, right, bottom], alarming, speed_mps } of tracks) {
    const colour = alarming ? ALARMING : PERSON;
    context.strokeStyle = colour;
    context.strokeRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    const who = alarming ? `${id} alarm` : `${id}`;
    const speed = speed_mps === null ? "" : ` · ${speed_mps.toFixed(1)} m/s`;
    label(who + speed, left * width - 1.5, top * height, colour);
  }
}
