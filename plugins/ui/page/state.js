// All that the page shows. Whoever changes it calls `changed`.

/** What starts afresh with each package. */
export function blank() {
  return {
    version: '',
    /** @type {Graph | null} */ graph: null,
    isValidating: false,
    /** @type {Run[]} */ runs: [],
    runId: '',
    /** @type {RunDetail | null} */ run: null,
    /** @type {Map<string, RunDetail>} runs that have ended, for the trends */ pastRuns: new Map(),
    isStarting: false,
    view: 'control',
    flow: '',
    /** @type {Choice | null} */ choice: null,
    /** @type {number | null} null fits the drawing to its pane */ zoom: null,
    /** @type {'problems' | 'messages' | number} a number is one of the run's taps */ panel: 'problems',
    /** @type {TappedRows | null} */ tapped: null,
    refusal: '',
  };
}

export const state = {
  /** @type {string[]} */ packages: [],
  package: 0,
  /** @type {TapRequest[][]} for each package, the taps that its next runs get */ plans: [],
  isConnected: true,
  ...blank(),
};

export function changed() {
  document.dispatchEvent(new Event('statechange'));
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  changed();
}

/** @param {string} task @param {string} output */
export function plannedTap(task, output) {
  return state.plans[state.package].find((tap) => tap.task === task && tap.output === output);
}
