import { h, svg } from './dom.js';
import { duration, time } from './format.js';
import { draw, HEIGHT, type Plot, stepAt } from './plot.js';

/** A chart whose legend gives the figures of the whole range, or of the step under the pointer or the arrow keys. */
export function chart(title: string): { element: HTMLElement; show(plot: Plot): void } {
  const picture = svg('svg', {
    height: HEIGHT,
    role: 'img',
    tabindex: 0,
    'aria-label': `${title}. Arrow keys step through time.`,
  });
  const caption = h('span', { class: 'muted' });
  const legend = h('ul', { class: 'legend' });
  const element = h('section', { class: 'card chart' }, h('header', {}, h('h2', {}, title), caption), picture, legend);
  let plot: Plot | undefined;
  let selected: number | undefined;

  function render() {
    if (!plot) return;
    const { series, figure, start, stepMs } = plot;
    picture.replaceChildren(...draw(plot, picture.clientWidth, selected));
    caption.textContent = selected === undefined ? `per ${duration(stepMs)}` : time(start + selected * stepMs);
    legend.replaceChildren(
      ...series.map(({ name, colour, values, overall }) =>
        h(
          'li',
          {},
          h('i', { class: colour }),
          `${name} `,
          h('b', {}, figure(selected === undefined ? overall : values[selected])),
        ),
      ),
    );
  }

  function select(step?: number) {
    selected = plot && step !== undefined ? Math.max(0, Math.min(plot.steps - 1, step)) : undefined;
    render();
  }

  picture.addEventListener('pointermove', (event) => {
    if (plot) select(stepAt(plot, picture.clientWidth, event.clientX - picture.getBoundingClientRect().left));
  });
  picture.addEventListener('keydown', (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!plot || !move) return;
    event.preventDefault();
    legend.ariaLive = 'polite';
    select((selected ?? plot.steps) + move);
  });
  for (const leaving of ['pointerleave', 'blur']) {
    picture.addEventListener(leaving, () => {
      legend.ariaLive = 'off';
      select();
    });
  }
  new ResizeObserver(render).observe(picture);

  return {
    element,
    show(next) {
      plot = next;
      render();
    },
  };
}
