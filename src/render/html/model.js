// An execution, and what can be asked of it. Events are numbered in causal order.

/**
 * @typedef {{name: string, after: number, counter: string, initial: number[]}} Process
 * @typedef {{label: string, total: number, files: string[], variables: string[], processes: Process[],
 *   process: number[], counter: (number | string)[], file: number[], line: number[], text: number[],
 *   messages: number[], timed: number[], writes: number[], strings: string[]}} Columns
 * @typedef {{process: number, start: number, end: number | null}} Interval
 * @typedef {{execution: number, title: string, status: string | null, text: string, cut: number[] | null,
 *   intervals: Interval[], relations: {x: number, y: number, name: string}[],
 *   events: {process: number, rank: number}[]}} View
 * @typedef {{name: string, value: string, event: number}} Assignment  `event` is -1 for an initial value.
 * @typedef {number[]} Cut  For each process, how many of its embedded events are included.
 */

/**
 * The first index below `length` that fails `before`, which must hold on a prefix.
 * @param {number} length
 * @param {(index: number) => boolean} before
 */
export function firstFailing(length, before) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Execution {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    this.size = columns.process.length;
    /** @type {number[][]} The events of each process. */
    this.lanes = columns.processes.map(() => []);
    /** Each event's position in its lane. */
    this.position = new Int32Array(this.size);
    columns.process.forEach((process, event) => (this.position[event] = this.lanes[process].push(event) - 1));
    this.communicates = new Uint8Array(this.size);
    /** The positions of the edges that are no messages: their second event is only later by the clock. */
    this.timed = new Set(columns.timed);
    columns.messages.forEach((event, index) => (this.communicates[event] ||= this.timed.has(index >> 1) ? 0 : 1));
    /** @type {Map<number, number[]>[] | null} For each process and variable, where its writes are in `writes`. */
    this.history = null;
  }

  /** @param {number} event */
  name(event) {
    return `${this.columns.processes[this.columns.process[event]].name}:${this.columns.counter[event]}`;
  }

  /** @param {number} event */
  text(event) {
    return this.columns.strings[this.columns.text[event]];
  }

  /** @param {number} event */
  place(event) {
    return `${this.columns.files[this.columns.file[event]]}:${this.columns.line[event]}`;
  }

  /**
   * The event with this rank, if it is embedded.
   * @param {number} process
   * @param {number} rank
   * @returns {number | undefined}
   */
  find(process, rank) {
    return this.lanes[process][rank - this.columns.processes[process].after - 1];
  }

  /** @param {string} name */
  findByName(name) {
    const colon = name.lastIndexOf(":");
    const lane = this.lanes[this.columns.processes.findIndex((process) => process.name === name.slice(0, colon))];
    return lane?.find((event) => String(this.columns.counter[event]) === name.slice(colon + 1));
  }

  /**
   * The other ends of the messages that `event` sends (side 0) or receives (side 1).
   * @param {number} event
   * @param {0 | 1} side
   * @param {boolean} timed Whether to give those that only the clock orders instead.
   */
  partners(event, side, timed) {
    const { messages } = this.columns;
    return messages.filter((_, index) => index % 2 !== side && messages[index ^ 1] === event && this.timed.has(index >> 1) === timed);
  }

  /**
   * The least cut that includes `event`. Messages are sorted by their receives, so one pass finds it.
   * @param {number} event
   * @returns {Cut}
   */
  past(event) {
    const { messages, process } = this.columns;
    const cut = this.lanes.map(() => 0);
    cut[process[event]] = this.position[event] + 1;
    for (let index = messages.length - 2; index >= 0; index -= 2) {
      const send = messages[index];
      if (this.includes(cut, messages[index + 1])) cut[process[send]] = Math.max(cut[process[send]], this.position[send] + 1);
    }
    return cut;
  }

  /**
   * The greatest cut that does not include `event`: all but its future.
   * @param {number} event
   * @returns {Cut}
   */
  withoutFuture(event) {
    const { messages, process } = this.columns;
    const cut = this.lanes.map((lane) => lane.length);
    cut[process[event]] = this.position[event];
    for (let index = 0; index < messages.length; index += 2) {
      const receive = messages[index + 1];
      if (!this.includes(cut, messages[index])) cut[process[receive]] = Math.min(cut[process[receive]], this.position[receive]);
    }
    return cut;
  }

  /**
   * A causal order in which `cut` is one straight line, with `wanted` as close above it as they can be.
   * @param {Cut} cut
   * @param {number[]} wanted
   */
  orderAround(cut, wanted) {
    const lower = (/** @type {Cut} */ one, /** @type {Cut} */ other) => one.map((count, process) => Math.min(count, other[process]));
    const early = wanted.map((event) => this.withoutFuture(event)).reduce(lower, cut);
    /** @type {number[][]} */
    const stages = [[], [], []];
    for (let event = 0; event < this.size; event++) stages[this.includes(early, event) ? 0 : this.includes(cut, event) ? 1 : 2].push(event);
    return stages.flat();
  }

  /**
   * @param {Cut} cut
   * @param {number} event
   */
  includes(cut, event) {
    return this.position[event] < cut[this.columns.process[event]];
  }

  /**
   * @param {number} at  A position in `writes`.
   * @returns {Assignment}
   */
  assignment(at) {
    const { writes, variables, strings } = this.columns;
    return { event: writes[at], name: variables[writes[at + 1]], value: strings[writes[at + 2]] };
  }

  /** @param {number} event */
  writesOf(event) {
    const { writes } = this.columns;
    const found = [];
    for (let at = 3 * firstFailing(writes.length / 3, (index) => writes[3 * index] < event); writes[at] === event; at += 3) {
      found.push(this.assignment(at));
    }
    return found;
  }

  /**
   * The variables of a process in a cut.
   * @param {Cut} cut
   * @param {number} process
   */
  values(cut, process) {
    const { writes, variables, strings, processes } = this.columns;
    /** @type {Map<number, Assignment>} */
    const values = new Map();
    const { initial } = processes[process];
    for (let at = 0; at < initial.length; at += 2) {
      values.set(initial[at], { event: -1, name: variables[initial[at]], value: strings[initial[at + 1]] });
    }
    if (cut[process] > 0) {
      for (const [variable, places] of (this.history ??= this.indexWrites())[process]) {
        const count = firstFailing(places.length, (index) => this.includes(cut, writes[places[index]]));
        if (count > 0) values.set(variable, this.assignment(places[count - 1]));
      }
    }
    return [...values.values()];
  }

  indexWrites() {
    const { writes, process } = this.columns;
    const history = this.lanes.map(() => /** @type {Map<number, number[]>} */ (new Map()));
    for (let at = 0; at < writes.length; at += 3) {
      const own = history[process[writes[at]]];
      if (!own.get(writes[at + 1])?.push(at)) own.set(writes[at + 1], [at]);
    }
    return history;
  }

  /**
   * The events whose text, name or written values pass `test`.
   * @param {(text: string) => boolean} test
   */
  search(test) {
    const { strings, text, writes, variables } = this.columns;
    const passes = strings.map(test);
    const found = new Set();
    for (let at = 0; at < writes.length; at += 3) {
      if (test(`${variables[writes[at + 1]]}=${strings[writes[at + 2]]}`)) found.add(writes[at]);
    }
    return text.flatMap((string, event) => (passes[string] || found.has(event) || test(this.name(event)) ? [event] : []));
  }
}
