import { useEffect, useState } from 'react';
import { lastCount } from '../../model/history.js';
import type { VariablesSurvey } from '../../protocol/carry.js';
import type { KernelService } from '../../service/kernelService.js';
import { askSurvey } from '../../service/questions.js';
import { useDocument } from '../common/scope.js';

type Answer = VariablesSurvey | null;

/** Run All ends a cell every moment, and one question after the last will do. */
const QUIET_MS = 1000;

const latest = new WeakMap<KernelService, { occasion: string; answer: Promise<Answer> }>();

/** Several views want the same answer, and one question serves them until another cell has run. */
function surveyOn(kernel: KernelService, gpu: boolean, occasion: string): Promise<Answer> {
  if (latest.get(kernel)?.occasion !== occasion) {
    const answer = askSurvey(kernel, gpu).catch(() => (latest.delete(kernel), null));
    latest.set(kernel, { occasion, answer });
  }
  return latest.get(kernel)!.answer;
}

/**
 * The kernel's variables: undefined until it has answered, and null if it cannot. It is asked when
 * the view is shown and at each new failure. With `follows`, it is also asked after each cell.
 */
export function useSurvey(wanted: boolean, gpu: boolean, follows = false): Answer | undefined {
  const { kernel } = useDocument();
  const [known, setKnown] = useState<{ subject: string; survey: Answer }>();
  const { process, history, incident } = kernel?.investigation ?? {};
  const subject = [kernel?.id, process, gpu].join();
  const count = kernel ? lastCount(kernel.investigation) : 0;
  const isFree = wanted && history?.at(-1)?.outcome !== 'running' && !kernel?.status.progress;
  const cue = follows ? count : incident?.id;
  const [asked, setAsked] = useState<string>();
  const turn = [subject, cue].join();
  const isDue = isFree && asked !== turn;
  const isFirst = known?.subject !== subject;
  useEffect(() => {
    if (!isDue || !kernel) {
      return;
    }
    const ask = async () => {
      setAsked(turn);
      const survey = await surveyOn(kernel, gpu, [subject, count].join());
      setKnown({ subject, survey });
    };
    const timer = setTimeout(() => void ask(), isFirst || !follows ? 0 : QUIET_MS);
    return () => clearTimeout(timer);
  }, [kernel, isDue, isFirst, follows, gpu, subject, turn, count]);
  return isFirst ? undefined : known.survey;
}
