// Estimated accuracy against the number of annotated words.

import { counted, h, percent, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 230, 48, 28, 12, 44];

/** Round numbers, about five of them, that cover a range. */
function ticks(low, high) {
  const rough = Math.max(high - low, 5) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((own) => own * power).find((own) => own >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, number) => (first + number) * step);
}

export function curveOf(points) {
  const [words, accuracy] = points.at(-1);
  const across = ticks(0, words);
  const upward = ticks(Math.min(90, ...points.map((point) => 100 * point[1])), 100);
  const x = (count) => LEFT + (count / across.at(-1)) * (WIDTH - LEFT - RIGHT);
  const y = (score) => TOP + ((100 - score) / (100 - upward[0])) * (HEIGHT - TOP - BOTTOM);
  const summary = `About ${percent(accuracy)} of the guesses in this text are right, after ${counted(words, "word")}.`;
  const chart = svg(
    "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "curve", role: "img", "aria-label": summary },
    upward.map((score) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(score), y2: y(score) }),
      svg("text", { x: LEFT - 8, y: y(score) + 4, "text-anchor": "end" }, `${score}%`),
    ]),
    across.map((count) => svg("text", { x: x(count), y: HEIGHT - 24, "text-anchor": "middle" }, count.toLocaleString("en"))),
    svg("text", { x: (WIDTH + LEFT - RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, "words annotated"),
    svg("polyline", { points: points.map(([count, share]) => `${x(count)},${y(100 * share)}`).join(" ") }),
    svg("circle", { cx: x(words), cy: y(100 * accuracy), r: 4.5 }),
  );
  const caveat =
    "This is an estimate, from the model’s confidence and your answers, and can be a few points " +
    "off. The words that you are asked about are the hardest, so you see many more errors than that.";
  return [h("p", {}, summary), chart, h("p", { class: "muted" }, caveat)];
}
