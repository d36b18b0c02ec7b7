// The stretch of the trace that the timeline, the memory chart and the stream lanes all show.
//
// A place on the axis is a time, or else a count of events. By order, every event is as wide as
// what it holds, so a view that took 2 µs can be seen beside a matmul that took a second.
"use strict";

const AXES = ["Time", "Order"];

const axis = {
  by: "Time",
  from: 0,
  to: 1,

  startOf(event) {
    return this.by === "Time" ? event.ts : event.id;
  },
  endOf(event) {
    return this.by === "Time" ? event.ts + event.dur : event.last + 1;
  },

  /** How many of the sorted `events` have begun at a place. */
  begunAt(events, place) {
    return countUpTo(events, place, (event) => this.startOf(event));
  },

  /** Changes the measure, and keeps the same events in sight. */
  measureBy(by) {
    const at = (place) => trace.events[Math.max(0, this.begunAt(trace.events, place) - 1)];
    const [first, last] = [at(this.from), at(this.to)];
    this.by = by;
    if (this.isZoomed) this.show(this.startOf(first), this.endOf(last));
    else this.showAll();
  },

  show(from, to) {
    const [start, end] = this.by === "Time" ? [trace.start, trace.end] : [0, trace.events.length];
    const whole = Math.max(end - start, 0.1);
    const length = Math.min(whole, Math.max(to - from, this.by === "Time" ? 0.1 : 4));
    this.from = clamp(from, start, start + whole - length);
    this.to = this.from + length;
    this.isZoomed = length < whole * 0.999;
  },

  showAll() {
    this.show(0, Infinity);
  },

  showAround(event) {
    const [start, end] = [this.startOf(event), this.endOf(event)];
    const margin = Math.max((end - start) / 4, 1);
    this.show(start - margin, end + margin);
  },

  follow(event) {
    const [start, length] = [this.startOf(event), this.to - this.from];
    if (start > this.to || this.endOf(event) < this.from) {
      this.show(start - length / 4, start + (3 * length) / 4);
    }
  },

  /** From a place to a distance across `width`, and back. */
  x(place, width) {
    return ((place - this.from) / (this.to - this.from)) * width;
  },
  place(x, width) {
    return this.from + (x / width) * (this.to - this.from);
  },

  /** The wheel zooms, or with Shift pans. A click or a drag selects `pick(place, y)`. */
  attach(canvas, pick, left = 0) {
    const placeOf = (pointer) => {
      const box = canvas.getBoundingClientRect();
      return this.place(pointer.clientX - box.left - left, box.width - left);
    };
    canvas.onwheel = (wheel) => {
      wheel.preventDefault();
      const [at, factor] = [placeOf(wheel), Math.exp(wheel.deltaY / 400)];
      const pan = ((wheel.deltaX || wheel.deltaY) * (this.to - this.from)) / 1000;
      if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
        this.show(this.from + pan, this.to + pan);
      } else {
        this.show(at - (at - this.from) * factor, at + (this.to - at) * factor);
      }
      redraw();
    };
    canvas.onpointerdown = canvas.onpointermove = (pointer) => {
      const event = pick(placeOf(pointer), pointer.clientY - canvas.getBoundingClientRect().top);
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
    const runningAt = (place) => this.begunAt(events, place) - 1;
    for (
      let i = Math.max(0, runningAt(this.from));
      events[i] && this.startOf(events[i]) <= this.to;
    ) {
      const event = events[i];
      const left = Math.max(0, this.x(this.startOf(event), width));
      const right = Math.min(width, this.x(this.endOf(event), width));
      i = Math.max(i + 1, runningAt(this.place(left + 1, width)));
      if (right < 0) continue;
      pen.fillStyle = pen.colour(colourOf(event));
      pen.fillRect(left, top, Math.max(1, right - left - 0.5), height);
      if (event.args.waited_us && this.by === "Time") {
        const end = Math.min(right, this.x(event.ts + event.args.waited_us, width));
        pen.fillStyle = pen.colour("idle");
        pen.fillRect(left, top, Math.max(0, end - left), height);
      }
      if (right - left < 28) continue;
      pen.fillStyle = pen.colour("on-colour");
      const text = boxText(event, Math.floor((right - left - 5) / 6.5));
      pen.fillText(text, left + 3, top + height / 2 + 0.5, right - left - 5);
    }
  },

  /** The one of `events` whose box is at a place, or within a few pixels of it. */
  boxAt(events, place, width) {
    const slack = (3 * (this.to - this.from)) / width;
    const begun = this.begunAt(events, place);
    const isNear = (event) =>
      event && this.startOf(event) - slack <= place && place <= this.endOf(event) + slack;
    return [events[begun - 1], events[begun]].find(isNear);
  },

  drawCursor(pen, width, height) {
    const ends = [this.startOf(cursor.event), this.endOf(cursor.event)];
    const [left, right] = ends.map((place) => clamp(this.x(place, width), -9, width + 9));
    pen.fillStyle = pen.colour("cursor-wash");
    pen.fillRect(left, 0, right - left, height);
    pen.fillStyle = pen.colour("cursor");
    pen.fillRect(left - 1, 0, 1.5, height);
    pen.fillRect(right, 0, 1, height);
  },

  drawTicks(pen, width, y) {
    const rough = Math.max(((this.to - this.from) * 80) / width, this.by === "Time" ? 0 : 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= rough);
    const [unit, name] = this.to >= 1e6 ? [1e6, "s"] : this.to >= 1e3 ? [1e3, "ms"] : [1, "µs"];
    const decimals = Math.max(0, Math.ceil(-Math.log10(step / unit) - 1e-9));
    const label = (place) =>
      this.by === "Time" ? `${(place / unit).toFixed(decimals)} ${name}` : grouped(place);
    pen.fillStyle = pen.colour("faint");
    for (let tick = Math.ceil(this.from / step); this.x(tick * step, width) < width - 44; tick++) {
      const x = this.x(tick * step, width);
      pen.fillRect(x, y - 5, 1, 10);
      pen.fillText(label(tick * step), x + 4, y);
    }
  },
};
