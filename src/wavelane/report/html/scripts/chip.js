// Chooses the load that shades the chip's CUs, and the range of the shades.

const dies = document.querySelector(".dies");
const shadeButtons = document.querySelectorAll("#chip button");

function shadeChip(load) {
  dies.dataset.shade = load;
  for (const button of shadeButtons) button.setAttribute("aria-pressed", button.dataset.shade === load);
  const working = [...dies.querySelectorAll(".cu:not(.idle)")];
  const isStretched = byId("chip-stretch").checked && working.length;
  const shares = isStretched ? working.map((cu) => Number(cu.style.getPropertyValue(`--${load}`))) : [0, 1];
  const [least, most] = [Math.min(...shares), Math.max(...shares)];
  dies.style.setProperty("--least", least);
  dies.style.setProperty("--range", most - least || 1);
  byId("chip-least").textContent = percent(least);
  byId("chip-most").textContent = percent(most);
}

for (const button of shadeButtons) button.addEventListener("click", () => shadeChip(button.dataset.shade));
byId("chip-stretch").addEventListener("change", () => shadeChip(dies.dataset.shade));
