import { expect, test } from "vitest";
import type { Event } from "../api/generated";
import { lastRows } from "./log";
import { pillText } from "./pill";
import { reduce } from "./reduce";
import { NO_RUN, type RunState } from "./state";

const usage = { input_tokens: 10, output_tokens: 5, cost_usd: 0.25 };

const at = (path: string, fields: object) =>
  ({ seq: 0, at: 1, path, node: path.replace(/.*\//, ""), ...fields }) as Event;
const start = (path: string, parent?: string) => at(path, { type: "node_start", parent });
const leg = (path: string, leg = 1) => at(path, { type: "leg_start", leg, model: "m" });
const delta = (path: string, text: string, kind = "message") =>
  at(path, { type: "delta", kind, text });
const end = (path: string, status: string, reason?: string) =>
  at(path, { type: "node_end", status, reason, text: "", seconds: 1.44 });

function pill(run: RunState, id: string) {
  const node = run.nodes.get(id);
  return node && pillText(node, (member) => member.toUpperCase());
}

test.each([
  [[leg("a", 2)], "leg 2"],
  [[leg("a"), delta("a", "Hel"), delta("a", "lo")], "5 chars"],
  [[leg("a"), delta("a", "Hello"), leg("a", 2), delta("a", "Hi")], "2 chars"],
  [[at("a", { type: "pipeline_step", step: 2, of: 3, member: "critic" })], "step 2 · CRITIC"],
  [[at("a", { type: "loop_pass", number: 2, of: 4 })], "loop 2/4"],
  [[end("a", "done")], "✓ 1.4s"],
  [[end("a", "limit", "max_steps")], "limit · max steps"],
  [[end("a", "failed")], "error"],
  [[leg("a"), { type: "run_end", status: "failed", usage } as Event], "stopped"],
])("pill %#", (events, text) => {
  expect(pill(reduce(NO_RUN, [start("a"), ...events]), "a")).toBe(text);
});

test("a retry voids the text of its leg", () => {
  const retry = at("a", { type: "leg_retry", leg: 1, model: "m" });
  const run = reduce(NO_RUN, [
    start("a"),
    leg("a"),
    delta("a", "Half"),
    retry,
    delta("a", "Whole"),
  ]);
  expect(run.activations.get("a")?.steps).toMatchObject([{ text: "Whole" }]);
});

test("a map's member works until its last item ends, and shows a failure among them", () => {
  const run = reduce(NO_RUN, [start("m/1/a"), start("m/2/a"), end("m/1/a", "failed")]);
  expect(run.nodes.get("a")?.status).toBe("running");
  expect(pill(reduce(run, [end("m/2/a", "done")]), "a")).toBe("error");
});

test("each agent's deltas grow a row of their own", () => {
  const begun = [start("box"), start("box/a", "box"), start("b")];
  const run = reduce(NO_RUN, [...begun, delta("box/a", "1"), delta("b", "x"), delta("box/a", "2")]);
  const texts = (watched: string[]) =>
    lastRows(run.rows, watched, ["Agent Lifecycle"]).map(
      ({ event }) => "text" in event && event.text,
    );
  expect(texts([])).toEqual(["12", "x"]);
  expect(texts(["box"])).toEqual(["12"]);
});

test("costs add up by node and by run", () => {
  const paid = (path: string) => at(path, { type: "leg_end", leg: 1, usage, seconds: 1 });
  const run = reduce(NO_RUN, [start("a"), paid("a"), paid("a"), start("b"), paid("b")]);
  expect([run.nodes.get("a")?.cost, run.usage.cost_usd]).toEqual([0.5, 0.75]);
});

test("the state before is left as it was, and so is a node that nothing happened to", () => {
  const before = reduce(NO_RUN, [start("a"), leg("a"), delta("a", "1"), start("b")]);
  const copy = structuredClone(before);
  const after = reduce(before, [delta("a", "2"), end("a", "done")]);
  expect(before).toEqual(copy);
  expect(after.nodes.get("b")).toBe(before.nodes.get("b"));
});
