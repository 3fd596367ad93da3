// Chooses the load that shades the chip's CUs.

const shadeButtons = document.querySelectorAll("#chip button");
for (const button of shadeButtons) {
  button.addEventListener("click", () => {
    document.querySelector(".dies").dataset.shade = button.dataset.shade;
    for (const other of shadeButtons) other.setAttribute("aria-pressed", other === button);
  });
}
