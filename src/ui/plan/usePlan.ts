// Which plans there are for an incident, and the one that the user is looking at.
import { useMemo, useState } from 'react';
import { lastCount } from '../../model/history.js';
import { isArmed } from '../../model/inForce.js';
import type { Incident } from '../../model/investigation.js';
import { isFromCpuRun, lineageOf, pathTo } from '../../model/lineage.js';
import type { Mode } from '../../model/modes.js';
import {
  makePlan,
  possibleOrders,
  totalDuration,
  type Order,
  type Plan,
  type PlannedCell
} from '../../model/plan/plan.js';
import { remadeBy, setSince, uninvolved } from '../../model/plan/remade.js';
import { canStartFromKept, shortPlan } from '../../model/plan/shortPlan.js';
import { fellShort } from '../../model/pastReplays.js';
import { attemptsOn } from '../../model/tried.js';
import type { VariablesSurvey } from '../../protocol/carry.js';
import type { KernelService } from '../../service/kernelService.js';
import { carriesGpu } from '../../steps/carrying.js';
import { useKeeps } from '../carry/keepVariables.js';
import { useSurvey } from '../carry/useSurvey.js';
import { useDocument } from '../common/scope.js';

/** After a full plan, a saved value is in memory beside the new one until it has replaced it. */
const MOST_LOADED_AGAIN = 2 ** 30;

export interface Planning {
  plan: Plan;
  /** The cells whose effects the replay has, whether it runs them or their variables are kept. */
  whole: PlannedCell[];
  orders: Order[];
  setPlan: (plan: Plan) => void;
  setOrder: (order: Order) => void;
  /** Whether the variables go over the restart. */
  keeps: boolean;
  /** Whether those on the GPU go too. */
  keepsGpu: boolean;
  survey: VariablesSurvey | null | undefined;
  /** The kernel has yet to say what it can keep, and the plan depends on that. */
  waiting: boolean;
  /** How long the steps took that the short plan leaves out. */
  timeSaved: number;
  /** The kept variables that the plan makes again, and those that get their values back after it. */
  remade: string[];
  givenBack: string[];
  /** A short replay has given no verdict, so another would not either. */
  afterShort: boolean;
}

export function usePlan(
  kernel: KernelService,
  incident: Incident,
  modes: readonly Mode[]
): Planning {
  const { codeCells } = useDocument();
  const { investigation } = kernel;
  const keeps = useKeeps() && investigation.history.at(-1)?.outcome !== 'running';
  const keepsGpu = carriesGpu(kernel, modes);
  const survey = useSurvey(keeps, keepsGpu, true);
  // What the CPU run has made is not what a GPU would have had.
  const mayBeShort =
    keeps &&
    !modes.some(({ fromStart }) => fromStart) &&
    !isArmed(kernel, 'cpu_run') &&
    !isFromCpuRun(investigation) &&
    canStartFromKept(investigation, incident);
  const count = lastCount(investigation);
  const short = useMemo(
    () => (mayBeShort && survey ? shortPlan(kernel.investigation, incident, survey) : null),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- only another cell changes what is needed
    [kernel, mayBeShort, survey, incident.id, count]
  );
  const planIn = (order: Order) =>
    order === 'needed' ? short! : makePlan(order, investigation, incident, codeCells);
  const fullOrders = possibleOrders(investigation, incident, codeCells);
  const [full] = useState(() => planIn(fullOrders[0] ?? 'as-run'));
  const [chosen, setChosen] = useState<{ plan: Plan; beside: Plan | null }>();
  const afterShort = attemptsOn(investigation, incident).some(
    ({ replay }) => replay && fellShort(replay)
  );
  // A short plan holds only for the variables that it was made for.
  const holds = chosen && (chosen.plan.order !== 'needed' || chosen.beside === short);
  const plan = holds ? chosen.plan : short && !afterShort ? short : full;
  const timeOf = ({ cells }: Plan) => totalDuration(cells.filter(({ run }) => run !== false));
  const setPlan = (next: Plan) => setChosen({ plan: next, beside: short });
  const lineage = lineageOf(investigation, investigation.process);
  // After a replay that ended clean, its last step stands in the failure's place.
  const failing = pathTo(investigation, incident).length - 1;
  const isOnPath = lineage[failing]?.source === incident.execution.source;
  const sources = lineage.map(({ source }) => source);
  // A plan from top to bottom may run edited cells, whose results are wanted.
  const aside =
    survey &&
    (plan.order === 'needed' || (plan.order === 'as-run' && survey.bytes < MOST_LOADED_AGAIN))
      ? uninvolved(sources, incident.execution.source, survey)
      : [];
  const givenBack =
    keeps && isOnPath ? [...new Set([...setSince(lineage, failing), ...aside])] : [];
  const steps = plan.cells.filter(({ run }) => run !== false);
  return {
    ...{ plan, setPlan, keeps, keepsGpu, survey, afterShort, givenBack },
    remade: keeps && survey ? remadeBy(steps, survey, givenBack) : [],
    orders: short ? ['needed', ...fullOrders] : fullOrders,
    whole: (plan.order === 'needed' ? full : plan).cells,
    setOrder: order => setPlan(planIn(order)),
    waiting: mayBeShort && survey === undefined,
    timeSaved: plan.order === 'needed' ? timeOf(full) - timeOf(plan) : 0
  };
}
