// The stretch of time that the timeline, the memory chart and the stream lanes all show.
"use strict";

const axis = {
  from: 0,
  to: 1,

  show(from, to) {
    const whole = Math.max(trace.end - trace.start, 0.1);
    const length = clamp(to - from, 0.1, whole);
    this.from = clamp(from, trace.start, trace.start + whole - length);
    this.to = this.from + length;
    this.isZoomed = length < whole * 0.999;
  },

  showAll() {
    this.show(trace.start, Infinity);
  },

  showAround({ ts, dur }) {
    const margin = Math.max(dur / 4, 1);
    this.show(ts - margin, ts + dur + margin);
  },

  follow({ ts, dur }) {
    const length = this.to - this.from;
    if (ts > this.to || ts + dur < this.from) this.show(ts - length / 4, ts + (3 * length) / 4);
  },

  /** From a time to a distance across `width`, and back. */
  x(ts, width) {
    return ((ts - this.from) / (this.to - this.from)) * width;
  },
  time(x, width) {
    return this.from + (x / width) * (this.to - this.from);
  },

  /** The wheel zooms, or with Shift pans. A click or a drag selects `pick(time, y)`. */
  attach(canvas, pick, left = 0) {
    const timeOf = (pointer) => {
      const box = canvas.getBoundingClientRect();
      return this.time(pointer.clientX - box.left - left, box.width - left);
    };
    canvas.onwheel = (wheel) => {
      wheel.preventDefault();
      const [at, factor] = [timeOf(wheel), Math.exp(wheel.deltaY / 400)];
      const pan = ((wheel.deltaX || wheel.deltaY) * (this.to - this.from)) / 1000;
      if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
        this.show(this.from + pan, this.to + pan);
      } else {
        this.show(at - (at - this.from) * factor, at + (this.to - at) * factor);
      }
      redraw();
    };
    canvas.onpointerdown = canvas.onpointermove = (pointer) => {
      const event = pick(timeOf(pointer), pointer.clientY - canvas.getBoundingClientRect().top);
      canvas.title = event ? `${event.name}, ${timeText(event.dur)}` : "";
      if (pointer.buttons === 1 && event !== cursor.event) select(event);
    };
    canvas.ondblclick = () => {
      this.showAround(cursor.event);
      redraw();
    };
  },

  /** Draws events that do not overlap as boxes. Of those that share a pixel, it draws one. */
  drawBoxes(pen, events, width, top, height, colourOf) {
    const runningAt = (ts) => countUpTo(events, ts, (event) => event.ts) - 1;
    for (let i = Math.max(0, runningAt(this.from)); events[i]?.ts <= this.to; ) {
      const event = events[i];
      const left = Math.max(0, this.x(event.ts, width));
      const right = Math.min(width, this.x(event.ts + event.dur, width));
      i = Math.max(i + 1, runningAt(this.time(left + 1, width)));
      if (right < 0) continue;
      pen.fillStyle = pen.colour(colourOf(event));
      pen.fillRect(left, top, Math.max(1, right - left - 0.5), height);
      if (right - left < 28) continue;
      pen.fillStyle = pen.colour("on-colour");
      const text = clipped(
        event.kind === "sync" ? "synchronize" : shortName(event.name),
        Math.floor((right - left - 5) / 6.5),
      );
      pen.fillText(text, left + 3, top + height / 2 + 0.5, right - left - 5);
    }
  },

  /** The one of `events` whose box is at a time, or within a few pixels of it. */
  boxAt(events, ts, width) {
    const slack = (3 * (this.to - this.from)) / width;
    const begun = countUpTo(events, ts, (event) => event.ts);
    const isNear = (event) => event && event.ts - slack <= ts && ts <= event.ts + event.dur + slack;
    return [events[begun - 1], events[begun]].find(isNear);
  },

  drawCursor(pen, width, height) {
    const { ts, dur } = cursor.event;
    const [left, right] = [ts, ts + dur].map((time) => clamp(this.x(time, width), -9, width + 9));
    pen.fillStyle = pen.colour("cursor-wash");
    pen.fillRect(left, 0, right - left, height);
    pen.fillStyle = pen.colour("cursor");
    pen.fillRect(left - 1, 0, 1.5, height);
    pen.fillRect(right, 0, 1, height);
  },

  drawTicks(pen, width, y) {
    const rough = ((this.to - this.from) * 80) / width;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= rough);
    const [unit, name] = this.to >= 1e6 ? [1e6, "s"] : this.to >= 1e3 ? [1e3, "ms"] : [1, "µs"];
    const decimals = Math.max(0, Math.ceil(-Math.log10(step / unit) - 1e-9));
    pen.fillStyle = pen.colour("faint");
    for (let tick = Math.ceil(this.from / step); this.x(tick * step, width) < width - 44; tick++) {
      const x = this.x(tick * step, width);
      pen.fillRect(x, y - 5, 1, 10);
      pen.fillText(`${((tick * step) / unit).toFixed(decimals)} ${name}`, x + 4, y);
    }
  },
};
