// The trace, as the parser of Chrome's developer tools reads it.
import assert from 'node:assert/strict';
import {join} from 'node:path';
import {analyzeTrace} from '@paulirish/trace_engine/analyze-trace.mjs';
import {folder, frames, markup, tool, writeCapture} from './fixture.mjs';

writeCapture('run.tsv', 4e6);
tool('export', 'run.tsv', '--format', 'trace', '-o', 'trace.json');
const {parsedTrace} = await analyzeTrace(join(folder, 'trace.json'));

const tracks = new Map();
for (const owner of parsedTrace.data.Renderer.processes.values()) {
  for (const thread of owner.threads.values()) tracks.set(thread.name, [...thread.tree.roots]);
}
assert.deepEqual([...tracks.keys()], ['frames', 'queue 0 graphics', 'queue 0 graphics, overlap 1']);
for (const roots of tracks.values()) assert.equal(roots.length, frames, 'no slice is dropped');

const names = (node) => node.children.map((child) => child.entry.name);
const near = (us, expected) => assert.ok(Math.abs(us - expected) < 10, `${us} is not ${expected}`);
for (const frame of tracks.get('frames')) assert.deepEqual(names(frame), [], 'no order is made up');
near(tracks.get('frames')[300].entry.dur, 415810);
for (const frame of tracks.get('queue 0 graphics')) {
  assert.equal(frame.children.length, 2);
  assert.deepEqual(names(frame.children[0]), ['shadow', markup]);
  near(frame.selfTime, 1000);
  near(frame.children[0].selfTime, 0);
}
