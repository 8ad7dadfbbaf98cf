// Keeps the page in step with the service, and says so when it is not.

import { followAlarms, isFollowing, reconnect } from "./alarms.js";
import { SignedOut, call, pause } from "./api.js";
import { showCameras } from "./cameras.js";
import { showLines } from "./elements.js";
import { showSignIn, useLink } from "./sign-in.js";

const STATUS_MS = 1000;
// The event stream may be down for this many checks before it counts as lost.
const PATIENCE = 3;
const LOST = "The connection to Duskwatch is lost. New alarms will not show here until it is back.";

const showBanners = (lines) => showLines(document.getElementById("banners"), "p", lines);

addEventListener("hashchange", useLink);
await useLink();
for (let started = false, missed = 0; ; await pause(STATUS_MS)) {
  try {
    const status = await call("status");
    showSignIn(false);
    if (!started) followAlarms();
    started = true;
    missed = isFollowing() ? 0 : missed + 1;
    document.getElementById("simulated").hidden = !status.simulated;
    showCameras(status.cameras);
    showBanners([
      ...(missed > PATIENCE ? [LOST] : []),
      ...status.faults,
      ...status.cameras.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`)),
    ]);
  } catch (error) {
    reconnect();
    if (error instanceof SignedOut) {
      showSignIn(true);
      showCameras([]);
    }
    showBanners(error instanceof SignedOut ? [] : [LOST]);
  }
}
