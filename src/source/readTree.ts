import { argumentsOf, listOf, parametersOf } from './readExpression.js';
import { isDecorator } from './readPiece.js';
import { splitCell, type Piece } from './splitCell.js';
import { completeHeader, nameOf, parse, splitAt, type Node } from './syntax.js';
import type { Branch, Form } from './tree.js';
import type { Statement } from './types.js';

/** Python itself refuses more than 100 levels of indentation. */
const MAX_NESTING = 100;

function formOfNode({ type, children }: Node): Form {
  const child = (wanted: string) => children.find(node => node.type === wanted);
  const runs = (separator: string) =>
    splitAt(
      children.filter(node => node.type !== 'TypeDef'),
      separator
    ).map(nodes => listOf(nodes));
  switch (type) {
    case 'AssignStatement': {
      const targets = runs('AssignOp');
      const value = targets.pop()!;
      return targets.length ? { type: 'assign', targets, value } : { type: 'plain' };
    }
    case 'UpdateStatement': {
      const [target, value] = runs('UpdateOp');
      return { type: 'update', target: target!, value: value! };
    }
    case 'DeleteStatement':
      return { type: 'delete', target: listOf(children.slice(1)) };
    case 'ForStatement': {
      const [target, source] = runs('in');
      return { type: 'for', target: target!, source: source! };
    }
    case 'FunctionDefinition': {
      const parameters = parametersOf(child('ParamList'));
      return { type: 'function', name: nameOf(child('VariableName')!), parameters };
    }
    case 'ClassDefinition': {
      const list = child('ArgList');
      const bases = list ? argumentsOf(list).args : [];
      return { type: 'class', name: nameOf(child('VariableName')!), bases };
    }
    case 'ScopeStatement': {
      const names = children.filter(node => node.type === 'VariableName').map(nameOf);
      return child('nonlocal') ? { type: 'nonlocal', names } : { type: 'plain' };
    }
    case 'ReturnStatement':
      return { type: 'return', value: listOf(children.slice(1)) };
    case 'YieldStatement': {
      const value = listOf(children.slice(1));
      const each = child('from') ? ({ type: 'spread', of: value } as const) : value;
      return { type: 'expression', value: { type: 'yield', value: each } };
    }
    case 'BreakStatement':
    case 'ContinueStatement':
      return { type: 'jump' };
    case 'AssertStatement':
    case 'RaiseStatement':
    case 'PrintStatement': {
      const operands = [listOf(children.slice(1))];
      return { type: 'expression', value: { type: 'operation', operator: 'f', operands } };
    }
    case 'ExpressionStatement':
      return { type: 'expression', value: listOf(children) };
    default:
      return { type: 'plain' };
  }
}

function formOf(piece: Piece, { certainty }: Statement): Form {
  const { keyword, code } = piece;
  if (certainty !== 'exact') {
    return { type: 'unparsed' };
  }
  const text = keyword ? completeHeader(keyword, code) : code.slice(Number(isDecorator(piece)));
  try {
    const [node] = parse(text || 'pass').root.children;
    const form = formOfNode(node!);
    if (isDecorator(piece) && form.type === 'expression') {
      return { type: 'decorator', value: form.value };
    }
    if (keyword && !/^(?:def|class|for)$/.test(keyword)) {
      return { type: 'block', keyword, value: 'value' in form ? form.value : listOf([]) };
    }
    return form;
  } catch {
    return { type: 'unparsed' };
  }
}

/** The top-level statements of a cell. `statements` is what `readCell` gives for it. */
export function readTree(cell: string, statements: readonly Statement[]): Branch[] {
  const source = cell.replace(/\r\n?/g, '\n');
  const top: Branch[] = [];
  const open: { indent: number; branch: Branch }[] = [];
  let count = 0;
  for (const piece of splitCell(source)) {
    const statement = statements[count++];
    if (!statement) {
      break;
    }
    const isRest = statement.certainty === 'unread';
    while (open.length && (isRest || open.at(-1)!.indent >= piece.indent)) {
      open.pop();
    }
    const end = isRest ? source.length : piece.end;
    const branch = { statement, form: formOf(piece, statement), body: [], start: piece.start, end };
    (open.at(-1)?.branch.body ?? top).push(branch);
    open.forEach(outer => (outer.branch.end = end));
    // The body of a cell magic counts as the cell's own.
    const opens = piece.keyword ?? (piece.magic?.kind === 'line' && !piece.code);
    if (opens && open.length < MAX_NESTING) {
      open.push({ indent: piece.indent, branch });
    }
  }
  return top;
}
