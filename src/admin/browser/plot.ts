import { svg } from './dom.js';
import { hourAndMinute } from './format.js';

export interface Series {
  readonly name: string;
  /** A class that sets the colour. */
  readonly colour: string;
  /** One for each step, missing where nothing was measured. */
  readonly values: readonly (number | undefined)[];
  /** The figure for the whole range. */
  readonly overall: number | undefined;
}

export interface Plot {
  readonly shape: 'bars' | 'lines';
  readonly start: number;
  readonly stepMs: number;
  readonly steps: number;
  readonly series: readonly Series[];
  readonly axis: (value: number) => string;
  readonly figure: (value: number | undefined) => string;
  readonly emptyText: string;
}

export const HEIGHT = 156;
const MARGIN = { left: 48, right: 4, top: 10, bottom: 22 };
const GRID_LINES = 4;

/** The smallest whole 1, 2 or 5 times a power of ten that is not below `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export const stepAt = (plot: Plot, width: number, x: number): number =>
  Math.floor(((x - MARGIN.left) / (width - MARGIN.left - MARGIN.right)) * plot.steps);

/** The axes and marks of a chart `width` pixels wide, with the step at `selected` highlighted. */
export function draw(plot: Plot, width: number, selected?: number): SVGElement[] {
  const { series, steps, start, stepMs } = plot;
  const column = (step: number) => series.map(({ values }) => values[step] ?? 0);
  const heights = Array.from({ length: steps }, (_, step) =>
    plot.shape === 'bars' ? column(step).reduce((sum, value) => sum + value, 0) : Math.max(0, ...column(step)),
  );
  const gridStep = roundStep(Math.max(...heights) / GRID_LINES);
  const top = gridStep * (Math.ceil(Math.max(...heights) / gridStep) || GRID_LINES);
  const stepWidth = (width - MARGIN.left - MARGIN.right) / steps;
  const x = (step: number) => MARGIN.left + step * stepWidth;
  const y = (value: number) => MARGIN.top + (1 - value / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const blank = series.every(({ overall }) => (plot.shape === 'bars' ? !overall : overall === undefined));
  const marks: SVGElement[] = [];

  if (selected !== undefined) {
    marks.push(svg('rect', { class: 'cursor', x: x(selected), y: y(top), width: stepWidth, height: y(0) - y(top) }));
  }
  for (let value = 0; value <= (blank ? 0 : top); value += gridStep) {
    marks.push(
      svg('line', { class: value ? 'grid' : 'axis', x1: x(0), x2: x(steps), y1: y(value), y2: y(value) }),
      svg('text', { x: MARGIN.left - 8, y: y(value) + 4, 'text-anchor': 'end' }, value ? plot.axis(value) : '0'),
    );
  }
  const tickMs = 60_000 * roundStep((steps * stepMs) / 60_000 / Math.max(2, Math.floor(width / 64)));
  for (let at = Math.ceil(start / tickMs) * tickMs; at < start + steps * stepMs; at += tickMs) {
    const position = x((at - start) / stepMs);
    marks.push(svg('line', { class: 'axis', x1: position, x2: position, y1: y(0), y2: y(0) + 4 }));
    if (position < width - 16) {
      marks.push(svg('text', { x: position, y: HEIGHT - 4, 'text-anchor': 'middle' }, hourAndMinute(at)));
    }
  }
  if (blank) return [...marks, svg('text', { class: 'blank', x: x(steps / 2), y: y(top / 2) }, plot.emptyText)];

  const stacked = new Array<number>(steps).fill(0);
  const bar = (value: number | undefined, step: number) => {
    const base = stacked[step] ?? 0;
    stacked[step] = base + (value ?? 0);
    return value ? `M${x(step + 0.12)},${y(base)}V${y(base + value)}H${x(step + 0.88)}V${y(base)}Z` : '';
  };
  // The `h0` and a round cap make a point with no neighbours show as a dot.
  const point = (value: number | undefined, step: number, values: Series['values']) =>
    value === undefined ? '' : `${values[step - 1] === undefined ? 'M' : 'L'}${x(step + 0.5)},${y(value)}h0`;
  for (const { colour, values } of series) {
    marks.push(
      svg('path', { class: `${plot.shape} ${colour}`, d: values.map(plot.shape === 'bars' ? bar : point).join('') }),
    );
  }
  return marks;
}
