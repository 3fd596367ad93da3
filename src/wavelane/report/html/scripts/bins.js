// Events that are too narrow to see are stacked by their share of a column, so that none hides another.
// There can be hundreds of thousands, so they are written as pixels and drawn as one image.

const BIN_WIDTH = 2;

/** "rgb(1, 2, 3)" as an image holds it. */
function pixelOf(colour) {
  const channels = [...colour.match(/\d+/g).slice(0, 3), 255];
  return new Uint32Array(Uint8Array.from(channels).buffer)[0];
}

class Bins {
  constructor(width, height, colours) {
    this.count = Math.ceil(width / BIN_WIDTH);
    this.image = new ImageData(this.count, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.colours = colours.map(pixelOf);
    this.shares = new Float32Array(this.count * colours.length);
    this.isCrowded = new Uint8Array(this.count);
  }

  add(left, right, what, isNarrow) {
    const end = right / BIN_WIDTH;
    for (let from = left / BIN_WIDTH; from < end; from = Math.floor(from) + 1) {
      const bin = Math.floor(from);
      this.shares[bin * this.colours.length + what] += Math.min(end, bin + 1) - from;
      if (isNarrow) this.isCrowded[bin] = 1;
    }
  }

  /** Turns what was added into a track's pixels, and starts afresh. */
  finishTrack(top, height) {
    for (let bin = 0; bin < this.count; bin++) {
      if (this.isCrowded[bin]) this.stack(bin, top + height - 1, height);
    }
    this.shares.fill(0);
    this.isCrowded.fill(0);
  }

  stack(bin, bottom, height) {
    const { colours, shares, pixels, count } = this;
    let filled = 0;
    let row = 0;
    for (let what = 0; what < colours.length; what++) {
      filled += shares[bin * colours.length + what];
      const rows = filled && clamp(Math.round(filled * height), 1, height);
      for (; row < rows; row++) pixels[(bottom - row) * count + bin] = colours[what];
    }
  }

  drawWith(pen) {
    const layer = new OffscreenCanvas(this.count, this.image.height);
    layer.getContext("2d", { willReadFrequently: true }).putImageData(this.image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(layer, 0, 0, this.count * BIN_WIDTH, this.image.height);
  }
}
