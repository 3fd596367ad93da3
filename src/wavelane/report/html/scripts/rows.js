// A list of any length, of which only the rows in sight exist.

const ROW_HEIGHT = 22;
const SPARE_ROWS = 8;

class Rows {
  /** `build(item, index)` makes a row; `choose(item)` is called for a click or an arrow key. */
  constructor(scroller, build, choose) {
    Object.assign(this, { scroller, build, items: [], current: 0 });
    this.sheet = scroller.appendChild(element("div", ""));
    scroller.addEventListener("scroll", () => this.drawIfMoved());
    addEventListener("resize", () => this.drawIfMoved());
    scroller.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (!row || event.target.closest("a") || !getSelection().isCollapsed) return;
      this.current = Number(row.dataset.index);
      choose(this.items[this.current]);
    });
    scroller.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.reveal(clamp(this.current + step, 0, this.items.length - 1));
      choose(this.items[this.current]);
    });
  }

  /** They appear with the next `draw`. */
  hold(items) {
    this.items = items;
    this.sheet.style.height = `${items.length * ROW_HEIGHT}px`;
  }

  /** Scrolls only if the row is out of sight. */
  reveal(index) {
    if (index < 0) return;
    this.current = index;
    const { scrollTop, clientHeight } = this.scroller;
    const offset = index * ROW_HEIGHT;
    if (offset < scrollTop || offset + ROW_HEIGHT > scrollTop + clientHeight) {
      this.scroller.scrollTop = (index - Math.floor(clientHeight / ROW_HEIGHT / 2)) * ROW_HEIGHT;
    }
  }

  drawIfMoved() {
    const { scrollTop, clientHeight } = this.scroller;
    if (scrollTop < this.drawnTop || scrollTop + clientHeight > this.drawnBottom) this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    const rows = this.items.slice(first, end).map((item, offset) => {
      const row = this.build(item, first + offset);
      row.dataset.index = first + offset;
      row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
      return row;
    });
    this.sheet.replaceChildren(...rows);
    Object.assign(this, { drawnTop: first * ROW_HEIGHT, drawnBottom: end * ROW_HEIGHT });
  }
}
