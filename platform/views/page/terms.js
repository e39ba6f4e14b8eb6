// What the page calls the record's names.

const STALL_MEANINGS = {
  selected: 'A warp issued an instruction',
  not_selected: 'Ready, but another warp issued',
  wait: 'Waiting for a result of fixed latency',
  long_scoreboard: 'Waiting for global, local or texture memory',
  short_scoreboard: 'Waiting for shared memory, a cached constant or a special function',
  imc_miss: 'Waiting for a constant that was not cached',
  barrier: 'Waiting for other warps at a barrier',
  branch_resolving: 'Waiting for the target of a branch',
  membar: 'Waiting at a memory fence',
  sleeping: 'Asleep',
  no_instruction: 'Its block is being started',
  math_pipe_throttle: 'The arithmetic unit is busy',
  lg_throttle: 'The queue for global and local memory is full',
  tex_throttle: 'The queue for textures is full',
  mio_throttle: 'The load/store pipeline is busy',
};

const LABELS = {
  selected: 'Issued',
  imc_miss: 'Constant miss',
  lg_throttle: 'LG throttle',
  mio_throttle: 'MIO throttle',
  special: 'Special functions',
  load_store: 'Load/store',
  shared: 'Shared memory',
  constant: 'Constant cache',
  noc: 'NoC',
};

export const stallMeaning = stall => STALL_MEANINGS[stall];

/** For a stall reason, a component or a unit. */
export function labelOf(name) {
  return LABELS[name] ?? name.replaceAll('_', ' ').replace(/^(dram|fp)|^./, start => start.toUpperCase());
}
