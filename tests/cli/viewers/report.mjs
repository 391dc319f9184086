// The report in headless Chromium: light and dark, on a desktop and on a phone.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';
import {folder, markup, tool, writeCapture, writeCrowdedCapture, writeEngineCapture} from './fixture.mjs';

writeCapture('base.tsv', 4e6);
writeCapture('new.tsv', 8e6);
writeEngineCapture('engine.tsv');
tool('report', 'engine.tsv', '-o', 'engine.html');
tool('report', 'base.tsv', '-o', 'one.html');
tool('report', 'base.tsv', 'new.tsv', '-o', 'two.html');
mkdirSync(join(folder, 'runs'));
writeCapture('runs/1.tsv', 4e6);
writeEngineCapture('runs/2.tsv');
writeCapture('runs/3.tsv', 8e6);
tool('report', 'runs', '-o', 'runs.html');
writeCrowdedCapture('crowded.tsv');
tool('report', 'crowded.tsv', '-o', 'crowded.html');

/** Runs in the page. */
function inspect() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const luminance = (colour) => colour.match(/\d+/g).slice(0, 3)
      .map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0);
  const card = luminance(getComputedStyle(all('section')[0]).backgroundColor);
  const contrast = (element) => {
    const {color, backgroundColor} = getComputedStyle(element);
    const [ink, paper] = [luminance(color), backgroundColor.startsWith('rgb(') ? luminance(backgroundColor) : card];
    return (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05);
  };
  const box = (element) => element.getBoundingClientRect();
  const pixelsPerMs = (bar) => box(bar).width / parseFloat(bar.title.split(': ').at(-1));
  return {
    headings: all('h1, h2').map((heading) => heading.textContent),
    text: document.body.innerText,
    foreign: all('script, img, link, iframe, [src], [href]:not([href^="#"])').length,
    deadLinks: all('[href]').filter((link) => !document.querySelector(link.getAttribute('href'))).length,
    causesEnd: Math.max(...all('.causes li').map((cause) => box(cause).bottom + scrollY)),
    flags: all('.flags span').map((flag) => flag.textContent),
    culprits: all('.finding .timeline .culprit').map((bar) => [bar.title.split(':')[0], box(bar).width]),
    scales: all('.finding').map((finding) => [...finding.querySelectorAll('.timeline [title^=update]')].map(pixelsPerMs)),
    overflow: document.documentElement.scrollWidth - innerWidth,
    isDark: card < 0.5,
    leastContrast: Math.min(...all('h1, p, td, th, dt, figcaption, small, mark, .number, .lanes div').map(contrast)),
    leastLabelHeight: Math.min(...all('section > figure > .plot > text').map((label) => label.getBoundingClientRect().height)),
    leastPlotWidth: Math.min(...all('section > figure > .plot').map((plot) => plot.getBoundingClientRect().width)),
    spikes: all('.spike').map((spike) => [spike.querySelector('title').textContent, spike.getBoundingClientRect().height > 5]),
  };
}

/** Runs in the page. */
function inspectLayout() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  for (const fold of all('details')) fold.open = true;
  const badges = all('.badge circle').map((badge) => badge.getBoundingClientRect());
  return {
    badges: badges.length,
    hiddenBadges: badges.filter((a) => badges.some((b) => a !== b && Math.hypot(a.x - b.x, a.y - b.y) < a.width)).length,
    cutTables: all('.scroll').filter((table) => table.scrollWidth > table.clientWidth).length,
    wrappedTimes: all('.frames strong').filter((time) => time.getClientRects().length > 1).length,
  };
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ??
      execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser']).toString().trim(),
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
});
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(240_000);
  const events = [];
  page.on('request', (request) => request.isNavigationRequest() || events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  for (const name of ['one.html', 'two.html', 'engine.html']) {
    await page.goto(pathToFileURL(join(folder, name)).href);
    for (const [colorScheme, width] of [['light', 1200], ['dark', 1200], ['light', 360], ['dark', 360]]) {
      await page.emulateMedia({colorScheme});
      await page.setViewportSize({width, height: 800});
      const seen = await page.evaluate(inspect);
      if (name === 'two.html') {
        assert.equal(seen.headings[0], 'Regressed');
      } else {
        assert.match(seen.headings[0], /^Limited by .*, with \d+ hitch/);
        assert.ok(seen.causesEnd < 600, 'the causes are on the first screen');
        assert.ok(seen.culprits.every(([, pixels]) => pixels > 0.25 * width), 'the culprits are plain to see');
      }
      if (name === 'engine.html') {
        assert.deepEqual(seen.culprits.map(([label]) => label), ['load_assets', 'pathfind', 'blur']);
        assert.deepEqual(seen.flags, ['boss', markup, 'trigger']);
        for (const [slow, ordinary] of seen.scales) assert.ok(Math.abs(slow / ordinary - 1) < 0.02, 'one scale');
      } else {
        assert.deepEqual(seen.spikes[0], ['frame 300: 415.8 ms', true]);
      }
      assert.equal(seen.deadLinks, 0);
      assert.ok(seen.text.includes(markup), 'labels stay text');
      assert.equal(seen.foreign, 0);
      assert.ok(seen.overflow <= 0, 'the page does not scroll sideways');
      assert.equal(seen.isDark, colorScheme === 'dark');
      assert.ok(seen.leastContrast >= 4.5, `contrast is ${seen.leastContrast}`);
      assert.ok(seen.leastLabelHeight >= 11, 'labels do not shrink with the page');
      assert.ok(seen.leastPlotWidth > 0.6 * width);
    }
  }

  for (const name of ['two.html', 'runs.html', 'crowded.html']) {
    await page.goto(pathToFileURL(join(folder, name)).href);
    for (const width of [1200, 360]) {
      await page.setViewportSize({width, height: 800});
      const seen = await page.evaluate(inspectLayout);
      assert.equal(seen.hiddenBadges, 0, `${name}: no number hides another`);
      assert.equal(seen.cutTables, 0, `${name}: each table is in view whole`);
      assert.equal(seen.wrappedTimes, 0, `${name}: a frame's time is on one line`);
      if (name === 'crowded.html') assert.equal(seen.badges, 8);
    }
  }

  await page.goto(pathToFileURL(join(folder, 'engine.html')).href);
  // A hitch leads to its own timeline, even a folded one, or else to that of its cause.
  await page.setViewportSize({width: 1200, height: 500});
  for (const [frame, culprit] of [[222, 'pathfind'], [830, 'load_assets']]) {
    await page.locator('a.spike', {hasText: `frame ${frame}:`}).locator('.reach').click();
    const bar = page.locator(':target .culprit');
    await bar.waitFor();
    assert.ok((await bar.getAttribute('title')).startsWith(culprit));
    const {y} = await bar.boundingBox();
    assert.ok(y > 0 && y < 500, 'the culprit is in view');
  }
  await page.setViewportSize({width: 360, height: 800});
  assert.ok(await page.evaluate(() => {
    for (const fold of document.querySelectorAll('details')) fold.open = true;
    return document.documentElement.scrollWidth <= innerWidth;
  }), 'nor does the page scroll sideways when all is unfolded');
  assert.deepEqual(events, [], 'the page loads nothing, and the browser finds no fault in it');
} finally {
  await browser.close();
}
