// The arithmetic of a strided view, in both directions. Places count elements of the storage.
"use strict";

const ITEM_SIZES = {
  Bool: 1,
  Byte: 1,
  Char: 1,
  Short: 2,
  Half: 2,
  BFloat16: 2,
  Long: 8,
  Double: 8,
};

class Geometry {
  constructor({ sizes, strides, offset = 0, dtype, bytes }) {
    Object.assign(this, { sizes, strides, offset });
    this.numel = numelOf(sizes);
    this.storageLength = Math.floor(bytes / (ITEM_SIZES[dtype] ?? 4));
    this.repeats = sizes.some((size, d) => size > 1 && strides[d] === 0);
    // The dimensions that move, the longest stride first, and how far the later ones can reach.
    this.moving = largestFirst(sizes.keys(), (d) => strides[d]);
    this.moving = this.moving.filter((d) => sizes[d] > 1 && strides[d] > 0);
    this.reach = this.moving.map((_, i) => {
      return sum(this.moving.slice(i + 1), (d) => (sizes[d] - 1) * strides[d]);
    });
  }

  placeOf(index) {
    return index.reduce((place, i, d) => place + i * this.strides[d], this.offset);
  }

  /** An index whose element lies at `place`, if there is one. */
  indexAt(place) {
    const index = this.sizes.map(() => 0);
    let budget = 1000; // Only overlapping dimensions ever need a second try.
    const solve = (depth, rest) => {
      if (depth === this.moving.length) return rest === 0;
      const d = this.moving[depth];
      const stride = this.strides[d];
      const highest = Math.min(this.sizes[d] - 1, Math.floor(rest / stride));
      const lowest = Math.max(0, Math.ceil((rest - this.reach[depth]) / stride));
      for (index[d] = lowest; index[d] <= highest && budget-- > 0; index[d]++) {
        if (solve(depth + 1, rest - index[d] * stride)) return true;
      }
      return false;
    };
    return this.numel > 0 && solve(0, place - this.offset) ? index : undefined;
  }

  get isContiguous() {
    let expected = 1;
    for (let d = this.sizes.length; d-- > 0; expected *= this.sizes[d]) {
      if (this.sizes[d] > 1 && this.strides[d] !== expected) return this.numel === 0;
    }
    return true;
  }
}
