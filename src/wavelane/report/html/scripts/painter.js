// Draws tracks on the timeline's canvas.

const GUTTER = 168;
const RIGHT_MARGIN = 14;
const RULER_HEIGHT = 30;
const TRACK_HEIGHT = 15;
const GROUP_GAP = 9;
const NARROWEST_LABEL = 34;

/** A canvas takes no CSS variables, so an element resolves them. */
function resolvedColour(name) {
  const probe = document.body.appendChild(element("i", ""));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

class Painter {
  constructor(canvas, trace, program) {
    Object.assign(this, { canvas, trace, program, width: 1 });
    // The option keeps the canvas on the CPU, which is quicker for so many tiny rectangles.
    this.pen = canvas.getContext("2d", { willReadFrequently: true });
    this.font = `10px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
    this.readTheme();
  }

  readTheme() {
    const names = ["card", "ink", "muted", "rule", "track", "accent", "on-colour"];
    this.theme = Object.fromEntries(names.map((name) => [name, resolvedColour(name)]));
    this.colours = this.trace.names.map((_, what) => resolvedColour(this.trace.colours[what] ?? "pipe"));
  }

  arrange(tracks) {
    let top = RULER_HEIGHT - GROUP_GAP;
    tracks.forEach((track, index) => {
      track.startsGroup = track.group !== tracks[index - 1]?.group;
      track.top = top += track.startsGroup ? GROUP_GAP : 0;
      top += TRACK_HEIGHT;
    });
    this.tracks = tracks;
    this.canvas.style.height = `${Math.max(top, 2 * RULER_HEIGHT) + GROUP_GAP}px`;
  }

  paint(from, span) {
    const { canvas, pen } = this;
    if (!canvas.clientHeight) return;
    const width = Math.max(1, canvas.clientWidth - GUTTER - RIGHT_MARGIN);
    Object.assign(this, { from, span, width, scale: width / span });
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = this.font;
    pen.textBaseline = "middle";
    this.letterWidth = pen.measureText("m").width;
    pen.translate(GUTTER, 0);
    this.paintRuler();
    const bins = new Bins(this.width, canvas.clientHeight, this.colours);
    for (const track of this.tracks) this.paintTrack(track, bins);
    bins.drawWith(pen);
    if (!this.tracks.length) this.write("No wave ran on this CU in these cycles.", 0, RULER_HEIGHT + 12, "muted");
  }

  fill(colour, left, top, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top, width, height);
  }

  write(text, left, middle, colour) {
    this.pen.fillStyle = this.theme[colour];
    this.pen.fillText(text, left, middle);
  }

  /** The strip above the ticks shows which part of the whole is in sight. */
  paintRuler() {
    const { from, span, scale, width, trace } = this;
    const whole = width / (trace.end - trace.start);
    this.fill(this.theme.track, 0, 4, width, 3);
    this.fill(this.theme.accent, (from - trace.start) * whole, 4, Math.max(3, span * whole), 3);
    const least = Math.max(1, 100 / scale);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * [1, 2, 5, 10].find((factor) => decade * factor >= least);
    this.write("cycle", 14 - GUTTER, 18, "muted");
    for (let cycle = Math.ceil(from / step) * step; cycle < from + span; cycle += step) {
      const [left, label] = [Math.round((cycle - from) * scale), grouped(cycle || 0)];
      this.fill(this.theme.rule, left, 12, 1, this.canvas.clientHeight - 12 - GROUP_GAP);
      if (left + label.length * this.letterWidth < width) this.write(label, left + 4, 18, "muted");
    }
  }

  paintTrack(track, bins) {
    const { start, end, what } = this.trace.events;
    const { from, scale, width } = this;
    const middle = track.top + TRACK_HEIGHT / 2;
    if (track.startsGroup) this.write(track.group, 14 - GUTTER, middle, "ink");
    this.write(track.label, -8 - track.label.length * this.letterWidth, middle, track.isPipe ? "ink" : "muted");
    for (const event of this.trace.between(track, from, from + this.span)) {
      const left = Math.max(0, (start[event] - from) * scale);
      const right = Math.min(width, (end[event] - from) * scale);
      const isNarrow = (end[event] - start[event]) * scale < BIN_WIDTH;
      bins.add(left, right, what[event], isNarrow);
      if (!isNarrow) this.paintEvent(track, event, Math.round(left), Math.round(right) - Math.round(left));
    }
    bins.finishTrack(track.top, TRACK_HEIGHT - 1);
  }

  paintEvent(track, event, left, width) {
    const { what, pc } = this.trace.events;
    const parting = this.scale >= 4 && width > 2 ? 1 : 0;
    this.fill(this.colours[what[event]], left, track.top, width - parting, TRACK_HEIGHT - 1);
    if (width < NARROWEST_LABEL) return;
    const name = this.trace.names[what[event]];
    const text = this.program.byPc.get(pc[event])?.text ?? hex(pc[event]);
    const label = track.isPipe || name === "issuing" ? text : `${name}: ${text}`;
    const room = Math.floor((width - 6) / this.letterWidth);
    // From afar, a field of cut-off labels would only hide the pattern.
    if (label.length > room && this.scale < 4) return;
    const shown = label.length > room ? `${label.slice(0, room - 1)}…` : label;
    this.write(shown, left + 3, track.top + TRACK_HEIGHT / 2, "on-colour");
  }
}
