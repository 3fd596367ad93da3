// The timeline's events, as timeline.py wrote them, sorted into one track for each wave slot and pipe.

const STORED_AS_DIFFERENCES = ["cu", "simd", "slot", "wave", "pc", "start"];
// Tracks are keyed by one number that sorts them. These are beyond any chip's counts of slots and SIMDs.
const FIRST_PIPE_TRACK = 512;
const TRACKS_PER_GROUP = 1024;
const SHARED_GROUP = 1024;

function readColumn(bytes, count, width, isDifferences) {
  const column = new Float64Array(count);
  for (let plane = 0; plane < width; plane++) {
    const weight = 256 ** plane;
    for (let index = 0; index < count; index++) column[index] += bytes[plane * count + index] * weight;
  }
  for (let index = 0, value = 0; isDifferences && index < count; index++) {
    const size = Math.floor(column[index] / 2);
    column[index] = value += column[index] > 2 * size ? -size : size;
  }
  return column;
}

class Trace {
  constructor(bytes) {
    let offset = bytes.indexOf("\n".charCodeAt(0)) + 1;
    Object.assign(this, parsed(bytes.subarray(0, offset)));
    this.events = {};
    for (const [name, width] of Object.entries(this.widths)) {
      this.events[name] = readColumn(bytes.subarray(offset), this.count, width, STORED_AS_DIFFERENCES.includes(name));
      offset += width * this.count;
    }
    const { start, length } = this.events;
    const end = (this.events.end = new Float64Array(this.count));
    for (let index = 0; index < end.length; index++) end[index] = start[index] + length[index];
  }

  /** Each SIMD's slots and then its pipes; last, the pipes that the SIMDs share. */
  tracksOf(cu) {
    const { simd, slot, what } = this.events;
    const isShared = this.names.map((name) => this.cuUnits.includes(name));
    const tracks = new Map();
    for (let event = 0; event < this.count; event++) {
      if (this.events.cu[event] !== cu) continue;
      const isPipe = what[event] >= this.firstUnit;
      const group = isPipe && isShared[what[event]] ? SHARED_GROUP : simd[event];
      const order = group * TRACKS_PER_GROUP + (isPipe ? FIRST_PIPE_TRACK + what[event] : slot[event]);
      if (!tracks.has(order)) {
        const label = isPipe ? this.names[what[event]] : `slot ${slot[event]}`;
        tracks.set(order, { order, isPipe, label, group: group === SHARED_GROUP ? "CU" : `SIMD ${group}`, members: [] });
      }
      tracks.get(order).members.push(event);
    }
    const sorted = [...tracks.values()].sort((first, second) => first.order - second.order);
    for (const track of sorted) this.index(track);
    return sorted;
  }

  /** A pipe's events can overlap, so searches go by the furthest end so far. */
  index(track) {
    const { start, end } = this.events;
    if (track.isPipe) track.members.sort((first, second) => start[first] - start[second]);
    let furthest = 0;
    track.reach = track.members.map((event) => (furthest = Math.max(furthest, end[event])));
  }

  /** The events of a track that touch a stretch of cycles. */
  between(track, from, to) {
    const first = firstWhere(track.members.length, (index) => track.reach[index] > from);
    const end = firstWhere(track.members.length, (index) => this.events.start[track.members[index]] > to);
    const found = track.members.slice(first, end);
    return track.isPipe ? found.filter((event) => this.events.end[event] > from) : found;
  }
}

function firstWhere(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
