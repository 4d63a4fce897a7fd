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

test("a chain of thousands gets a place for every node", () => {
  const ids = Array.from({ length: 5000 }, (_, n) => `n${n}`);
  const sizes = new Map(ids.map((id) => [id, { width: 200, height: 80 }]));
  const positions = tidy(
    sizes,
    ids.slice(1).map((id, n) => wire(`n${n}`, id)),
  );
  expect(new Set([...positions.values()].map(({ x, y }) => `${x} ${y}`)).size).toBe(5000);
});
