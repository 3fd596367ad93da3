// All that is known of the chosen instruction.

function linkTo(anchor, text) {
  return Object.assign(element("a", "mono", text), { href: anchor });
}

/** A bar that `whole` cycles would fill, in the colours of the reasons. */
function reasonBar(program, cycles, whole) {
  const bar = element("span", "bar");
  const lines = [];
  program.reasons.forEach((reason, index) => {
    if (!cycles[index]) return;
    const part = bar.appendChild(element("i", ""));
    part.style.width = `${(100 * cycles[index]) / whole}%`;
    part.style.background = `var(--${reason.colour})`;
    lines.push(`${reason.name}: ${counted(cycles[index], "cycle")}`);
  });
  bar.dataset.tip = lines.join("\n");
  return bar;
}

function factsOf(program, instruction) {
  const mean = (total) => grouped(total / instruction.issues);
  const { active_lanes, busy, lds_conflicts, cache_lines, fewest_lines, l2_misses, latency } = instruction;
  const facts = [
    `Executed ${counted(instruction.issues, "time")}` +
      (active_lanes ? `, with ${mean(active_lanes)} of ${program.waveSize} lanes active` : ""),
    instruction.bundle,
    busy && `Cycles of the ${instruction.unit}: ${mean(busy)} each time`,
    lds_conflicts && `Of those, lost to bank conflicts: ${mean(lds_conflicts)}`,
    cache_lines && `Cache lines: ${mean(cache_lines)}` + (fewest_lines ? `, for data that fits in ${mean(fewest_lines)}` : ""),
    latency && `Latency: ${mean(latency)} cycles` + (cache_lines ? `; misses in L2: ${mean(l2_misses)}` : ""),
  ];
  return element(
    "div",
    "",
    element("h3", "", element("code", "", instruction.text)),
    element("p", "muted mono", `${hex(instruction.pc)} ${program.placeOf(instruction)}`),
    element("p", "muted mono", program.sourceOf(instruction)),
    ...facts.filter(Boolean).map((fact) => element("p", "", fact)),
  );
}

function cyclesOf(program, instruction) {
  const rows = program.reasons.flatMap((reason, index) => {
    const cycles = instruction.cycles[index];
    if (!cycles) return [];
    const alone = instruction.cycles.map((each, other) => (other === index ? each : 0));
    return [
      element("span", "", reason.name),
      reasonBar(program, alone, instruction.total),
      element("span", "figure", grouped(cycles / instruction.issues)),
    ];
  });
  const heading = element("h3", "", "Cycles spent here", element("small", "", "each time"));
  return element("div", "", heading, element("div", "meters", ...rows));
}

function waitsOf(program, title, causes) {
  if (!causes.length) return [];
  const lines = causes.map(({ pc, cycles }) => {
    const other = program.byPc.get(pc);
    const label = other ? linkTo(anchorOf(pc), `${hex(pc)} ${other.text}`) : hex(pc);
    return element("p", "", `${percent(cycles / program.waveCycles)} `, label);
  });
  const heading = element("h3", "", title, element("small", "", "share of the waves' time"));
  return [heading, element("div", "links", ...lines)];
}

function showDetails(program, instruction) {
  const waits = [
    ...waitsOf(program, "Waited for", instruction.waited_for),
    ...waitsOf(program, "Awaited by", instruction.awaitedBy),
  ];
  byId("details").replaceChildren(
    factsOf(program, instruction),
    cyclesOf(program, instruction),
    element("div", "", ...waits),
  );
}
