import { figure } from '../harness/settings.js';
import { times } from './table.js';

const [WIDTH, LONGEST_BAR, TOP, ROW] = [720, 480, 44, 66];

const STYLE = `text { font: 13px system-ui, sans-serif; fill: #1f2328 } .name { font-weight: 600 }
.page { fill: #fff } .ours { fill: #0969da } .theirs { fill: #9aa4af }
@media (prefers-color-scheme: dark) { text { fill: #e6edf3 } .page { fill: #0d1117 } .ours { fill: #4493f8 } .theirs { fill: #656c76 } }`;

/** An SVG with a pair of bars for each row. */
export function chart(rows) {
  const most = Math.max(...rows.flatMap(({ ours, theirs }) => [ours.value, theirs.value]));
  const bar = (kind, y, value, words) => {
    const width = Math.max(1, Math.round((value / most) * LONGEST_BAR));
    return `<rect class="${kind}" x="16" y="${y}" width="${width}" height="15" rx="2"/><text x="${width + 24}" y="${y + 12}">${words}</text>`;
  };
  const pairs = rows.flatMap(({ name, ours, theirs, ratio }, index) => {
    const y = TOP + index * ROW;
    return [
      `<text class="name" x="16" y="${y + 12}">${name}</text>`,
      bar('ours', y + 19, ours.value, `Belay ${figure(ours.value)} (${times(ratio)})`),
      bar('theirs', y + 37, theirs.value, `${theirs.label} ${figure(theirs.value)}`),
    ];
  });
  const height = TOP + rows.length * ROW + 4;
  const title = 'Correct calls a second on one core: Belay with every guard on, and its peers with none';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img">
<title>${title}</title>
<style>${STYLE}</style>
<rect class="page" width="${WIDTH}" height="${height}"/>
<text x="16" y="26">${title}</text>
${pairs.join('\n')}
</svg>
`;
}
