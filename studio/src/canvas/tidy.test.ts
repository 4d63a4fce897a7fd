import { expect, test } from "vitest";
import { type Connector, tidy } from "./tidy";

const wire = (from: string, to: string): Connector => ({ kind: "wire", from, to });
const tool = (from: string, to: string): Connector => ({ kind: "tool", from, to });

function layOut(ids: string, links: Connector[]) {
  const sizes = new Map(
    [...ids].map((id, n) => [id, { width: 200 + n * 40, height: 80 + n * 50 }]),
  );
  const positions = tidy(sizes, links);
  return [...sizes].map(([id, size]) => ({ x: NaN, y: NaN, ...size, ...positions.get(id) }));
}

test("a chain runs left to right along one line", () => {
  const rects = layOut("abc", [wire("a", "b"), wire("b", "c")]);
  expect(rects.map(({ x }) => x)).toEqual([0, 256, 552]);
  expect(new Set(rects.map(({ y }) => y)).size).toBe(1);
});

test("nothing overlaps, even with cycles of wires and of tools", () => {
  const wires = [wire("a", "b"), wire("a", "c"), wire("c", "a"), wire("b", "b")];
  const tools = [tool("b", "d"), tool("b", "e"), tool("c", "e"), tool("f", "g"), tool("g", "f")];
  const rects = layOut("abcdefgh", [...wires, ...tools]);
  for (const [index, a] of rects.entries()) {
    for (const b of rects.slice(index + 1)) {
      const beside = a.x + a.width <= b.x || b.x + b.width <= a.x;
      expect(beside || a.y + a.height <= b.y || b.y + b.height <= a.y).toBe(true);
    }
  }
});

const cards = (ids: string[]) => new Map(ids.map((id) => [id, { width: 200, height: 80 }]));

test("a chain of thousands is still one line", () => {
  const ids = Array.from({ length: 5000 }, (_, n) => `n${n}`);
  const wires = ids.slice(1).map((id, n) => wire(`n${n}`, id));
  const places = [...tidy(cards(ids), wires).values()];
  expect(places).toEqual(ids.map((_, n) => ({ x: n * 256, y: 0 })));
});

test("branches keep the file's order, around the line that they leave and rejoin", () => {
  const wires = [..."cbd"].flatMap((id) => [wire("a", id), wire(id, "e")]);
  const places = tidy(cards([..."abcde"]), wires);
  expect([..."abcde"].map((id) => places.get(id)?.y)).toEqual([0, -112, 0, 112, 0]);
});

test("a wire that skips a column passes clear of it", () => {
  const places = tidy(cards([..."abc"]), [wire("a", "b"), wire("b", "c"), wire("a", "c")]);
  expect([..."abc"].map((id) => places.get(id)?.y)).toEqual([0, -112, 0]);
});

test("a constant stands just before its use, and an unwired window at the end", () => {
  const wires = [wire("a", "b"), wire("b", "c"), wire("v", "c")];
  const places = tidy(cards([..."wvabc"]), wires, new Set("w"));
  expect([..."abvcw"].map((id) => places.get(id)?.x)).toEqual([0, 256, 256, 512, 768]);
});
