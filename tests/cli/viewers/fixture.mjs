// A capture with overlapping and nested passes, awkward labels and one hitch, and the tool to run.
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
  const table = (header, cells) => [header.split(' '), ...cells].map((row) => row.join('\t') + '\n').join('');
  writeFileSync(join(folder, name),
      `# frameledger 1\n# device: ${markup}\n# gpu_queue_0: placement=calibrated name=graphics\n` +
      `# frames=${frames} elapsed_ns=${start} capacity_reached=0 api_failures=0 gpu_spans=${spans.length}\n` +
      table('frame interval_ns outside_ns texture_ns prepare_ns end_ns submit_ns present_ns wait_ns ' +
            'present_interval_ns present_calls', rows) +
      '\n' + table('frame queue depth label start_ns duration_ns', spans));
}
