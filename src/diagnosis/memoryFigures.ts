/** What an out-of-memory message says, in bytes. Null where it does not say. */
export interface MemoryFigures {
  request: number | null;
  total: number | null;
  free: number | null;
  /** What tensors hold, and what PyTorch's cache holds on top of that. */
  live: number | null;
  cached: number | null;
  /** All that the failing process has, CUDA's own share and other libraries included. */
  process: number | null;
  /** The most that the process may have. */
  cap: number | null;
  /** The card, by CUDA's number for it in the failing process. */
  gpu?: number;
}

export type Shortage =
  | 'absurd'
  | 'never-fits'
  | 'cap'
  | 'other-process'
  | 'other-library'
  | 'outside-pytorch'
  | 'fragmentation'
  | 'filled'
  | 'too-large'
  | 'unexplained'
  | 'unknown';

const GIB = 2 ** 30;
const ABSURD = 10_000 * GIB;
/** A generous figure for what CUDA and its libraries take in any process. */
const CUDA_OVERHEAD = 1.5 * GIB;
/** Messages round to two decimals. */
const ROUNDING = 0.02 * GIB;
const SIZE = String.raw`(\d[\d,]*(?:\.\d+)?)(bytes|[KMGTPE]i?B?)`;

function sizes(text: string, template: string): number[] {
  const pattern = new RegExp(template.replaceAll(' ', '').replace('#', SIZE), 'g');
  return [...text.matchAll(pattern)].map(
    ([, number, unit]) =>
      Number(number!.replaceAll(',', '')) * 1024 ** ('KMGTPE'.indexOf(unit![0]!) + 1)
  );
}

/** Reads every generation of PyTorch's message, and the request in those of other libraries. */
export function readMemory(message: string): MemoryFigures {
  // Lines get wrapped anywhere, even inside a number.
  const [text = ''] = message.replace(/\s/g, '').split(/(?<=toallocate.*)(?=Triedtoallocate)/);
  const size = (...templates: string[]) =>
    templates.flatMap(template => sizes(text, template))[0] ?? null;
  const live = size('# already allocated', '# is allocated by', 'Currently allocated:#');
  const reserved = size('# reserved in total');
  const cached =
    reserved !== null && live !== null
      ? Math.max(0, reserved - live)
      : size('# is reserved by PyTorch but', '; # cached');
  const total = size('# total capacity', 'total capaci?ty of #', 'Device limit:#');
  // Where the driver has no figure, as under WSL, PyTorch prints 2^64 - 1 bytes as a size.
  const fitsCard = (bytes: number | null): bytes is number =>
    bytes !== null && bytes < ABSURD && bytes <= (total ?? Infinity) + ROUNDING;
  const canBeOwn = (held: number | null): held is number =>
    fitsCard(held) && held + ROUNDING >= (live ?? 0) + (cached ?? 0);
  // In a container the failing process is listed as one of the others.
  const listed = sizes(text, String.raw`Process \d+ has #`)
    .filter(held => live !== null && canBeOwn(held))
    .sort((a, b) => a - b);
  const process = size('this process has #') ?? listed[0] ?? null;
  const free = size('; # free', '# is free', String.raw`Free \(according to CUDA\):#`);
  const gpu = /(?:GPU|ondevice)(\d{1,3})(?:hasatotal|;|wouldexceed)/.exec(text)?.[1];
  return {
    request: size('to allocate (?:more than)? #', 'allocating #', 'Requested:#'),
    total,
    free: fitsCard(free) ? free : null,
    live,
    cached,
    process: canBeOwn(process) ? process : null,
    cap: size('# allowed'),
    ...(gpu && { gpu: Number(gpu) })
  };
}

/** The card, divided up. `others` is null where it cannot be told apart from `overhead`. */
export interface MemoryShares {
  live: number;
  cached: number;
  overhead: number;
  others: number | null;
  free: number;
}

export function sharesOf({
  total,
  free,
  live,
  cached,
  process
}: MemoryFigures): MemoryShares | null {
  if (total === null || free === null || live === null) {
    return null;
  }
  const rest = Math.max(0, total - free - live - (cached ?? 0));
  const others = process === null ? null : Math.min(rest, Math.max(0, total - free - process));
  return { live, cached: cached ?? 0, overhead: rest - (others ?? 0), others, free };
}

export function shortageOf(figures: MemoryFigures): Shortage {
  const { request, total, cap } = figures;
  if (request !== null && request >= ABSURD) {
    return 'absurd';
  }
  if (request !== null && total !== null && request > total) {
    return 'never-fits';
  }
  const shares = sharesOf(figures);
  if (request === null || total === null || !shares) {
    return 'unknown';
  }
  const { live, cached, overhead, others, free } = shares;
  if (cap !== null && free >= request && live + cached + request > cap) {
    return 'cap';
  }
  // A share is to blame if it is large, and the request would have fitted without it.
  const blamed = (share: number, part: number) =>
    (share >= part * total || share > live) && share + free >= request;
  if (free > request + GIB) {
    return 'unexplained';
  }
  if (others !== null && blamed(others, 0.2)) {
    return 'other-process';
  }
  if (blamed(overhead - CUDA_OVERHEAD, 0.2)) {
    return others === null ? 'outside-pytorch' : 'other-library';
  }
  if (blamed(cached, 0.1)) {
    return 'fragmentation';
  }
  return live >= Math.max(request, others ?? 0, overhead) ? 'filled' : 'too-large';
}
