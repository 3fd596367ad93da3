// Zooms and pans the timeline, and says what is under the pointer.

const FEWEST_CYCLES = 6;
const READABLE_CYCLES = 16;
const CLICK_SLACK = 4;

class TimelineView {
  constructor(trace, program) {
    Object.assign(this, { trace, program, canvas: byId("timeline-canvas"), drag: null, isDue: false });
    this.painter = new Painter(this.canvas, trace, program);
    this.explainLimits();
    this.listenToControls();
    this.listenToPointer();
    this.painter.arrange(trace.tracksOf(trace.cus[0]));
    this.look(trace.start, Infinity);
    addEventListener("resize", () => this.repaint());
    addEventListener("themechange", () => {
      this.painter.readTheme();
      this.repaint();
    });
  }

  explainLimits() {
    const { end, tracedEnd, isCutShort, cus, tracedCus } = this.trace;
    showNotice("timeline-notice", [
      isCutShort && `The trace was cut short at cycle ${grouped(tracedEnd)}, where it reached its limit on events or sampling began.`,
      end < tracedEnd && `To stay small, this page holds the trace up to cycle ${grouped(end)} of ${grouped(tracedEnd)}.`,
      cus.length < tracedCus && `The page holds the first ${cus.length} of the ${tracedCus} traced CUs.`,
      (isCutShort || end < tracedEnd) && "Choose another window with --trace-cycles.",
    ]);
  }

  listenToControls() {
    const choice = byId("timeline-cu");
    for (const cu of this.trace.cus) choice.add(new Option(`CU ${cu}`, cu));
    choice.disabled = this.trace.cus.length === 1;
    choice.addEventListener("change", () => {
      this.painter.arrange(this.trace.tracksOf(Number(choice.value)));
      this.repaint();
    });
    byId("zoom-in").addEventListener("click", () => this.zoom(1 / 2));
    byId("zoom-out").addEventListener("click", () => this.zoom(2));
    byId("zoom-all").addEventListener("click", () => this.zoom(Infinity));
    byId("zoom-cycles").addEventListener("click", () => this.lookAtWork());
    const keys = {
      "+": () => this.zoom(1 / 2),
      "=": () => this.zoom(1 / 2),
      "-": () => this.zoom(2),
      ArrowLeft: () => this.pan(-this.painter.width / 5),
      ArrowRight: () => this.pan(this.painter.width / 5),
    };
    this.canvas.addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  listenToPointer() {
    const { canvas } = this;
    const endDrag = () => {
      this.drag = null;
      canvas.classList.remove("dragged");
    };
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.drag = { last: event.clientX, distance: 0 };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      event.stopPropagation();
      showTooltip(event, this.drag ? "" : this.describe(this.eventAt(event)));
      if (!this.drag) return;
      const step = this.drag.last - event.clientX;
      this.drag = { last: event.clientX, distance: this.drag.distance + Math.abs(step) };
      canvas.classList.add("dragged");
      this.pan(step);
    });
    canvas.addEventListener("pointercancel", endDrag);
    canvas.addEventListener("pointerup", (event) => {
      const clicked = this.drag?.distance < CLICK_SLACK ? this.eventAt(event) : undefined;
      endDrag();
      if (clicked !== undefined) follow(anchorOf(this.trace.events.pc[clicked]));
    });
  }

  /** A pinch arrives as Ctrl and the wheel. The wheel alone is left to scroll the page. */
  wheel(event) {
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), this.shareAt(event));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.pan(event.deltaX);
    } else {
      return;
    }
    event.preventDefault();
  }

  shareAt(pointer) {
    return (pointer.offsetX - GUTTER) / this.painter.width;
  }

  allowedSpan(span) {
    return Math.min(this.trace.end - this.trace.start, Math.max(FEWEST_CYCLES, span));
  }

  /** The cycle that is `share` of the way across stays where it is. */
  zoom(factor, share = 0.5) {
    const span = this.allowedSpan(this.span * factor);
    this.look(this.from + (this.span - span) * clamp(share, 0, 1), span);
  }

  pan(pixels) {
    this.look(this.from + (pixels / this.painter.width) * this.span, this.span);
  }

  /** Goes to the middle one of the instructions in sight, since the middle cycle may be one of waiting. */
  lookAtWork() {
    const pipes = this.painter.tracks.filter((track) => track.isPipe);
    const events = pipes.flatMap((track) => this.trace.between(track, this.from, this.from + this.span));
    const starts = Float64Array.from(events, (event) => this.trace.events.start[event]).sort();
    const cycle = starts[starts.length >> 1] ?? Math.round(this.from + this.span / 2);
    this.look(cycle - READABLE_CYCLES / 2, READABLE_CYCLES);
  }

  look(from, span) {
    this.span = this.allowedSpan(span);
    this.from = clamp(from, this.trace.start, this.trace.end - this.span);
    const [first, last] = [this.from, this.from + this.span].map((cycle) => grouped(Math.round(cycle)));
    byId("timeline-range").textContent = `cycles ${first} to ${last}`;
    this.repaint();
  }

  repaint() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.painter.paint(this.from, this.span);
    });
  }

  eventAt(pointer) {
    const track = this.painter.tracks.find(({ top }) => top <= pointer.offsetY && pointer.offsetY < top + TRACK_HEIGHT);
    const share = this.shareAt(pointer);
    if (!track || share < 0 || share > 1) return undefined;
    const [cycle, pixel] = [this.from + share * this.span, this.span / this.painter.width];
    return this.trace.between(track, cycle, cycle).at(-1) ?? this.trace.between(track, cycle - pixel, cycle + pixel)[0];
  }

  describe(event) {
    if (event === undefined) return "";
    const { wave, pc, what, start, length } = this.trace.events;
    const instruction = this.program.byPc.get(pc[event]);
    const lines = [
      `${this.trace.names[what[event]]}: ${counted(length[event], "cycle")} from ${grouped(start[event])}`,
      `${hex(pc[event])} ${instruction?.text ?? ""}`,
      [`wave ${wave[event]}`, instruction && this.program.placeOf(instruction)].filter(Boolean).join(", "),
    ];
    return lines.join("\n");
  }
}
