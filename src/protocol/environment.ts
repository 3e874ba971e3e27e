export const BLOCKING = 'CUDA_LAUNCH_BLOCKING';
export const ALLOCATOR = 'PYTORCH_CUDA_ALLOC_CONF';
export const NEWER_ALLOCATOR = 'PYTORCH_ALLOC_CONF';

/** What the server lets a request set by default. The list also serves where there is no server. */
export const USUAL_VARIABLES = [
  BLOCKING,
  'CUDA_VISIBLE_DEVICES',
  ALLOCATOR,
  'PYTORCH_NO_CUDA_MEMORY_CACHING',
  'CUBLAS_WORKSPACE_CONFIG',
  'TORCH_SHOW_CPP_STACKTRACES',
  'TORCH_DISABLE_ADDR2LINE',
  'NCCL_DEBUG',
  'XLA_PYTHON_CLIENT_PREALLOCATE',
  'TF_FORCE_GPU_ALLOW_GROWTH',
  'NUMBA_ENABLE_CUDASIM'
];

/** Environment variables. A value of null unsets its variable. */
export type Variables = Record<string, string | null>;

/** A module of the agent whose `arm` changes how PyTorch behaves in the kernel. */
export type Armable = 'guards' | 'eager' | 'first_nan' | 'anomaly' | 'cpu_run';

/** One change of a variable, as the kernel saw it happen. */
export interface VariableChange {
  value: string | null;
  /** The innermost line in a cell, by the cell's execution count. IPython 7 cannot tell it. */
  cell: { count: number; line: number } | null;
  /** Where it really was, if not in a cell. */
  file: { path: string; line: number } | null;
}

/** What has become of a variable since the kernel was first asked about it. */
export interface VariableWatch {
  first: { value: string | null; cudaStarted: boolean };
  /** The last change before CUDA started, and the first one after. */
  beforeStart: VariableChange | null;
  afterStart: VariableChange | null;
}

/** What is in force in the kernel, by its own account. */
export interface EnvironmentReading {
  /** False where the process cannot read the environment that it was launched with. */
  launchKnown: boolean;
  /** The value of CUDA_LAUNCH_BLOCKING at launch, and now. */
  atLaunch: string | null;
  now: string | null;
  cudaStarted: boolean;
  /** These three are absent from the readings in older hardware archives. */
  watch?: VariableWatch;
  cellsRun?: number;
  ranStartupCode?: boolean;
  gpus: string[];
  /** Those that are set, of the variables that were asked about. */
  variables: Record<string, string>;
  frameworks: string[];
  /** It was given the variables of the process before it. */
  restored?: boolean;
  windows: boolean;
  /** How things stood when the browser set the variables, in place of the server. */
  assignment: { cudaStarted: boolean; frameworkLoaded: boolean; variables?: Variables } | null;
  armed: Armable[];
}
