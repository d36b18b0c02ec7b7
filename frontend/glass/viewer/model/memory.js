// How many bytes each device holds after each event, by what they are for.
"use strict";

const PURPOSES = [
  ["parameter", "parameters"],
  ["gradient", "gradients"],
  ["state", "optimizer state"],
  ["saved", "saved for backward"],
  ["other", "other"],
];
const [PARAMETER, GRADIENT, STATE, SAVED, OTHER] = PURPOSES.keys();
const ROLES = {
  parameter: PARAMETER,
  buffer: PARAMETER,
  gradient: GRADIENT,
  optimizer_state: STATE,
};

/** What a storage is for throughout its life. Whether it is saved changes with time. */
function standingPurpose(storage) {
  if (storage.role in ROLES) return ROLES[storage.role];
  if (storage.tensors.some((tensor) => tensor.isParameter)) return PARAMETER;
  return storage.tensors.some((tensor) => tensor.gradientOf) ? GRADIENT : OTHER;
}

function savesOf(storage, now) {
  return storage.tensors.flatMap((t) => t.holdsAt(now)).filter((hold) => hold.kind === "saved");
}

function purposeAt(storage, now) {
  const purpose = standingPurpose(storage);
  return purpose === OTHER && savesOf(storage, now).length ? SAVED : purpose;
}

/** The changes that one storage makes: [id, purpose, bytes]. */
function changesBy(storage) {
  const purpose = standingPurpose(storage);
  const moments = [
    { at: storage.born, bytes: storage.bytes },
    { at: storage.died, bytes: 0 },
  ];
  for (const event of storage.growth ?? []) moments.push({ at: event.id, bytes: event.args.bytes });
  for (const tensor of purpose === OTHER ? storage.tensors : []) {
    for (const { kind, from, until, owner } of tensor.holds) {
      if (kind !== "saved") continue;
      moments.push({ at: from, saves: 1 }, { at: Math.min(until, owner.died), saves: -1 });
    }
  }
  const changes = [];
  let [bytes, saves] = [0, 0];
  for (const moment of moments.filter(({ at }) => at < Infinity).sort((a, b) => a.at - b.at)) {
    if (bytes) changes.push([moment.at, saves ? SAVED : purpose, -bytes]);
    bytes = moment.bytes ?? bytes;
    saves += moment.saves ?? 0;
    if (bytes) changes.push([moment.at, saves ? SAVED : purpose, bytes]);
  }
  return changes;
}

class MemoryHistory {
  /** `levels` holds {id, ts, parts, total} for each event that changed anything. */
  constructor(device, storages, trace) {
    Object.assign(this, { device, storages });
    let level = { id: -1, ts: trace.start, parts: PURPOSES.map(() => 0), total: 0 };
    this.levels = [level];
    for (const [at, purpose, bytes] of storages.flatMap(changesBy).sort((a, b) => a[0] - b[0])) {
      if (at !== level.id) {
        level = { id: at, ts: trace.events[at].ts, parts: level.parts.slice(), total: level.total };
        this.levels.push(level);
      }
      level.parts[purpose] += bytes;
      level.total += bytes;
    }
    this.peak = this.levels.reduce((best, next) => (next.total > best.total ? next : best));
  }

  levelAt(now) {
    return this.levels[countUpTo(this.levels, now, (level) => level.id) - 1];
  }

  holdersAt(now) {
    const alive = this.storages.filter((storage) => storage.isAliveAt(now) && storage.bytesAt(now));
    return largestFirst(alive, (storage) => storage.bytesAt(now));
  }
}

/** One history for each device of each process that has real memory, the busiest first. */
function memoryHistories(trace, objects) {
  const real = [...objects.storages.values()].filter(({ device }) => device !== "meta");
  const rankOf = ({ event }) => (event ? trace.rankOf(event) : 0);
  const pools = groupedBy(real, (storage) => `${rankOf(storage)} ${storage.device}`);
  const histories = [...pools.values()].map((storages) => {
    const history = new MemoryHistory(deviceName(storages[0]), storages, trace);
    return Object.assign(history, { rank: rankOf(storages[0]) });
  });
  return largestFirst(histories, (history) => history.levels.length);
}
