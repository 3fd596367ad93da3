// Source beside instructions. Choosing either finds the other.

const WASTEFUL = 1.5;
const LINKS_IN_ROW = 2;

const cell = (text, className = "") => element("span", className, text);
const costliest = (items, cost) => items.reduce((best, each) => (cost(each) > cost(best) ? each : best), items[0]);

class CodeView {
  constructor(program) {
    Object.assign(this, { program, chosen: null, file: null, line: null, shownFile: null });
    this.hottest = costliest(program.instructions, (each) => each.total);
    this.isa = new Rows(
      document.querySelector("#isa .scroller"),
      (instruction) => this.instructionRow(instruction),
      (instruction) => this.chooseInstruction(instruction),
    );
    this.source = new Rows(
      document.querySelector("#source .scroller"),
      (number, index) => this.sourceRow(number, index),
      (number) => this.chooseLine(this.shownFile, number),
    );
    this.listFiles();
    this.isa.hold(program.instructions);
    if (this.hottest) this.chooseInstruction(program.byPc.get(program.bottleneckPc) ?? this.hottest);
    addEventListener("anchor", (event) => this.open(event.detail));
  }

  listFiles() {
    const { files, instructions, executed } = this.program;
    const all = Object.entries(files);
    const readable = all.filter(([, file]) => file.numbers.length);
    const choice = byId("source-file");
    for (const [number, file] of readable) choice.add(new Option(file.name, number));
    choice.addEventListener("change", () => {
      this.showFile(Number(choice.value));
      this.source.draw();
    });
    byId("source").hidden = !readable.length;
    if (readable.length) this.showFile(Number(choice.value));
    const lastLine = instructions.reduce((last, each) => Math.max(last, each.line), 1000);
    document.querySelector(".panes").style.setProperty("--digits", `${7.5 * String(lastLine).length}px`);
    const unread = all.filter(([, file]) => !file.length).map(([, file]) => file.name);
    showNotice("code-notice", [
      !all.length && "The code object has no line tables, so there is no source to show.",
      unread.length && `The source of ${unread.slice(0, 3).join(", ")} could not be read.`,
      instructions.length < executed &&
        `To stay small, this page holds the ${grouped(instructions.length)} costliest of ${grouped(executed)} instructions.`,
      all.some(([, file]) => file.numbers.length < file.length) && "Only the source around the hottest lines is included.",
    ]);
  }

  showFile(number) {
    const file = this.program.files[number];
    if (number === this.shownFile || !file?.numbers.length) return;
    this.shownFile = byId("source-file").value = number;
    this.hottestLine = Object.values(file.costs).reduce((most, cost) => Math.max(most, sum(cost.cycles)), 1);
    this.source.hold(file.numbers);
  }

  open(anchor) {
    const pc = anchor.match(/^#pc-([0-9a-f]+)$/)?.[1];
    const place = anchor.match(/^#line-(?<file>\d+)-(?<line>\d+)$/)?.groups;
    const instruction = pc && this.program.byPc.get(parseInt(pc, 16));
    if (instruction) this.chooseInstruction(instruction);
    if (place) this.chooseLine(Number(place.file), Number(place.line));
    if (pc || place) scrollToSection("code");
  }

  chooseInstruction(instruction) {
    this.chosen = instruction;
    this.isa.reveal(instruction.index);
    showDetails(this.program, instruction);
    this.mark(instruction.file, instruction.line);
  }

  chooseLine(file, line) {
    const own = this.program.instructions.filter((each) => each.file === file && each.line === line);
    if (own.length) this.chooseInstruction(costliest(own, (each) => this.program.costOf(each)));
    else this.mark(file, line);
  }

  /** Highlights a source line and its instructions. */
  mark(file, line) {
    Object.assign(this, { file, line });
    this.showFile(file);
    if (file === this.shownFile) this.source.reveal(this.source.items.indexOf(line));
    this.source.draw();
    this.isa.draw();
  }

  timeCells(cycles, whole) {
    const share = sum(cycles) / this.program.waveCycles;
    return [reasonBar(this.program, cycles, whole), cell(share < 0.0005 ? "" : percent(share))];
  }

  sourceRow(number, index) {
    const file = this.program.files[this.shownFile];
    const cost = file.costs[number];
    const text = Object.assign(cell(file.text[index], cost ? "text" : "text muted"), { title: file.text[index] });
    const row = element("div", "row", cell(number, "muted"), text);
    if (cost) row.append(cell(compact(cost.issues), "muted"), ...this.timeCells(cost.cycles, this.hottestLine));
    row.classList.toggle("chosen", this.shownFile === this.file && number === this.line);
    row.classList.toggle("after-gap", index > 0 && file.numbers[index - 1] !== number - 1);
    return row;
  }

  instructionRow(instruction) {
    const { pc, issues, active_lanes, lds_conflicts, cache_lines, fewest_lines } = instruction;
    const mean = (total, isBad) => cell(total ? compact(Number((total / issues).toFixed(1))) : "", isBad ? "warn" : "");
    const causes = instruction.waited_for.slice(0, LINKS_IN_ROW);
    const links = causes.map((cause) => linkTo(anchorOf(cause.pc), `${cause.pc < pc ? "↑" : "↓"}${hex(cause.pc)}`));
    const row = element(
      "div",
      "row",
      cell(hex(pc), "left muted"),
      cell(instruction.line ?? "", "muted"),
      Object.assign(element("span", "text", instruction.text, ...links), { title: instruction.text }),
      cell(compact(issues), "muted"),
      ...this.timeCells(instruction.cycles, this.hottest.total),
      mean(active_lanes, active_lanes * WASTEFUL < issues * this.program.waveSize),
      mean(lds_conflicts, lds_conflicts >= issues),
      mean(cache_lines, fewest_lines && cache_lines > fewest_lines * WASTEFUL),
    );
    row.classList.toggle("chosen", instruction === this.chosen);
    row.classList.toggle("related", this.line !== null && instruction.file === this.file && instruction.line === this.line);
    row.classList.toggle("cause", Boolean(this.chosen?.waited_for.some((cause) => cause.pc === pc)));
    return row;
  }
}
