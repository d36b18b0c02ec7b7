// Gathers events under rows that stand for no event of their own: steps, modules and lines.
//
// Modules are found from each event's path, since backward, a ModuleList and a module in C++ report
// no `module` event.
"use strict";

/** The kinds that hold lines of the user's program, and do not stand under one. */
const SCOPES = new Set(["region", "module", "optimizer"]);

const isWithin = (path, outer) => path === outer || path.startsWith(`${outer}.`);
const parentPath = (path) => path.slice(0, Math.max(0, path.lastIndexOf(".")));

/** The module just below `outer` on the way to `path`, if `path` is below it. "" is above all. */
function pathBelow(outer, path) {
  if (!path || (outer && !path.startsWith(`${outer}.`))) return undefined;
  const end = path.indexOf(".", outer.length + 1);
  return end < 0 ? path : path.slice(0, end);
}

/** {key, members} for each run of neighbours with one key. `keyOf` is told the key so far. */
function runsOf(items, keyOf) {
  const runs = [];
  items.forEach((item, i) => {
    const run = runs.at(-1);
    const key = keyOf(item, run?.key, i);
    if (run && key === run.key) run.members.push(item);
    else runs.push({ key, members: [item] });
  });
  return runs;
}

class Outline {
  groups = [];

  group(kind, name, members, fields = {}) {
    const { id, ts, tid, args } = members[0];
    const layer = kind === "module" || kind === "step" ? "module" : "user";
    const own = { step: args.step, phase: args.phase, module: args.module, ...fields };
    const group = new TraceEvent(id, kind, name, layer, ts, 0, tid, own);
    for (const member of members) {
      group.adopt(member);
      group.last = Math.max(group.last, member.last);
      group.dur = Math.max(group.dur, member.ts + member.dur - ts);
    }
    this.groups.push(group);
    return group;
  }

  /** A region around the training loop holds its steps, and any other is held by its step. */
  underSteps(events, outer, holdsSteps) {
    const stepOf = (event) => (holdsSteps(event) ? undefined : event.args.step);
    return runsOf(events, stepOf).flatMap(({ key, members }) => {
      const rows = this.underModules(members, outer);
      return key === undefined
        ? rows
        : this.group("step", String(key), rows, { module: undefined });
    });
  }

  /** A moment between two calls, such as a free, stays with the call before it. */
  underModules(events, outer, hasLines = true) {
    const keyOf = ({ kind, name, dur, args }, before) => {
      if (dur === 0 && kind !== "note") return before;
      return pathBelow(outer, kind === "module" ? parentPath(name) : args.module);
    };
    return runsOf(events, keyOf).flatMap(({ key, members }) => {
      if (key === undefined) return hasLines ? this.underLines(members) : members;
      return this.group("module", key, this.underModules(members, key, hasLines), { module: key });
    });
  }

  /**
   * Gathers neighbours that came from one line. Of the moments that have no line, a free belongs to
   * the call before it, and a birth, such as that of a wrapped number, to the call after it.
   */
  underLines(events) {
    const standsAlone = ({ kind }) => SCOPES.has(kind) || kind === "note";
    const isPrelude = (event) => !event.site && /_new$|^copy$/.test(event.kind);
    let next = 0; // The first event from here on that is no prelude.
    const siteOf = (event, before, i) => {
      for (next = Math.max(next, i); next < events.length - 1 && isPrelude(events[next]); ) next++;
      if (standsAlone(event)) return undefined;
      const site = standsAlone(events[next]) ? undefined : events[next].site;
      return site ?? (event.dur === 0 ? before : undefined);
    };
    return runsOf(events, siteOf).flatMap(({ key: site, members }) =>
      site ? Object.assign(this.group("line", siteText(site), members), { site }) : members,
    );
  }
}
