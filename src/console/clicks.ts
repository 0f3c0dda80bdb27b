/** About as long as a person needs to notice a change and hold back a click. */
const SETTLE_MS = 500;

const CLICKABLE = 'button, a, summary, label, .number';
/** A diff has thousands of line numbers, and a click on one only opens an empty comment. */
const CONTROLS = 'button:not(.number), a.button, .row-link';

type Box = Pick<DOMRect, 'left' | 'right' | 'top' | 'bottom'>;
type Layout = Map<Element, { box: Box; meaning: string }>;

function overlap(one: Box, other: Box): boolean {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/** The controls that can be clicked at this moment, and where they are on the screen. */
function readLayout(): Layout {
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const layout: Layout = new Map();
  for (const control of (document.querySelector('dialog[open]') ?? document).querySelectorAll(CONTROLS)) {
    const area = control.matches('.row-link') ? control.closest('li') : control;
    const box = area?.getBoundingClientRect();
    if (box && overlap(box, screen))
      layout.set(control, { box, meaning: `${control.textContent} ${control.getAttribute('href')}` });
  }
  return layout;
}

/** The controls that have come to a place at which a click may be aimed: the pointer's, or another control's. */
function intruders(before: Layout, after: Layout, pointer: Box[]): Element[] {
  const aims = [...pointer, ...[...before.values()].map(({ box }) => box)];
  return [...after]
    .filter(([control, { box, meaning }]) => {
      const was = before.get(control);
      return aims.some((aim) => overlap(box, aim) && !(was?.meaning === meaning && overlap(was.box, aim)));
    })
    .map(([control]) => control);
}

const timers = new WeakMap<Element, ReturnType<typeof setTimeout>>();

/** The style sheet keeps the pointer from a control that is settling. The keyboard still reaches it. */
function settle(control: Element): void {
  control.setAttribute('data-settling', '');
  clearTimeout(timers.get(control));
  timers.set(
    control,
    setTimeout(() => control.removeAttribute('data-settling'), SETTLE_MS),
  );
}

function settleWhatMoves(): void {
  let layout = readLayout();
  let pointer: Box[] = [];
  const follow = ({ clientX, clientY }: PointerEvent): void => {
    pointer = [{ left: clientX, right: clientX, top: clientY, bottom: clientY }];
  };
  addEventListener('pointermove', follow, true);
  addEventListener('pointerdown', follow, true);
  // Whoever scrolls or resizes expects things to move.
  const accept = (): void => {
    layout = readLayout();
  };
  addEventListener('scroll', accept, true);
  addEventListener('resize', accept);
  new MutationObserver(() => {
    const before = layout;
    layout = readLayout();
    for (const control of intruders(before, layout, pointer)) settle(control);
  }).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['open', 'style'],
  });
}

function dropSecondClicks(): void {
  let beganOnControl = false;
  const screen = (event: MouseEvent): void => {
    const control = event.target instanceof Element ? event.target.closest(CLICKABLE) : null;
    // A label holds its field, in which a double click selects a word.
    const onControl = !!control && !(event.target as Element).matches('textarea, select, input:not([type=checkbox])');
    if (event.detail > 1 && (onControl || beganOnControl)) {
      // Cancelling the press as well leaves the focus where the first click put it.
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === 'mousedown') beganOnControl = onControl;
    // A touch screen may count two quick taps as two first clicks.
    else if (event.detail === 1 && control?.matches(CONTROLS)) settle(control);
  };
  addEventListener('mousedown', screen, true);
  addEventListener('click', screen, true);
}

/** Lets a click act only once, and only on the control at which it was aimed. */
export function guardClicks(): void {
  dropSecondClicks();
  settleWhatMoves();
}
