import { create } from "zustand";

const MOST_LINES = 500;

interface Line {
  at: number;
  status: string;
  text: string;
}

export const useConsole = create<{ lines: Line[] }>(() => ({ lines: [] }));

export const note = (status: string, text: string) =>
  useConsole.setState(({ lines }) => ({
    lines: [...lines, { at: Date.now() / 1000, status, text }].slice(-MOST_LINES),
  }));
