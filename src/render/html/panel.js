// The page's text. Everything from a log goes in as a text node, and never as markup.

import { standing } from "./canvas.js";

/**
 * @typedef {import("./canvas.js").Scene} Scene
 * @typedef {{select(event: number): void, cutAt(event: number): void, step(process: number, by: 1 | -1): void,
 *   toggle(process: number): void}} Actions
 */

const LONGEST_VALUE = 80;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {(Node | string)[][]} cells */
function tableRow(...cells) {
  return element("tr", {}, cells.map((children) => element("td", {}, children)));
}

/** @param {import("./model.js").Cut} cut */
function sizeOf(cut) {
  return cut.reduce((sum, count) => sum + count, 0);
}

/**
 * @param {Scene} scene
 * @param {Actions} actions
 * @param {number} event
 */
function link({ execution }, actions, event) {
  return element("button", { className: "link", onclick: () => actions.select(event) }, [execution.name(event)]);
}

/**
 * @param {Scene} scene
 * @param {number} event
 */
export function logRow(scene, event) {
  const { execution, layout } = scene;
  const run = layout.runs.get(event);
  const classes = [standing(scene, event), run && "run", scene.evidence.has(event) && "evidence", scene.found.has(event) && "found"];
  const written = execution.writesOf(event).map(({ name, value }) => `${name}=${value}`).join(" ");
  const text = run ? `${run.toLocaleString("en")} local events` : execution.text(event) || written;
  const row = element("div", { className: ["row", ...classes.filter(Boolean)].join(" "), role: "option", title: text.slice(0, 400) }, [
    element("span", { className: "name" }, [element("bdi", { dir: "ltr" }, [execution.name(event)])]),
    element("span", { className: "text" }, [text.slice(0, 400).replaceAll("\n", "↵")]),
    element("span", { className: "place", title: execution.place(event) }, [String(execution.columns.line[event])]),
  ]);
  row.ariaSelected = String(scene.selected?.event === event);
  row.dataset.event = String(event);
  row.style.paddingLeft = `${layout.width}px`;
  return row;
}

/**
 * The evidence, with the names of events as links.
 * @param {Scene} scene
 * @param {Actions} actions
 */
export function evidence(scene, actions) {
  const linked = (/** @type {string} */ line) =>
    line.trim().split(/([ ,]+|\.\.|\.$)/).map((word) => {
      const event = /:\d+$/.test(word) ? scene.execution.findByName(word) : undefined;
      return event === undefined ? word : link(scene, actions, event);
    });
  const lines = scene.view.text.split("\n").filter((line) => line.trim());
  const cells = (/** @type {string} */ line) => line.trim().split(/ {2,}/).map((cell) => element("span", {}, linked(cell)));
  return lines.map((line) => (line.startsWith(" ") ? element("div", {}, cells(line)) : element("p", {}, linked(line))));
}

/**
 * @param {Scene} scene
 * @param {Actions} actions
 */
export function eventDetails(scene, actions) {
  const { execution, selected } = scene;
  if (!selected) return [element("p", { className: "hint" }, ["Click an event to see its fields, and to shade its causal past and future."])];
  const { event } = selected;
  const links = (/** @type {0 | 1} */ side, timed = false) => execution.partners(event, side, timed).flatMap((other) => [link(scene, actions, other), " "]);
  const [past, future] = [sizeOf(selected.past) - 1, execution.size - sizeOf(selected.withoutFuture) - 1];
  /** @type {[string, (Node | string)[]][]} */
  const fields = [["event", [execution.name(event)]], ["text", [execution.text(event)]], ["line", [execution.place(event)]], ["from", links(1)], ["to", links(0)]];
  fields.push(["earlier by the clock", links(1, true)], ["later by the clock", links(0, true)]);
  return [
    element("table", {}, [
      ...fields.filter(([, value]) => value[0]).map(([name, value]) => tableRow([name], value)),
      ...execution.writesOf(event).map(({ name, value }) => tableRow([name], [`= ${value}`])),
    ]),
    element("p", { className: "hint" }, [
      element("span", { className: "in-past" }, [`${past.toLocaleString("en")} in its past`]),
      ", ",
      element("span", { className: "in-future" }, [`${future.toLocaleString("en")} in its future`]),
      `, ${(execution.size - past - future - 1).toLocaleString("en")} concurrent. `,
      element("button", { className: "link", onclick: () => actions.cutAt(event) }, ["Put the cut here"]),
    ]),
  ];
}

/** @param {Scene} scene */
export function cutSize({ execution, cut }) {
  if (!cut) return "No cut is drawn yet. These are the initial values; untick a process to hide it.";
  return `It includes ${sizeOf(cut).toLocaleString("en")} of ${execution.size.toLocaleString("en")} events, and is always consistent.`;
}

/**
 * A row for each process: whether it is shown, its state and variables in the cut, and buttons to step it.
 * @param {Scene} scene
 * @param {Actions} actions
 * @param {import("./model.js").Cut | null} previous  The cut before the last step.
 */
export function cutRows(scene, actions, previous) {
  const { execution, layout } = scene;
  const cut = scene.cut ?? execution.lanes.map(() => 0);
  return execution.columns.processes.map(({ name, counter }, process) => {
    const last = execution.lanes[process][cut[process] - 1];
    /** @type {Map<string, string>} */
    const before = new Map(execution.values(previous ?? cut, process).map(({ name, value }) => [name, value]));
    const values = execution.values(cut, process).map(({ name, value }) => {
      const text = `${name}=${value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value} `;
      return element("span", { className: before.get(name) === value ? "" : "changed" }, [text]);
    });
    const button = (/** @type {1 | -1} */ by, /** @type {string} */ sign, /** @type {string} */ way) =>
      element("button", { id: `step-${way}-${process}`, title: `Step ${name} ${way}`, onclick: () => actions.step(process, by) }, [sign]);
    const shown = element("input", { id: `show-${process}`, type: "checkbox", checked: layout.columnOf[process] >= 0, title: `Show ${name}` });
    shown.addEventListener("change", () => actions.toggle(process));
    /** @type {Node | string} */
    const state = last === undefined ? `${name}:${counter}` : link(scene, actions, last);
    return tableRow([shown], [state], values, [button(-1, "−", "back"), button(1, "+", "forward")]);
  });
}
