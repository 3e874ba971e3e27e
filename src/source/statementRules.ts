import { visitArguments, visitParameters } from './expressionRules.js';
import { importsOf } from './imports.js';
import { Scope } from './scope.js';
import { dottedName, nameOf, splitAt, type Node } from './syntax.js';
import type { Value } from './types.js';
import type { Rule, Walk } from './walk.js';

const UNPACKS = new Set(['TupleExpression', 'ArrayExpression']);

const isName = ({ type }: Node) => type === 'VariableName';

function noteAssignment(node: Node, value: Value | null, walk: Walk): void {
  const [object, subscript] = node.children;
  const index = subscript?.type === 'Subscript' ? subscript.children.slice(1, -1) : [];
  const key = index.length ? walk.values.of(index) : null;
  const target = dottedName(key ? object! : node);
  if (target) {
    walk.facts.assignments.push({ target, key, value });
  }
}

function noteDefaults({ children }: Node, walk: Walk): void {
  for (const parameter of splitAt(children.slice(1, -1), ',')) {
    const [[name] = [], value] = splitAt(parameter, 'AssignOp');
    if (name && value) {
      walk.facts.defaults.push({ name: nameOf(name), value: walk.values.of(value) });
    }
  }
}

/** Reads `def`, `class` and `type`, each of which binds its first name. */
const definition: Rule = ({ type, children }, walk, scope) => {
  const name = children.find(isName);
  const generic = children.some(node => node.type === 'TypeParamList');
  const outside = generic ? new Scope('inline', scope) : scope;
  const inside = new Scope(type === 'ClassDefinition' ? 'class' : 'function', outside);
  for (const node of children) {
    if (node === name) {
      walk.use(node, scope, 'bind');
    } else if (node.type === 'ParamList') {
      visitParameters(node, walk, outside, inside);
      noteDefaults(node, walk);
    } else if (node.type === 'ArgList') {
      visitArguments(node, walk, outside);
    } else {
      walk.visit([node], outside);
    }
  }
  walk.body = inside;
};

/** For a node that binds its names, and holds other nodes that are read. */
const bindNames: Rule = ({ children }, walk, scope) =>
  children.forEach(node => walk.visit([node], scope, isName(node) ? 'bind' : 'read'));

export const STATEMENT_RULES: Record<string, Rule> = {
  FunctionDefinition: definition,
  ClassDefinition: definition,
  TypeDefinition: definition,
  TypeParam: bindNames,
  AsPattern: bindNames,

  CapturePattern(node, walk, scope) {
    if (node.text !== '_') {
      walk.use(node, scope, 'bind');
    }
  },

  // The parser calls every part of `torch.Tensor(x)` a variable.
  ClassPattern: ({ children }, walk, scope) => walk.visit([children[0]!, children.at(-1)!], scope),

  KeywordPattern: ({ children }, walk, scope) => walk.visit(children.slice(1), scope),

  AssignStatement({ children }, walk, scope) {
    const annotation = children.filter(({ type }) => type === 'TypeDef');
    const targets = splitAt(
      children.filter(({ type }) => type !== 'TypeDef'),
      'AssignOp'
    );
    const value = targets.length > 1 ? targets.pop() : undefined;
    walk.visit([...annotation, ...(value ?? [])], scope);
    if (!value) {
      targets.flat().forEach(node => {
        if (isName(node)) {
          walk.declare(node, scope);
        } else {
          walk.visit([node], scope);
        }
      });
      return;
    }
    const [assigned, whole] = [walk.values.of(value), walk.values.of(children)];
    for (const target of targets) {
      walk.visit(target, scope, 'bind');
      const parts = target.flatMap(node => (UNPACKS.has(node.type) ? node.children : [node]));
      parts.forEach(node => noteAssignment(node, parts.length === 1 ? assigned : whole, walk));
    }
  },

  UpdateStatement({ children }, walk, scope) {
    walk.visit(children.slice(0, 1), scope);
    walk.visit(children.slice(0, 1).filter(isName), scope, 'bind');
    walk.visit(children.slice(1), scope);
    noteAssignment(children[0]!, walk.values.of(children), walk);
  },

  DeleteStatement({ children }, walk, scope) {
    walk.visit(children, scope, 'delete');
    children.forEach(node => noteAssignment(node, null, walk));
  },

  ForStatement({ children }, walk, scope) {
    const [targets = [], ...rest] = splitAt(children, 'in');
    walk.visit(targets, scope, 'bind');
    walk.visit(rest.flat(), scope);
  },

  ImportStatement(node, walk, scope) {
    node.children.filter(isName).forEach(name => walk.mention(name));
    for (const imported of importsOf(node)) {
      walk.facts.imports.push(imported);
      if (imported.boundAs) {
        walk.use({ text: imported.boundAs }, scope, 'bind');
      }
    }
  },

  ScopeStatement({ children }, walk, scope) {
    for (const node of children.filter(isName)) {
      // A `nonlocal` name belongs to some function, which is all that matters here.
      if (children[0]!.type === 'global') {
        scope.addGlobal(walk.mention(node));
      } else {
        walk.declare(node, scope);
      }
    }
  }
};
