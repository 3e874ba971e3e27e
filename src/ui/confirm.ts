import { Dialog, showDialog } from '@jupyterlab/apputils';
import type { Question } from '../steps/host.js';

let isOpen = false;

/** The second click of a double click would land on the new dialog, and answer or close it. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) {
    event.stopPropagation();
  }
}

/** Asks one question at a time, because JupyterLab would queue a second dialog behind the first. */
export async function confirm<Answer>({
  title,
  body,
  choices,
  cancelByDefault,
  checkbox
}: Question<Answer>): Promise<Answer | null> {
  if (isOpen) {
    return null;
  }
  const buttons = [
    Dialog.cancelButton(),
    ...choices.map(({ label, safe }) => (safe ? Dialog.okButton : Dialog.warnButton)({ label }))
  ];
  const defaultButton = cancelByDefault
    ? 0
    : choices.findIndex(({ safe }) => safe) + 1 || choices.length;
  isOpen = true;
  window.addEventListener('click', ignoreRepeatedClick, true);
  try {
    const { button, isChecked } = await showDialog({
      ...{ title, body: body.join(' '), buttons, defaultButton },
      checkbox: checkbox && { label: checkbox.label, checked: checkbox.checked }
    });
    if (button.accept) {
      checkbox?.onAccept(Boolean(isChecked));
    }
    return (button.accept && choices.find(({ label }) => label === button.label)?.answer) || null;
  } finally {
    window.removeEventListener('click', ignoreRepeatedClick, true);
    isOpen = false;
  }
}
