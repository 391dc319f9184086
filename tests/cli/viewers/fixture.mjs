// Captures made to order, and the tool to run.
import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

export const frames = 600;
export const markup = '</script><img src=x>';
export const folder = mkdtempSync(join(tmpdir(), 'frameledger-test-'));
process.on('exit', () => rmSync(folder, {recursive: true}));

export function tool(...words) {
  execFileSync(process.env.FRAMELEDGER_TOOL, words, {cwd: folder});
}

const table = (header, cells) => [header.split(' '), ...cells].map((row) => row.join('\t') + '\n').join('');
const frameColumns = 'frame interval_ns outside_ns texture_ns prepare_ns end_ns submit_ns present_ns wait_ns ' +
    'present_interval_ns present_calls';
const gpuColumns = 'frame queue depth label start_ns duration_ns';
const cpuColumns = 'frame thread depth kind label start_ns duration_ns cut weight';

/** Overlapping and nested passes, awkward labels and one hitch. It has no CPU timeline. */
export function writeCapture(name, prepare_ns) {
  const rows = [];
  const spans = [];
  let start = 0;
  for (let frame = 0; frame < frames; ++frame) {
    // Odd times, and slices that touch, are what floating-point viewers get wrong.
    const odd = (frame * 7919) % 1013;
    const phases = [2e6 + odd, 3e5, prepare_ns + (frame === 300 ? 4e8 : 0), 1e4, 2e5, 3e5, 9e6];
    const interval = phases.reduce((a, b) => a + b);
    rows.push([frame, interval, ...phases, interval, 1]);
    for (const [depth, label, from, to] of [
      [0, 'frame', 0, 9e6], [1, 'scene', 0, 6e6], [2, 'shadow', 0, 2e6], [2, markup, 2e6, 6e6],
      [1, 'overlap', 5e6, 7e6], [1, `a\\x22\\t\\xff${'long'.repeat(14)}`, 7e6, 9e6]]) {
      const at = (time) => start + time + time / 1e6 * odd;
      spans.push([frame, 0, depth, label, at(from), at(to) - at(from)]);
    }
    start += interval;
  }
  writeFileSync(join(folder, name),
      `# frameledger 1\n# device: ${markup}\n# gpu_queue_0: placement=calibrated name=graphics\n` +
      `# frames=${frames} elapsed_ns=${start} capacity_reached=0 api_failures=0 gpu_spans=${spans.length}\n` +
      table(frameColumns, rows) + '\n' + table(gpuColumns, spans));
}

/** Eight causes, whose hitches are as long as each other and close together. */
export function writeCrowdedCapture(name) {
  const [rows, scopes] = [[], []];
  let start = 0;
  for (let frame = 0; frame < 2000; ++frame) {
    const stall = frame >= 1900 && frame < 1980 && frame % 10 === 0 ? 150e6 : 0;
    const interval = 10e6 + stall;
    rows.push([frame, interval, 0, 0, interval, 0, 0, 0, 0, interval, 1]);
    scopes.push([frame, 0, 0, 'frame', 'frame', start, interval, 0, 1]);
    if (stall > 0) scopes.push([frame, 0, 1, 'scope', `job ${frame}`, start, stall, 0, 'NA']);
    start += interval;
  }
  writeFileSync(join(folder, name),
      `# frameledger 1\n# frames=2000 elapsed_ns=${start} capacity_reached=0 api_failures=0 cpu_spans=${scopes.length}\n` +
      table(frameColumns, rows) + '\n' + table(cpuColumns, scopes));
}

export const engineFrames = 900;

/**
 * An engine with nested scopes on four threads, and three faults: a load that blocks, a job that
 * the frame waits for, and a GPU pass. It has two marks and a trigger.
 */
export function writeEngineCapture(name) {
  const ns = (ms) => Math.round(ms * 1e6);
  const [rows, passes, scopes] = [[], [], []];
  let seed = 1;
  const about = (ms) => ms * (0.9 + 0.2 * (seed = seed * 16807 % 2147483647) / 2147483647);
  let start = 0;
  for (let frame = 0; frame < engineFrames; ++frame) {
    const threads = [[], [], [], []];
    const add = (thread, depth, label, from, to, kind = 'scope') => {
      threads[thread].push([frame, thread, depth, kind, label, start + ns(from), ns(to) - ns(from), 0, 'NA']);
      return to;
    };
    const stall = frame % 110 === 60 ? about(22) : 0;
    const loaded = about(0.4) + stall;
    const updated = loaded + about(2.5 + frame / 900);
    add(0, 1, 'update', 0, updated + 0.1);
    add(0, 2, 'load_assets', 0, loaded);
    add(0, 2, 'physics', loaded, updated);
    const jobsFrom = updated + 0.2;
    const jobsTo = add(0, 1, 'jobs', jobsFrom, jobsFrom + about(2) + ([222, 471, 777].includes(frame) ? about(16) : 0), 'thread_wait');
    add(1, 1, 'job', jobsFrom, jobsTo - 0.05);
    add(1, 2, 'pathfind', jobsFrom + 0.1, jobsTo - 0.1);
    add(2, 1, 'job', jobsFrom, jobsFrom + 1.5);
    add(2, 2, markup, jobsFrom + 0.1, jobsFrom + 1.4);
    const recorded = add(0, 1, 'record', jobsTo, jobsTo + about(2));
    const submitted = add(0, 1, 'vkQueueSubmit', recorded, recorded + 0.3, 'submit');
    const blur = about(1) + (frame === 540 ? 18 : 0);
    const scene = about(3);
    const waited = add(0, 1, 'vkWaitForFences', submitted, submitted + scene + blur + 0.5, 'wait');
    const end = add(0, 1, 'vkQueuePresentKHR', waited, waited + 0.4, 'present');
    for (let at = 0.5; at + 1 < end; at += 5) add(3, 1, 'mix', at, at + 0.8);
    scopes.push([frame, 0, 0, 'frame', 'frame', start, ns(end), 0, 1], ...threads.flat());
    for (const [depth, label, from, to] of [
      [0, 'frame', 0, scene + blur + 0.4], [1, 'scene', 0, scene], [1, 'bloom', scene, scene + blur + 0.4],
      [2, 'blur', scene + 0.2, scene + 0.2 + blur]]) {
      passes.push([frame, 0, depth, label, start + ns(submitted + from), ns(submitted + to) - ns(submitted + from)]);
    }
    rows.push([frame, ns(end), ns(jobsTo), 0, ns(recorded) - ns(jobsTo), 0, ns(submitted) - ns(recorded),
      ns(end) - ns(waited), ns(waited) - ns(submitted), ns(end), 1,
      ns(submitted - stall - (jobsTo - jobsFrom)), ns(jobsTo - jobsFrom)]);
    start += ns(end);
  }
  writeFileSync(join(folder, name), [
    'frameledger 1', 'gpu_queue_0: placement=calibrated name=graphics',
    ...['main', 'worker 1', 'worker 2', 'audio'].map((thread, i) => `thread_${i}: name=${thread}`),
    'start: monotonic_ns=0', 'mark: monotonic_ns=3000000000 name=boss', `mark: monotonic_ns=8000000000 name=${markup}`,
    'trigger: frame=830 cause=threshold',
    `frames=${engineFrames} elapsed_ns=${start} capacity_reached=0 api_failures=0 ` +
        `gpu_spans=${passes.length} cpu_spans=${scopes.length}`].map((note) => `# ${note}\n`).join('') +
      table(`${frameColumns} thread_cpu_ns thread_wait_ns`, rows) + '\n' + table(gpuColumns, passes) +
      '\n' + table(cpuColumns, scopes));
}
