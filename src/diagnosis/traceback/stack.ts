// Sorts a stack's frames into the user's, a library's and plumbing, wherever the stack came from.
import type { Frame } from '../rule.js';

/** The names that IPython and its hosts make up for a cell. */
export const CELL_FILE =
  /<ipython-input-(\d+)-|[\\/]ipykernel_\d+[\\/]\d+\.py|ipython-input-[\d-]+\.py|<command-\d+>/;
/** The names under which cell magics compile their bodies. */
const MAGICS = new Map([
  ['<timed exec>', '%%time'],
  ['<timed eval>', '%%time'],
  ['<magic-timeit>', '%%timeit'],
  ['<string>', '%%prun']
]);
const PACKAGE = /^.*(?:site|dist)-packages[\\/]/;
const NOT_THE_USERS = /[\\/]lib[\\/]python\d|^<|\.pyx$/i;
const TORCH = /^torch[\\/]/;
/** These only pass on a call that the frame above them names. */
const PLUMBING =
  /^(?:IPython|ipykernel|torch[\\/](?:(?:utils[\\/])?_|autograd|overrides|(?:nn[\\/])?functional|nn[\\/]modules[\\/](?:module|container)\.))/;
const PASSES_ON = /\*args, \*\*kwargs\)|handle_torch_function/;
/** From a tensor hook on, the frames in files are not the user's own code. */
const HOOK = /^__torch_(?:function|dispatch)__$/;
const MAX_FRAMES = 8;

export function frameAt(file: string, line: number, name?: string, source = ''): Frame {
  const cell = CELL_FILE.exec(file);
  const where = cell || MAGICS.has(file) ? { file: null, codeName: file } : { file };
  return { ...where, count: Number(cell?.[1]) || null, line, source, function: name };
}

export function baseName({ file }: Frame): string | undefined {
  return file?.split(/[\\/]/).at(-1);
}

export function magicOf({ codeName = '' }: Frame): string | undefined {
  return MAGICS.get(codeName);
}

export function isInMagic(frame: Frame): boolean {
  return magicOf(frame) !== undefined;
}

/** Whether it runs a cell's own statements, and not a function that the cell defined. */
export function isTopLevel({ function: name, codeName }: Frame): boolean {
  return (
    !name || /^<(?:module|cell)/.test(name) || (name === 'inner' && codeName === '<magic-timeit>')
  );
}

/** A library's file as it is imported, such as `torch/nn/modules/sparse.py`. Null for any other. */
export function libraryPath({ file }: Frame): string | null {
  return file && PACKAGE.test(file) ? file.replace(PACKAGE, '') : null;
}

/** The frames that say something: the user's, and those of libraries that do more than forward. */
export function withoutPlumbing(stack: readonly Frame[]): Frame[] {
  const hook = stack.findIndex(frame => HOOK.test(frame.function ?? ''));
  return stack.filter((frame, index) => {
    if (frame.file === null) {
      // Generated methods, such as a dataclass's, go by this name too.
      return frame.codeName !== '<string>' || isTopLevel(frame);
    }
    const path = libraryPath(frame);
    const skipped = path
      ? PLUMBING.test(path) || PASSES_ON.test(frame.source)
      : NOT_THE_USERS.test(frame.file);
    return !skipped && (hook < 0 || index < hook);
  });
}

/** The user's frames, outermost first. The last one notes where in a library the stack ends. */
export function ownFrames(stack: readonly Frame[]): Frame[] {
  const telling = withoutPlumbing(stack).filter(({ line }) => line > 0);
  const own = telling.filter(frame => !libraryPath(frame));
  const last = own.at(-1);
  const below = last ? telling.slice(telling.indexOf(last) + 1) : [];
  // A model's line in its library says more than the layer of PyTorch that it calls.
  const library = below.findLast(frame => !TORCH.test(libraryPath(frame)!)) ?? below.at(-1);
  const frames = library ? own.with(-1, { ...last!, library }) : own;
  // A script's deep stack must not push out the cell that called it.
  const inCell = frames.findLast(({ file }) => file === null);
  return frames.filter(
    (frame, index) => index === 0 || index > frames.length - MAX_FRAMES || frame === inCell
  );
}

/**
 * The whole stack of an exception that was caught, whose own frames begin where it was caught. The
 * frames above that are in the stack of the exception that was raised next.
 */
export function leadingTo(caught: readonly Frame[], next: readonly Frame[]): Frame[] {
  const code = (frame?: Frame) =>
    [frame?.file, frame?.codeName, frame?.count, frame?.function].join();
  const handler = next.findLastIndex(frame => code(frame) === code(caught[0]));
  return [...next.slice(0, handler < 0 ? undefined : handler), ...caught];
}
