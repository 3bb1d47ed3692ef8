// Where a recorded body is at any time. A track has a sample only where its body has moved.

/** Metres in one tick that a body cannot cover from rest, and that the arm does not cover at all. */
const JUMP_FROM_REST = 0.02;
const JUMP = 0.1;

/** The body's matrix, or null before it exists. `tampers` are the times at which a person moved something. */
function poseAt(track, time, tick, tampers) {
  if (!track.length || time < track[0][0]) return null;
  let [low, high] = [0, track.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (track[middle][0] <= time) low = middle;
    else high = middle;
  }
  const [from, to = from] = [track[low], track[high]];
  const share = shareOfMove(from, to, time, tick, tampers);
  // q and -q are one rotation: blend towards the nearer.
  const sign = dot(from.slice(4), to.slice(4)) < 0 ? -1 : 1;
  const pose = from.map((value, i) => value + share * (to[i] * (i > 3 ? sign : 1) - value));
  return poseMatrix(pose.slice(1, 4), pose.slice(4));
}

function shareOfMove(from, to, time, tick, tampers) {
  // After a gap, the body stood still until the last tick.
  const rested = to[0] - from[0] > 1.5 * tick;
  const start = rested ? to[0] - tick : from[0];
  const distance = Math.hypot(to[1] - from[1], to[2] - from[2], to[3] - from[3]);
  const tampered = tampers.some((moment) => Math.abs(to[0] - moment) < 1.5 * tick);
  if (from === to || (tampered && distance > (rested ? JUMP_FROM_REST : JUMP))) return 0;
  return Math.max(0, (time - start) / (to[0] - start));
}
