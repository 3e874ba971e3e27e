import React from 'react';
import { translated } from '../../model/translated.js';
import { useTrans } from './scope.js';

/** Text in which backticks mark code, shown as it is. */
export function MarkedText({ text }: { text: string }): React.JSX.Element {
  return (
    <>
      {text
        .split(/`([^`]+)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </>
  );
}

/** The rules' text, which has translations. */
export function Prose({ text }: { text: string }): React.JSX.Element {
  return <MarkedText text={translated(text, useTrans())} />;
}

/** The kernel's own sentences, which are always English. */
export function KernelProse({ text }: { text: string }): React.JSX.Element {
  return (
    <span lang="en">
      <MarkedText text={text} />
    </span>
  );
}
