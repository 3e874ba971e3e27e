import type { Diagnosis } from '../diagnosis/rule.js';

/**
 * Whether an incident has left CUDA unusable in its process. That takes a raised error, the
 * kernel's own assertion lines or its log. Other printed text may have come from anywhere.
 */
export function brokeKernel(incident: { findings: [Diagnosis, ...Diagnosis[]] } | null): boolean {
  const first = incident?.findings[0];
  return first !== undefined && first.sticky && !first.unproven;
}
