// What every page has: the theme, the tooltip and the links within it.

const byId = (id) => document.getElementById(id);
const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** Strings become text nodes, so nothing from a profile is ever parsed as markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const announceTheme = () => dispatchEvent(new Event("themechange"));
systemDark.addEventListener("change", announceTheme);
byId("theme").addEventListener("click", () => {
  const settings = document.documentElement.dataset;
  const isDark = settings.theme ? settings.theme === "dark" : systemDark.matches;
  settings.theme = isDark ? "light" : "dark";
  announceTheme();
});

/** Hides the tooltip if there is no text. */
function showTooltip(pointer, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  const fitsBelow = pointer.clientY + height + 24 < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(pointer.clientX + 12, innerWidth - width - 20))}px`;
  tooltip.style.top = `${fitsBelow ? pointer.clientY + 18 : pointer.clientY - height - 10}px`;
}

addEventListener("pointermove", (event) => showTooltip(event, event.target.closest?.("[data-tip]")?.dataset.tip));
addEventListener("scroll", (event) => showTooltip(event, ""), true);

/** scrollIntoView would also scroll a notebook around the page. */
function scrollToSection(id) {
  if (byId(id)) scrollBy(0, byId(id).getBoundingClientRect().top - document.querySelector("nav").offsetHeight - 12);
}

function announceAnchor(anchor) {
  scrollToSection(anchor.slice(1));
  dispatchEvent(new CustomEvent("anchor", { detail: anchor }));
}

/** In a notebook's frame the address and the history are the notebook's, and are left alone. */
function follow(anchor) {
  if (window === top && location.hash !== anchor) history.pushState(null, "", anchor);
  announceAnchor(anchor);
}

addEventListener("hashchange", () => announceAnchor(location.hash));
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  follow(link.getAttribute("href"));
});
