// Where each event stands, given which processes are hidden and which runs are folded.

export const ROW_HEIGHT = 22;
const NARROWEST_LANE = 13;
const WIDEST_LANE = 120;
const SHORTEST_FOLDED_RUN = 3;

export class Layout {
  /**
   * @param {import("./model.js").Execution} execution
   * @param {number[]} order  Every event, in a causal order.
   * @param {Set<number>} hidden  Processes.
   * @param {Set<number> | null} unfolded  Events that keep their own rows; null if nothing is folded.
   */
  constructor(execution, order, hidden, unfolded) {
    /** @type {number[]} The event of each row; for a folded run, its first. */
    this.events = [];
    /** @type {Map<number, number>} The length of each folded run, by its first event. */
    this.runs = new Map();
    /** The row of each event, or -1 if it is hidden. */
    this.rowOf = new Int32Array(execution.size).fill(-1);
    this.shown = execution.lanes.flatMap((_, process) => (hidden.has(process) ? [] : [process]));
    this.columnOf = execution.lanes.map((_, process) => this.shown.indexOf(process));
    this.laneWidth = WIDEST_LANE;

    const folds = (/** @type {number | undefined} */ event) =>
      unfolded !== null && event !== undefined && !execution.communicates[event] && !unfolded.has(event);
    order.forEach((event) => {
      const process = execution.columns.process[event];
      if (hidden.has(process) || this.rowOf[event] >= 0) return;
      const row = (this.rowOf[event] = this.events.push(event) - 1);
      const [lane, start] = [execution.lanes[process], execution.position[event]];
      let end = start;
      while (folds(lane[end])) end++;
      if (end - start >= SHORTEST_FOLDED_RUN) {
        this.runs.set(event, end - start);
        for (let at = start; at < end; at++) this.rowOf[lane[at]] = row;
      }
    });
  }

  /** @param {number} width  The room for the diagram and the log lines together. */
  fit(width) {
    this.laneWidth = Math.floor(Math.max(NARROWEST_LANE, Math.min(WIDEST_LANE, (0.45 * width) / this.shown.length)));
  }

  get width() {
    return this.shown.length * this.laneWidth + 24;
  }

  /** @param {number} process */
  x(process) {
    return 12 + (this.columnOf[process] + 0.5) * this.laneWidth;
  }

  /**
   * The middle of an event's row. One row is left empty above the first, for the initial cut.
   * @param {number} event
   */
  y(event) {
    return (this.rowOf[event] + 1.5) * ROW_HEIGHT;
  }

  get height() {
    return (this.events.length + 2) * ROW_HEIGHT;
  }
}
