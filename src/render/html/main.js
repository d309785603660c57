// The state of the page, and what the mouse and keyboard do to it.

import { Painter } from "./canvas.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { Execution, firstFailing } from "./model.js";
import { cutRows, cutSize, element, eventDetails, evidence, logRow } from "./panel.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {{executions: import("./model.js").Columns[], views: import("./model.js").View[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
/** @type {Execution[]} Each is indexed when it is first shown. */
const executions = [];
const scroller = byId("scroller");
const LONGEST_LABEL = 17;

/** The open view. */
class Session {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.view = data.views[index];
    const execution = (this.execution = executions[this.view.execution] ??= new Execution(data.executions[this.view.execution]));
    const ends = this.view.intervals.flatMap(({ process, start, end }) => [start, end ?? 0].map((rank) => ({ process, rank })));
    this.evidence = new Set([...this.view.events, ...ends].flatMap(({ process, rank }) => execution.find(process, rank) ?? []));
    /** @type {import("./model.js").Cut | null} */
    this.cut = this.view.cut?.map((rank, process) => Math.max(0, Math.min(execution.lanes[process].length, rank - execution.columns.processes[process].after))) ?? null;
    /** @type {import("./canvas.js").Selected | null} */
    this.selected = null;
    /** @type {Set<number>} */
    this.hidden = new Set();
    /** @type {Set<number>} */
    this.found = new Set();
    const lasts = this.cut?.flatMap((count, process) => execution.lanes[process][count - 1] ?? []) ?? [];
    this.unfolded = new Set([...this.evidence, ...lasts]);
    this.order = this.cut ? execution.orderAround(this.cut, [...this.evidence]) : [...execution.position.keys()];
    /** The place of each event in `order`. */
    this.place = new Int32Array(execution.size);
    this.order.forEach((event, place) => (this.place[event] = place));
    this.layout = this.newLayout();
  }

  newLayout() {
    return new Layout(this.execution, this.order, this.hidden, input("collapse").checked ? new Set([...this.unfolded, ...this.found]) : null);
  }

  open() {
    const { view, execution } = this;
    document.title = `${view.title} · cutline`;
    input("views").value = String(this.index);
    byId("answer").hidden = !view.text;
    byId("title").textContent = symbol(view) + view.title;
    byId("evidence").replaceChildren(...evidence(this, this));
    byId("notice").hidden = execution.size === execution.columns.total;
    const [size, total] = [execution.size, execution.columns.total].map((count) => count.toLocaleString("en"));
    byId("notice").textContent = `This page holds a window of ${size} of the log's ${total} events, ${this.evidence.size > 0 ? "around the evidence" : "from its start"}.`;
    this.resize();
    const frontier = this.cut ? this.order[this.cut.reduce((sum, count) => sum + count, 0) - 1] : undefined;
    const rows = [...this.evidence, ...(frontier === undefined ? [] : [frontier])].map((event) => this.layout.y(event));
    const [first, last] = [Math.min(...rows), Math.max(...rows)];
    const middle = last - first < scroller.clientHeight - 4 * ROW_HEIGHT ? (first + last) / 2 : last - scroller.clientHeight / 4;
    scroller.scrollTop = rows.length > 0 ? middle - scroller.clientHeight / 2 : 0;
    this.describe(null);
    if (input("search").value) this.search();
  }

  /** Lays the events out again, keeping the one in the middle of the view where it is. */
  rearrange() {
    const { events } = this.layout;
    const middle = Math.min(events.length - 1, Math.floor((scroller.scrollTop + scroller.clientHeight / 2) / ROW_HEIGHT));
    const [old, layout] = [this.layout, (this.layout = this.newLayout())];
    const anchor = events.slice(0, middle + 1).findLast((event) => layout.rowOf[event] >= 0);
    const top = anchor === undefined ? 0 : scroller.scrollTop + layout.y(anchor) - old.y(anchor);
    this.resize();
    scroller.scrollTop = top;
  }

  resize() {
    const { layout, execution } = this;
    layout.fit(scroller.clientWidth);
    const names = layout.shown.map((process) => execution.columns.processes[process].name);
    const longest = Math.max(0, ...names.map((name) => name.length));
    const slanted = longest * 7 > layout.laneWidth;
    const upright = slanted && layout.laneWidth < 22;
    byId("lanes").className = upright ? "slanted upright" : slanted ? "slanted" : "";
    byId("lanes").style.height = `${slanted ? 18 + (upright ? 6.8 : 5.8) * Math.min(longest, LONGEST_LABEL) : 26}px`;
    const longestName = Math.max(0, ...layout.shown.flatMap((process) => execution.lanes[process].slice(-1).map((event) => execution.name(event).length)));
    byId("rows").style.setProperty("--name-width", `${Math.min(longestName, 18) + 0.2}ch`);
    // Long names often share their start, so most of what is kept is their end.
    const shortened = (/** @type {string} */ name) => (slanted && name.length > LONGEST_LABEL ? `${name.slice(0, 6)}…${name.slice(7 - LONGEST_LABEL)}` : name);
    const labels = names.map((name) => element("span", { title: name }, [shortened(name)]));
    labels.forEach((label, column) => {
      label.style.left = `${layout.x(layout.shown[column]) - (slanted ? 0 : layout.laneWidth / 2)}px`;
      if (!slanted) label.style.width = `${layout.laneWidth}px`;
    });
    byId("lanes").replaceChildren(...labels);
    Object.assign(byId("extent").style, { height: `${layout.height}px`, minWidth: `${layout.width + 300}px` });
    byId("viewport").style.height = `${Math.min(layout.height, scroller.clientHeight)}px`;
  }

  draw() {
    const [top, height, { layout }] = [scroller.scrollTop, scroller.clientHeight, this];
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - 1);
    const events = layout.events.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2);
    byId("rows").style.top = `${(first + 1) * ROW_HEIGHT - top}px`;
    byId("rows").replaceChildren(...events.map((event) => logRow(this, event)));
    for (const label of byId("lanes").children) /** @type {HTMLElement} */ (label).style.translate = `${-scroller.scrollLeft}px`;

    const canvas = /** @type {HTMLCanvasElement} */ (byId("diagram"));
    Object.assign(canvas, { width: layout.width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${layout.width}px`, height: `${height}px` });
    const colour = (/** @type {string} */ name) => {
      canvas.style.color = `var(--${name})`;
      return getComputedStyle(canvas).color;
    };
    const [paper, ink, faint, rule, past, future, mark] = ["paper", "ink", "faint", "rule", "past", "future", "mark"].map(colour);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    new Painter(pen, this, { paper, ink, faint, rule, past, future, mark }, top, top + height).paint(events);
  }

  /** @param {import("./model.js").Cut | null} previousCut */
  describe(previousCut) {
    const focused = document.activeElement?.id;
    byId("event").replaceChildren(...eventDetails(this, this));
    byId("cut-size").textContent = cutSize(this);
    byId("cut").replaceChildren(...cutRows(this, this, previousCut));
    if (focused) byId(focused)?.focus({ preventScroll: true });
    this.draw();
  }

  /** @param {number} event */
  reveal(event) {
    const { execution, layout } = this;
    const [process, first] = [execution.columns.process[event], layout.events[layout.rowOf[event]]];
    const start = execution.position[first];
    for (const member of execution.lanes[process].slice(start, start + (layout.runs.get(first) ?? 0))) this.unfolded.add(member);
    if (this.hidden.delete(process) || layout.runs.has(first)) this.rearrange();
    this.scrollTo(event);
  }

  /** @param {number} event */
  scrollTo(event) {
    const offset = this.layout.y(event) - scroller.scrollTop;
    const isInView = offset >= ROW_HEIGHT && offset <= scroller.clientHeight - ROW_HEIGHT;
    if (!isInView && this.layout.rowOf[event] >= 0) scroller.scrollTop += offset - scroller.clientHeight / 2;
  }

  /** @param {number | null} event */
  select(event) {
    this.selected = event === null ? null : { event, past: this.execution.past(event), withoutFuture: this.execution.withoutFuture(event) };
    if (event !== null) this.reveal(event);
    this.describe(null);
  }

  /** @param {1 | -1} by */
  selectNeighbour(by) {
    const row = this.selected ? this.layout.rowOf[this.selected.event] + by : Math.floor(scroller.scrollTop / ROW_HEIGHT);
    this.select(this.layout.events[row] ?? this.selected?.event ?? null);
  }

  /** @param {number} event */
  cutAt(event) {
    const previous = this.cut;
    this.cut = this.execution.past(event);
    this.describe(previous);
  }

  /**
   * Puts a process's next event into the cut with all it needs, or takes its last out with all that needs it.
   * @param {number} process
   * @param {1 | -1} by
   */
  step(process, by) {
    const previous = this.cut ?? this.execution.lanes.map(() => 0);
    const event = this.execution.lanes[process]?.[previous[process] - (by < 0 ? 1 : 0)];
    if (event === undefined) return;
    const [bound, pick] = by > 0 ? [this.execution.past(event), Math.max] : [this.execution.withoutFuture(event), Math.min];
    this.cut = previous.map((count, other) => pick(count, bound[other]));
    this.scrollTo(event);
    this.describe(previous);
  }

  /**
   * Steps the shown process whose event is the first outside the cut, or the last inside.
   * @param {1 | -1} by
   */
  stepCut(by) {
    const { lanes, columns } = this.execution;
    const events = this.layout.shown.flatMap((process) => lanes[process][(this.cut?.[process] ?? 0) - (by < 0 ? 1 : 0)] ?? []);
    const places = events.map((event) => this.place[event]);
    this.step(columns.process[this.order[by > 0 ? Math.min(...places) : Math.max(...places)]], by);
  }

  /** @param {number} process */
  toggle(process) {
    if (!this.hidden.delete(process)) this.hidden.add(process);
    this.rearrange();
    this.describe(null);
  }

  search() {
    const wanted = input("search").value;
    try {
      const pattern = new RegExp(input("regex").checked ? wanted : wanted.replace(/[^\w ]/g, "\\$&"), "i");
      const found = wanted ? this.execution.search((text) => pattern.test(text)) : [];
      this.found = new Set(found.sort((one, other) => this.place[one] - this.place[other]));
      byId("matches").textContent = wanted ? `${this.found.size.toLocaleString("en")} found` : "";
    } catch {
      this.found = new Set();
      byId("matches").textContent = "invalid regex";
    }
    this.rearrange();
    for (const first of [...this.found].slice(0, 1)) this.scrollTo(first);
    this.draw();
  }

  /** @param {1 | -1} by */
  nextMatch(by) {
    const [all, current] = [[...this.found].map((event) => this.place[event]), this.selected ? this.place[this.selected.event] : -1];
    if (all.length === 0) return;
    const index = by > 0 ? firstFailing(all.length, (at) => all[at] <= current) : firstFailing(all.length, (at) => all[at] < current) - 1;
    const wrapped = (index + all.length) % all.length;
    byId("matches").textContent = `${wrapped + 1} of ${all.length.toLocaleString("en")}`;
    this.select(this.order[all[wrapped]]);
  }
}

let session = new Session(0);

/** @param {import("./model.js").View} view */
const isFailure = (view) => view.status !== null && view.status !== "true";
const symbol = (/** @type {import("./model.js").View} */ view) => (view.status === null ? "" : isFailure(view) ? "✗ " : "✓ ");

/**
 * @param {1 | -1} by
 * @param {(view: import("./model.js").View) => boolean} isWanted
 */
function nextView(by, isWanted) {
  const count = data.views.length;
  const index = data.views.map((_, step) => (session.index + by * (step + 1) + count) % count).find((at) => isWanted(data.views[at]));
  if (index !== undefined) (session = new Session(index)).open();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  session.draw();
}

/** @type {Record<string, () => void>} */
const keys = {
  ArrowDown: () => session.selectNeighbour(1),
  ArrowUp: () => session.selectNeighbour(-1),
  "]": () => session.stepCut(1),
  "[": () => session.stepCut(-1),
  "/": () => input("search").select(),
  c: () => session.selected && session.cutAt(session.selected.event),
  n: () => session.nextMatch(1),
  N: () => session.nextMatch(-1),
  f: () => nextView(1, isFailure),
  F: () => nextView(-1, isFailure),
  v: () => nextView(1, () => true),
  V: () => nextView(-1, () => true),
  l: () => byId("collapse").click(),
  t: switchTheme,
  Escape: () => session.select(null),
};

document.addEventListener("keydown", (event) => {
  if (event.target === byId("search")) {
    if (event.key === "Enter") session.nextMatch(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") scroller.focus();
  } else if (event.target !== byId("views") && !event.ctrlKey && !event.metaKey && Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});
byId("rows").addEventListener("click", ({ target }) => {
  const row = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(".row"));
  if (row && getSelection()?.isCollapsed) session.select(Number(row.dataset.event));
});
const redraw = () => {
  session.rearrange();
  session.draw();
};
scroller.addEventListener("scroll", () => session.draw());
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
byId("collapse").addEventListener("change", redraw);
byId("search").addEventListener("input", () => session.search());
byId("regex").addEventListener("change", () => session.search());
byId("views").addEventListener("change", () => (session = new Session(Number(input("views").value))).open());
byId("next-failure").addEventListener("click", keys.f);
byId("forward").addEventListener("click", keys["]"]);
byId("back").addEventListener("click", keys["["]);
byId("theme").addEventListener("click", switchTheme);

byId("views").append(...data.views.map((view, index) => element("option", { value: String(index) }, [symbol(view) + view.title])));
byId("next-failure").hidden = data.views.length < 2 || !data.views.some(isFailure);
session.open();
scroller.focus();
requestAnimationFrame(() => performance.mark("painted"));
