export interface Side {
  name: string;
  value: number;
}

/** One of Landgate's measurements, against a reference from the same run or a fixed budget. */
export interface Figure {
  what: string;
  unit: 'ms' | 'MB' | '%';
  value: number;
  reference: Side;
  /** The target: the most that `value` may be, in multiples of the reference. None for one that only informs. */
  most?: number;
}

export function ratioOf({ value, reference }: Figure): number {
  return value / reference.value;
}

export function isMet(figure: Figure): boolean {
  return ratioOf(figure) <= (figure.most ?? Infinity);
}

/** A target below 1 is a speed-up, and reads better as one. */
export function describeRatio(ratio: number, most = 1): string {
  return most < 1 ? `${Number((1 / ratio).toFixed(1))} × faster` : `${Number(ratio.toFixed(2))} ×`;
}

function amount(value: number, unit: string): string {
  return `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
}

export const TABLE_HEAD = '| What | Landgate | Beside | Ratio | Target | |\n| --- | --- | --- | --- | --- | --- |';

export function tableRow(figure: Figure): string {
  const { what, unit, value, reference, most } = figure;
  const cells = [
    what,
    amount(value, unit),
    `${reference.name}, ${amount(reference.value, unit)}`,
    describeRatio(ratioOf(figure), most),
    ...(most === undefined ? ['none', ''] : [describeRatio(most, most), isMet(figure) ? 'met' : '**missed**']),
  ];
  return `| ${cells.join(' | ')} |`;
}
