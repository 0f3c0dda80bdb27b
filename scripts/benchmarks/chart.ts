import { describeRatio, type Figure, isMet, ratioOf } from './figure.js';

const [WIDTH, ROW, TOP, LEFT, TARGET_X] = [820, 26, 34, 370, 620];
const LONGEST = 1.4;

/** One bar for each figure that has a target, scaled so that every target falls on one line. */
export function chart(all: Figure[]): string {
  const figures = all.filter((figure): figure is Required<Figure> => figure.most !== undefined);
  const height = TOP + figures.length * ROW + 10;
  const rows = figures.map((figure, index) => {
    const y = TOP + index * ROW;
    const length = Math.round(Math.min(ratioOf(figure) / figure.most, LONGEST) * (TARGET_X - LEFT));
    return [
      `<text x="${LEFT - 10}" y="${y + 13}" text-anchor="end">${figure.what} <tspan fill="#667">beside ${figure.reference.name}</tspan></text>`,
      `<rect x="${LEFT}" y="${y}" width="${length}" height="18" rx="2" fill="${isMet(figure) ? '#2a7d62' : '#c2410c'}"/>`,
      `<text x="${WIDTH - 10}" y="${y + 13}" text-anchor="end">${describeRatio(ratioOf(figure), figure.most)}</text>`,
    ].join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="#112">`,
    '<title>Each measurement as a share of its target; shorter is better</title>',
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    ...rows,
    `<path d="M${TARGET_X} ${TOP - 8}V${height - 8}" stroke="#112" stroke-dasharray="3"/>`,
    `<text x="${TARGET_X}" y="${TOP - 14}" text-anchor="middle">target (shorter is better)</text>`,
    '</svg>\n',
  ].join('\n');
}
