import allocator from '../../jupyterlab_cuda_triage/agent/allocator.py';
import anomaly from '../../jupyterlab_cuda_triage/agent/anomaly.py';
import cpu_run from '../../jupyterlab_cuda_triage/agent/cpu_run.py';
import device_probe from '../../jupyterlab_cuda_triage/agent/device_probe.py';
import entry from '../../jupyterlab_cuda_triage/agent/entry.py';
import environment from '../../jupyterlab_cuda_triage/agent/environment.py';
import files from '../../jupyterlab_cuda_triage/agent/files.py';
import files_authors from '../../jupyterlab_cuda_triage/agent/files_authors.py';
import files_children from '../../jupyterlab_cuda_triage/agent/files_children.py';
import files_claims from '../../jupyterlab_cuda_triage/agent/files_claims.py';
import files_code from '../../jupyterlab_cuda_triage/agent/files_code.py';
import files_compare from '../../jupyterlab_cuda_triage/agent/files_compare.py';
import files_finish from '../../jupyterlab_cuda_triage/agent/files_finish.py';
import files_guardian from '../../jupyterlab_cuda_triage/agent/files_guardian.py';
import files_handles from '../../jupyterlab_cuda_triage/agent/files_handles.py';
import files_hooks from '../../jupyterlab_cuda_triage/agent/files_hooks.py';
import files_journal from '../../jupyterlab_cuda_triage/agent/files_journal.py';
import files_leases from '../../jupyterlab_cuda_triage/agent/files_leases.py';
import files_leftovers from '../../jupyterlab_cuda_triage/agent/files_leftovers.py';
import files_locks from '../../jupyterlab_cuda_triage/agent/files_locks.py';
import files_natives from '../../jupyterlab_cuda_triage/agent/files_natives.py';
import files_places from '../../jupyterlab_cuda_triage/agent/files_places.py';
import files_plan from '../../jupyterlab_cuda_triage/agent/files_plan.py';
import files_processes from '../../jupyterlab_cuda_triage/agent/files_processes.py';
import files_programs from '../../jupyterlab_cuda_triage/agent/files_programs.py';
import files_restore from '../../jupyterlab_cuda_triage/agent/files_restore.py';
import files_scope from '../../jupyterlab_cuda_triage/agent/files_scope.py';
import files_selection from '../../jupyterlab_cuda_triage/agent/files_selection.py';
import files_shell from '../../jupyterlab_cuda_triage/agent/files_shell.py';
import files_state from '../../jupyterlab_cuda_triage/agent/files_state.py';
import files_store from '../../jupyterlab_cuda_triage/agent/files_store.py';
import files_survey from '../../jupyterlab_cuda_triage/agent/files_survey.py';
import files_times from '../../jupyterlab_cuda_triage/agent/files_times.py';
import files_watch from '../../jupyterlab_cuda_triage/agent/files_watch.py';
import guards from '../../jupyterlab_cuda_triage/agent/guards.py';
import holders from '../../jupyterlab_cuda_triage/agent/holders.py';
import hooks from '../../jupyterlab_cuda_triage/agent/hooks.py';
import identity from '../../jupyterlab_cuda_triage/agent/identity.py';
import in_force from '../../jupyterlab_cuda_triage/agent/in_force.py';
import index_checks from '../../jupyterlab_cuda_triage/agent/index_checks.py';
import interrupts from '../../jupyterlab_cuda_triage/agent/interrupts.py';
import last_error from '../../jupyterlab_cuda_triage/agent/last_error.py';
import leftovers from '../../jupyterlab_cuda_triage/agent/leftovers.py';
import libraries from '../../jupyterlab_cuda_triage/agent/libraries.py';
import metadata from '../../jupyterlab_cuda_triage/agent/metadata.py';
import own_client from '../../jupyterlab_cuda_triage/agent/own_client.py';
import own_threads from '../../jupyterlab_cuda_triage/agent/own_threads.py';
import past_cells from '../../jupyterlab_cuda_triage/agent/past_cells.py';
import records from '../../jupyterlab_cuda_triage/agent/records.py';
import replay from '../../jupyterlab_cuda_triage/agent/replay.py';
import replay_record from '../../jupyterlab_cuda_triage/agent/replay_record.py';
import replay_run from '../../jupyterlab_cuda_triage/agent/replay_run.py';
import setup_facts from '../../jupyterlab_cuda_triage/agent/setup_facts.py';
import snapshot from '../../jupyterlab_cuda_triage/agent/snapshot.py';
import step_outcome from '../../jupyterlab_cuda_triage/agent/step_outcome.py';
import suspects from '../../jupyterlab_cuda_triage/agent/suspects.py';
import upgrade from '../../jupyterlab_cuda_triage/agent/upgrade.py';
import value_checks from '../../jupyterlab_cuda_triage/agent/value_checks.py';
import versions from '../../jupyterlab_cuda_triage/agent/versions.py';

/** The agent's modules by name. A test holds this list to the folder. */
export const SOURCES = {
  allocator,
  anomaly,
  cpu_run,
  device_probe,
  entry,
  environment,
  files,
  files_authors,
  files_children,
  files_claims,
  files_code,
  files_compare,
  files_finish,
  files_guardian,
  files_handles,
  files_hooks,
  files_journal,
  files_leases,
  files_leftovers,
  files_locks,
  files_natives,
  files_places,
  files_plan,
  files_processes,
  files_programs,
  files_restore,
  files_scope,
  files_selection,
  files_shell,
  files_state,
  files_store,
  files_survey,
  files_times,
  files_watch,
  guards,
  holders,
  hooks,
  identity,
  in_force,
  index_checks,
  interrupts,
  last_error,
  leftovers,
  libraries,
  metadata,
  own_client,
  own_threads,
  past_cells,
  records,
  replay,
  replay_record,
  replay_run,
  setup_facts,
  snapshot,
  step_outcome,
  suspects,
  upgrade,
  value_checks,
  versions
};
