import { MAX_EVIDENCE, sameEvidence } from '../evidence.js';
import { evidenceText } from './explain.js';
import type { Sighting } from './matchers.js';
import type { Diagnosis, Variant } from '../rule.js';
import { RULES } from '../rules/index.js';

interface Entry {
  /** The variant as it was first seen as a warning, a printed error or a raised one. */
  variant: Variant;
  form: string;
  diagnosis: Diagnosis;
  order: number;
  lastSeen: number;
}

/** Counts sightings in a space that the catalogue bounds, however long the input is. */
export class Tally {
  private _entries: Entry[] = [];

  /** `position` tells messages apart, since several cues lead to the same one. */
  add(sighting: Sighting, position: number, explain: () => Diagnosis): void {
    const { rule, variant, warning, raised, voice } = sighting;
    if (voice === 'handled') {
      // The tries that failed before it are handled too.
      this._entries = this._entries.filter(
        ({ diagnosis }) =>
          diagnosis.voice !== 'report' || diagnosis.family !== rule.family || diagnosis.sticky
      );
    }
    // A warning opens nothing, and may still explain a later failure.
    if (voice === 'mention' || (voice === 'handled' && !warning)) {
      return;
    }
    const form = `${warning ? 'warning' : raised ? 'raised' : 'printed'} ${voice}`;
    let entry = this._entries.find(other => other.variant === variant && other.form === form);
    if (!entry) {
      // On one line, the catalogue's order decides.
      const order = position + RULES.indexOf(rule) / RULES.length;
      entry = { variant, form, diagnosis: explain(), order, lastSeen: -1 };
      this._entries.push(entry);
    }
    if (entry.lastSeen !== position) {
      entry.lastSeen = position;
      const { evidence } = entry.diagnosis;
      const seen = { text: evidenceText(sighting.message), count: 0 };
      const same = evidence.find(other => sameEvidence(other, seen));
      if (!same && evidence.length < MAX_EVIDENCE) {
        evidence.push(seen);
      }
      (same ?? seen).count++;
    }
  }

  copy(): Tally {
    const copy = new Tally();
    copy._entries = this._entries.map(entry => ({
      ...entry,
      diagnosis: {
        ...entry.diagnosis,
        evidence: entry.diagnosis.evidence.map(item => ({ ...item }))
      }
    }));
    return copy;
  }

  /** In the order of the text. */
  diagnoses(): Diagnosis[] {
    return [...this._entries].sort((a, b) => a.order - b.order).map(entry => entry.diagnosis);
  }
}
