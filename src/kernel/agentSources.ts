import allocator from '../../jupyterlab_cuda_triage/agent/allocator.py';
import anomaly from '../../jupyterlab_cuda_triage/agent/anomaly.py';
import carry from '../../jupyterlab_cuda_triage/agent/carry.py';
import carry_arrays from '../../jupyterlab_cuda_triage/agent/carry_arrays.py';
import carry_classes from '../../jupyterlab_cuda_triage/agent/carry_classes.py';
import carry_environment from '../../jupyterlab_cuda_triage/agent/carry_environment.py';
import carry_file from '../../jupyterlab_cuda_triage/agent/carry_file.py';
import carry_folder from '../../jupyterlab_cuda_triage/agent/carry_folder.py';
import carry_frames from '../../jupyterlab_cuda_triage/agent/carry_frames.py';
import carry_functions from '../../jupyterlab_cuda_triage/agent/carry_functions.py';
import carry_globals from '../../jupyterlab_cuda_triage/agent/carry_globals.py';
import carry_guard from '../../jupyterlab_cuda_triage/agent/carry_guard.py';
import carry_imports from '../../jupyterlab_cuda_triage/agent/carry_imports.py';
import carry_losses from '../../jupyterlab_cuda_triage/agent/carry_losses.py';
import carry_measure from '../../jupyterlab_cuda_triage/agent/carry_measure.py';
import carry_memory from '../../jupyterlab_cuda_triage/agent/carry_memory.py';
import carry_names from '../../jupyterlab_cuda_triage/agent/carry_names.py';
import carry_objects from '../../jupyterlab_cuda_triage/agent/carry_objects.py';
import carry_opcodes from '../../jupyterlab_cuda_triage/agent/carry_opcodes.py';
import carry_pickler from '../../jupyterlab_cuda_triage/agent/carry_pickler.py';
import carry_progress from '../../jupyterlab_cuda_triage/agent/carry_progress.py';
import carry_random from '../../jupyterlab_cuda_triage/agent/carry_random.py';
import carry_reaper from '../../jupyterlab_cuda_triage/agent/carry_reaper.py';
import carry_restore from '../../jupyterlab_cuda_triage/agent/carry_restore.py';
import carry_save from '../../jupyterlab_cuda_triage/agent/carry_save.py';
import carry_survey from '../../jupyterlab_cuda_triage/agent/carry_survey.py';
import carry_survey_kinds from '../../jupyterlab_cuda_triage/agent/carry_survey_kinds.py';
import carry_survey_memory from '../../jupyterlab_cuda_triage/agent/carry_survey_memory.py';
import carry_survey_walk from '../../jupyterlab_cuda_triage/agent/carry_survey_walk.py';
import carry_tensors from '../../jupyterlab_cuda_triage/agent/carry_tensors.py';
import carry_texts from '../../jupyterlab_cuda_triage/agent/carry_texts.py';
import carry_unpickler from '../../jupyterlab_cuda_triage/agent/carry_unpickler.py';
import cause from '../../jupyterlab_cuda_triage/agent/cause.py';
import cause_blocks from '../../jupyterlab_cuda_triage/agent/cause_blocks.py';
import cause_calls from '../../jupyterlab_cuda_triage/agent/cause_calls.py';
import cause_case from '../../jupyterlab_cuda_triage/agent/cause_case.py';
import cause_check from '../../jupyterlab_cuda_triage/agent/cause_check.py';
import cause_code from '../../jupyterlab_cuda_triage/agent/cause_code.py';
import cause_columns from '../../jupyterlab_cuda_triage/agent/cause_columns.py';
import cause_edits from '../../jupyterlab_cuda_triage/agent/cause_edits.py';
import cause_elimination from '../../jupyterlab_cuda_triage/agent/cause_elimination.py';
import cause_fields from '../../jupyterlab_cuda_triage/agent/cause_fields.py';
import cause_findings from '../../jupyterlab_cuda_triage/agent/cause_findings.py';
import cause_fixes from '../../jupyterlab_cuda_triage/agent/cause_fixes.py';
import cause_isolation from '../../jupyterlab_cuda_triage/agent/cause_isolation.py';
import cause_judge from '../../jupyterlab_cuda_triage/agent/cause_judge.py';
import cause_links from '../../jupyterlab_cuda_triage/agent/cause_links.py';
import cause_loaders from '../../jupyterlab_cuda_triage/agent/cause_loaders.py';
import cause_matching from '../../jupyterlab_cuda_triage/agent/cause_matching.py';
import cause_memory from '../../jupyterlab_cuda_triage/agent/cause_memory.py';
import cause_names from '../../jupyterlab_cuda_triage/agent/cause_names.py';
import cause_origins from '../../jupyterlab_cuda_triage/agent/cause_origins.py';
import cause_report from '../../jupyterlab_cuda_triage/agent/cause_report.py';
import cause_rows from '../../jupyterlab_cuda_triage/agent/cause_rows.py';
import cause_scope from '../../jupyterlab_cuda_triage/agent/cause_scope.py';
import cause_search from '../../jupyterlab_cuda_triage/agent/cause_search.py';
import cause_site from '../../jupyterlab_cuda_triage/agent/cause_site.py';
import cause_sweep from '../../jupyterlab_cuda_triage/agent/cause_sweep.py';
import cause_trainers from '../../jupyterlab_cuda_triage/agent/cause_trainers.py';
import cause_turns from '../../jupyterlab_cuda_triage/agent/cause_turns.py';
import cause_variables from '../../jupyterlab_cuda_triage/agent/cause_variables.py';
import cause_walk from '../../jupyterlab_cuda_triage/agent/cause_walk.py';
import cause_wording from '../../jupyterlab_cuda_triage/agent/cause_wording.py';
import cause_workers from '../../jupyterlab_cuda_triage/agent/cause_workers.py';
import cause_writes from '../../jupyterlab_cuda_triage/agent/cause_writes.py';
import cpu_run from '../../jupyterlab_cuda_triage/agent/cpu_run.py';
import cpu_run_asserts from '../../jupyterlab_cuda_triage/agent/cpu_run_asserts.py';
import cpu_run_blame from '../../jupyterlab_cuda_triage/agent/cpu_run_blame.py';
import cpu_run_calls from '../../jupyterlab_cuda_triage/agent/cpu_run_calls.py';
import cpu_run_copies from '../../jupyterlab_cuda_triage/agent/cpu_run_copies.py';
import cpu_run_cuda from '../../jupyterlab_cuda_triage/agent/cpu_run_cuda.py';
import cpu_run_precision from '../../jupyterlab_cuda_triage/agent/cpu_run_precision.py';
import cpu_run_trainers from '../../jupyterlab_cuda_triage/agent/cpu_run_trainers.py';
import device_probe from '../../jupyterlab_cuda_triage/agent/device_probe.py';
import entry from '../../jupyterlab_cuda_triage/agent/entry.py';
import environment from '../../jupyterlab_cuda_triage/agent/environment.py';
import explanations from '../../jupyterlab_cuda_triage/agent/explanations.py';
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
import library_paths from '../../jupyterlab_cuda_triage/agent/library_paths.py';
import metadata from '../../jupyterlab_cuda_triage/agent/metadata.py';
import mismatch from '../../jupyterlab_cuda_triage/agent/mismatch.py';
import mismatch_arguments from '../../jupyterlab_cuda_triage/agent/mismatch_arguments.py';
import mismatch_attributes from '../../jupyterlab_cuda_triage/agent/mismatch_attributes.py';
import mismatch_fixes from '../../jupyterlab_cuda_triage/agent/mismatch_fixes.py';
import mismatch_gpus from '../../jupyterlab_cuda_triage/agent/mismatch_gpus.py';
import mismatch_losses from '../../jupyterlab_cuda_triage/agent/mismatch_losses.py';
import mismatch_modules from '../../jupyterlab_cuda_triage/agent/mismatch_modules.py';
import mismatch_operands from '../../jupyterlab_cuda_triage/agent/mismatch_operands.py';
import mismatch_tensors from '../../jupyterlab_cuda_triage/agent/mismatch_tensors.py';
import mismatch_trail from '../../jupyterlab_cuda_triage/agent/mismatch_trail.py';
import own_client from '../../jupyterlab_cuda_triage/agent/own_client.py';
import own_threads from '../../jupyterlab_cuda_triage/agent/own_threads.py';
import past_cells from '../../jupyterlab_cuda_triage/agent/past_cells.py';
import probe_runs from '../../jupyterlab_cuda_triage/agent/probe_runs.py';
import records from '../../jupyterlab_cuda_triage/agent/records.py';
import replay from '../../jupyterlab_cuda_triage/agent/replay.py';
import replay_kept from '../../jupyterlab_cuda_triage/agent/replay_kept.py';
import replay_record from '../../jupyterlab_cuda_triage/agent/replay_record.py';
import replay_run from '../../jupyterlab_cuda_triage/agent/replay_run.py';
import scene from '../../jupyterlab_cuda_triage/agent/scene.py';
import scene_bindings from '../../jupyterlab_cuda_triage/agent/scene_bindings.py';
import scene_source from '../../jupyterlab_cuda_triage/agent/scene_source.py';
import scene_stop from '../../jupyterlab_cuda_triage/agent/scene_stop.py';
import scene_values from '../../jupyterlab_cuda_triage/agent/scene_values.py';
import scene_wording from '../../jupyterlab_cuda_triage/agent/scene_wording.py';
import setup_facts from '../../jupyterlab_cuda_triage/agent/setup_facts.py';
import shadow from '../../jupyterlab_cuda_triage/agent/shadow.py';
import shadow_origins from '../../jupyterlab_cuda_triage/agent/shadow_origins.py';
import shadow_patches from '../../jupyterlab_cuda_triage/agent/shadow_patches.py';
import shadow_random from '../../jupyterlab_cuda_triage/agent/shadow_random.py';
import shadow_tensors from '../../jupyterlab_cuda_triage/agent/shadow_tensors.py';
import shadow_trace from '../../jupyterlab_cuda_triage/agent/shadow_trace.py';
import shortage from '../../jupyterlab_cuda_triage/agent/shortage.py';
import shortage_copies from '../../jupyterlab_cuda_triage/agent/shortage_copies.py';
import shortage_figures from '../../jupyterlab_cuda_triage/agent/shortage_figures.py';
import shortage_graphs from '../../jupyterlab_cuda_triage/agent/shortage_graphs.py';
import shortage_growth from '../../jupyterlab_cuda_triage/agent/shortage_growth.py';
import shortage_kept from '../../jupyterlab_cuda_triage/agent/shortage_kept.py';
import shortage_ledger from '../../jupyterlab_cuda_triage/agent/shortage_ledger.py';
import shortage_phase from '../../jupyterlab_cuda_triage/agent/shortage_phase.py';
import shortage_step from '../../jupyterlab_cuda_triage/agent/shortage_step.py';
import shortage_weights from '../../jupyterlab_cuda_triage/agent/shortage_weights.py';
import snapshot from '../../jupyterlab_cuda_triage/agent/snapshot.py';
import step_outcome from '../../jupyterlab_cuda_triage/agent/step_outcome.py';
import suspects from '../../jupyterlab_cuda_triage/agent/suspects.py';
import tensor_walk from '../../jupyterlab_cuda_triage/agent/tensor_walk.py';
import upgrade from '../../jupyterlab_cuda_triage/agent/upgrade.py';
import value_checks from '../../jupyterlab_cuda_triage/agent/value_checks.py';
import versions from '../../jupyterlab_cuda_triage/agent/versions.py';
import wheel_pins from '../../jupyterlab_cuda_triage/agent/wheel_pins.py';
import wheels from '../../jupyterlab_cuda_triage/agent/wheels.py';

/** The agent's modules by name. A test holds this list to the folder. */
export const SOURCES = {
  allocator,
  anomaly,
  carry,
  carry_arrays,
  carry_classes,
  carry_environment,
  carry_file,
  carry_folder,
  carry_frames,
  carry_functions,
  carry_globals,
  carry_guard,
  carry_imports,
  carry_losses,
  carry_measure,
  carry_memory,
  carry_names,
  carry_objects,
  carry_opcodes,
  carry_pickler,
  carry_progress,
  carry_random,
  carry_reaper,
  carry_restore,
  carry_save,
  carry_survey,
  carry_survey_kinds,
  carry_survey_memory,
  carry_survey_walk,
  carry_tensors,
  carry_texts,
  carry_unpickler,
  cause,
  cause_blocks,
  cause_calls,
  cause_case,
  cause_check,
  cause_code,
  cause_columns,
  cause_edits,
  cause_elimination,
  cause_fields,
  cause_findings,
  cause_fixes,
  cause_isolation,
  cause_judge,
  cause_links,
  cause_loaders,
  cause_matching,
  cause_memory,
  cause_names,
  cause_origins,
  cause_report,
  cause_rows,
  cause_scope,
  cause_search,
  cause_site,
  cause_sweep,
  cause_trainers,
  cause_turns,
  cause_variables,
  cause_walk,
  cause_wording,
  cause_workers,
  cause_writes,
  cpu_run,
  cpu_run_asserts,
  cpu_run_blame,
  cpu_run_calls,
  cpu_run_copies,
  cpu_run_cuda,
  cpu_run_precision,
  cpu_run_trainers,
  device_probe,
  entry,
  environment,
  explanations,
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
  library_paths,
  metadata,
  mismatch,
  mismatch_arguments,
  mismatch_attributes,
  mismatch_fixes,
  mismatch_gpus,
  mismatch_losses,
  mismatch_modules,
  mismatch_operands,
  mismatch_tensors,
  mismatch_trail,
  own_client,
  own_threads,
  past_cells,
  probe_runs,
  records,
  replay,
  replay_kept,
  replay_record,
  replay_run,
  scene,
  scene_bindings,
  scene_source,
  scene_stop,
  scene_values,
  scene_wording,
  setup_facts,
  shadow,
  shadow_origins,
  shadow_patches,
  shadow_random,
  shadow_tensors,
  shadow_trace,
  shortage,
  shortage_copies,
  shortage_figures,
  shortage_graphs,
  shortage_growth,
  shortage_kept,
  shortage_ledger,
  shortage_phase,
  shortage_step,
  shortage_weights,
  snapshot,
  step_outcome,
  suspects,
  tensor_walk,
  upgrade,
  value_checks,
  versions,
  wheel_pins,
  wheels
};
