// Unpacks what packing.py packed, and writes numbers for people.

async function unpacked(id) {
  const text = atob(byId(id).textContent);
  const deflated = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) deflated[index] = text.charCodeAt(index);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const parsed = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 1 }).format;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.9995 ? 1 : 0)}%`;
const hex = (pc) => `0x${pc.toString(16)}`;
const anchorOf = (pc) => `#pc-${pc.toString(16)}`;

function showNotice(id, sentences) {
  byId(id).textContent = sentences.filter(Boolean).join(" ");
  byId(id).hidden = !byId(id).textContent;
}

/** The executed instructions and their source files, as code.py wrote them. */
class Program {
  constructor({ columns, ...facts }) {
    Object.assign(this, facts);
    const names = Object.keys(columns);
    this.instructions = columns.pc.map((_, index) => {
      const instruction = { index, total: sum(columns.cycles[index]), awaitedBy: [] };
      for (const name of names) instruction[name] = columns[name][index];
      return instruction;
    });
    this.byPc = new Map(this.instructions.map((each) => [each.pc, each]));
    for (const wait of this.instructions) {
      wait.waited_for.sort((first, second) => second.cycles - first.cycles);
      for (const { pc, cycles } of wait.waited_for) this.byPc.get(pc)?.awaitedBy.push({ pc: wait.pc, cycles });
    }
  }

  placeOf(instruction) {
    return instruction.file === null ? "" : `${this.files[instruction.file].name}:${instruction.line}`;
  }

  sourceOf(instruction) {
    const file = this.files[instruction.file];
    return file?.text[file.numbers.indexOf(instruction.line)]?.trim() ?? "";
  }

  /** The instruction's own cycles, and those that others waited for it. */
  costOf(instruction) {
    const waited = (causes) => sum(causes.map((cause) => cause.cycles));
    return instruction.total + waited(instruction.awaitedBy) - waited(instruction.waited_for);
  }
}
