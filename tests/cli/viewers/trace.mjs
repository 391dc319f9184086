// The trace, as the parser of Chrome's developer tools reads it.
import assert from 'node:assert/strict';
import {join} from 'node:path';
import {analyzeTrace} from '@paulirish/trace_engine/analyze-trace.mjs';
import {engineFrames, folder, frames, markup, tool, writeCapture, writeEngineCapture} from './fixture.mjs';

/** The outermost slices of each track, by its name. */
async function tracksOf(capture) {
  tool('export', capture, '--format', 'trace', '-o', `${capture}.json`);
  const {parsedTrace} = await analyzeTrace(join(folder, `${capture}.json`));
  const tracks = new Map();
  for (const owner of parsedTrace.data.Renderer.processes.values()) {
    for (const thread of owner.threads.values()) tracks.set(thread.name, [...thread.tree.roots]);
  }
  return tracks;
}

writeCapture('run.tsv', 4e6);
const tracks = await tracksOf('run.tsv');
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

writeEngineCapture('engine.tsv');
const threads = await tracksOf('engine.tsv');
assert.deepEqual([...threads.keys()].sort(), ['audio', 'frames', 'main', 'queue 0 graphics', 'worker 1', 'worker 2']);
const shape = (node) => node.entry.name + (node.children.length ? `(${node.children.map(shape)})` : '');
for (const [thread, eachFrame] of [
  ['main', ['update(load_assets,physics)', 'jobs', 'record', 'vkQueueSubmit', 'vkWaitForFences', 'vkQueuePresentKHR']],
  ['worker 1', ['job(pathfind)']],
  ['worker 2', [`job(${markup})`]]]) {
  assert.deepEqual(threads.get(thread).map(shape), Array(engineFrames).fill(eachFrame).flat());
}
const stall = threads.get('main')[6 * 60];
near(stall.entry.ts, threads.get('frames')[60].entry.ts);
assert.ok(stall.children[0].entry.dur > 19000);
near(stall.selfTime, 100);
