import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, Stage } from "./stage.js";

/** @typedef {import("playwright-core").Page} Page */

const stage = await Stage.start("debug");
after(() => stage.stop());

const RACE = join(ROOT, "fixtures/lock-race.jsonl");

/**
 * A test of the page that a command writes to `page.html`.
 * @param {string} name
 * @param {() => void} write
 * @param {(page: Page) => Promise<void>} use
 */
function onPage(name, write, use) {
  test(name, async () => {
    write();
    const { page, problems } = await stage.open("page.html");
    await use(page);
    assert.deepEqual(problems, []);
    await page.close();
  });
}

const witness = () => stage.run("possibly", "count(p: p.cs) >= 2", RACE, "--html", "page.html");
const names = async (/** @type {Page} */ page, kind = "") => (await page.locator(`.row${kind} .name`).allTextContents()).sort();
const cut = (/** @type {Page} */ page) => page.locator("#cut td:nth-child(2)").allTextContents();
const row = (/** @type {Page} */ page, /** @type {string} */ name) => page.locator(".row .name").getByText(name, { exact: true });

onPage("it opens on the witness", witness, async (page) => {
  assert.deepEqual(await cut(page), ["alice:2", "bob:2", "server:3"]);
  assert.deepEqual(await names(page, ".evidence"), ["alice:2", "bob:2"]);
});

onPage("a click shows an event's fields, past and future", witness, async (page) => {
  await row(page, "alice:2").click();
  assert.match(await page.locator("#event").innerText(), /lock-race\.jsonl:5[^]*cs\s+= true/);
  assert.deepEqual(await names(page, ".past"), ["alice:1", "server:1"]);
  assert.deepEqual(await names(page, ".future"), ["alice:3", "server:4"]);
});

onPage("search takes text or a regex", witness, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("grant");
  assert.deepEqual(await names(page, ".found"), ["server:1", "server:3"]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await names(page, ".selected"), ["server:1"]);
  await page.fill("#search", "^e.*t$");
  assert.equal(await page.innerText("#matches"), "0 found");
  await page.check("#regex");
  assert.deepEqual(await names(page, ".found"), ["alice:3", "bob:3"]);
  await page.fill("#search", "(");
  assert.equal(await page.innerText("#matches"), "invalid regex");
});

onPage("a stepped cut stays consistent", witness, async (page) => {
  await page.click("#step-back-2");
  assert.deepEqual(await cut(page), ["alice:2", "bob:1", "server:2"]);
  assert.deepEqual(await page.locator("#cut .changed").allTextContents(), ["cs=false "]);
  await page.click("#step-forward-2");
  await page.click("#step-forward-2");
  assert.deepEqual(await cut(page), ["alice:3", "bob:1", "server:4"]);
  for (let step = 0; step < 9; step++) await page.keyboard.press("[");
  assert.deepEqual(await cut(page), ["alice:0", "bob:0", "server:0"]);
  await page.click("#forward");
  assert.deepEqual(await cut(page), ["alice:1", "bob:0", "server:0"]);
});

onPage("a hidden process has no rows", witness, async (page) => {
  await page.uncheck("#show-2");
  assert.deepEqual(await names(page), ["alice:1", "alice:2", "alice:3", "bob:1", "bob:2", "bob:3"]);
});

onPage("a run of local events folds into one row", () => {
  writeFileSync(join(stage.folder, "local.log"), [1, 2, 3, 4, 5].map((counter) => `a {"a":${counter}} step\n`).join(""));
  stage.run("report", "local.log", "-o", "page.html");
}, async (page) => {
  await page.keyboard.press("l");
  assert.deepEqual(await page.locator(".row .text").allTextContents(), ["5 local events"]);
});

onPage("a key goes from one failed check to the next", () => {
  const checks = [["first", "alice.cs"], ["passes", "alice.cs && !alice.cs"], ["second", "bob.cs"]];
  writeFileSync(join(stage.folder, "spec.toml"), checks.map(([name, never]) => `[[check]]\nname = "${name}"\nnever = "${never}"\n`).join(""));
  stage.run("check", "spec.toml", RACE, "--html", "page.html");
}, async (page) => {
  for (const title of ["first", "second", "first"]) {
    assert.equal(await page.innerText("#title"), `✗ ${title}`);
    await page.keyboard.press("f");
  }
});

const MARKUP = "</script><img onerror=\"document.title='run'\" src=x><!--";

onPage("markup in a log stays text", () => {
  const log = readFileSync(RACE, "utf8").replaceAll('"enter"', JSON.stringify(MARKUP)).replaceAll('"server"', '"<b>server</b>"');
  writeFileSync(join(stage.folder, "markup.jsonl"), log);
  stage.run("possibly", "alice.cs", "markup.jsonl", "--html", "page.html");
}, async (page) => {
  await row(page, "alice:2").click();
  for (const place of [".row.selected", "#event", "#evidence"]) assert.ok((await page.innerText(place)).includes(MARKUP), place);
  assert.ok((await page.innerText("#lanes")).includes("<b>server</b>"));
  assert.equal(await page.locator("img, b").count(), 0);
});

onPage("a long log has rows only for what is in view, and a window says that it is one", () => {
  stage.run("simulate", "mutex", "--bug", "--events", "160000", "-o", "long.jsonl");
  stage.run("possibly", "count(p: p.cs) >= 2", "long.jsonl", "--html", "page.html");
}, async (page) => {
  assert.match(await page.innerText("#notice"), /window of .* around the evidence/);
  assert.ok((await names(page)).length < 50);
  assert.equal(await page.locator(".row.evidence", { hasText: "enter" }).count(), 2);
});
