// The report in headless Chromium: light and dark, on a desktop and on a phone.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';
import {folder, markup, tool, writeCapture} from './fixture.mjs';

writeCapture('base.tsv', 4e6);
writeCapture('new.tsv', 8e6);
tool('report', 'base.tsv', '-o', 'one.html');
tool('report', 'base.tsv', 'new.tsv', '-o', 'two.html');

/** Runs in the page. */
function inspect() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const luminance = (colour) => colour.match(/\d+/g).slice(0, 3)
      .map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0);
  const card = luminance(getComputedStyle(all('section')[0]).backgroundColor);
  const contrast = (element) => {
    const ink = luminance(getComputedStyle(element).color);
    return (Math.max(ink, card) + 0.05) / (Math.min(ink, card) + 0.05);
  };
  return {
    headings: all('h1, h2').map((heading) => heading.textContent),
    text: document.body.innerText,
    foreign: all('script, img, link, iframe, [src], [href]').length,
    overflow: document.documentElement.scrollWidth - innerWidth,
    isDark: card < 0.5,
    leastContrast: Math.min(...all('h1, p, td, th, dt, figcaption').map(contrast)),
    leastLabelHeight: Math.min(...all('.plot > text').map((label) => label.getBoundingClientRect().height)),
    leastPlotWidth: Math.min(...all('.plot').map((plot) => plot.getBoundingClientRect().width)),
    spikes: all('.spike').map((spike) => [spike.textContent, spike.getBoundingClientRect().height > 5]),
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
  for (const name of ['one.html', 'two.html']) {
    await page.goto(pathToFileURL(join(folder, name)).href);
    for (const [colorScheme, width] of [['light', 1200], ['dark', 1200], ['light', 360]]) {
      await page.emulateMedia({colorScheme});
      await page.setViewportSize({width, height: 800});
      const seen = await page.evaluate(inspect);
      if (name === 'one.html') {
        assert.match(seen.headings[0], /^Limited by/);
        assert.deepEqual(seen.headings.slice(1, 6), ['Phases', 'Frame times', 'Passes', 'Windows', 'Worst frames']);
      } else {
        assert.equal(seen.headings[0], 'Regressed');
      }
      assert.ok(seen.text.includes(markup), 'labels stay text');
      assert.equal(seen.foreign, 0);
      assert.ok(seen.overflow <= 0, 'the page does not scroll sideways');
      assert.equal(seen.isDark, colorScheme === 'dark');
      assert.ok(seen.leastContrast >= 4.5, `contrast is ${seen.leastContrast}`);
      assert.ok(seen.leastLabelHeight >= 11, 'labels do not shrink with the page');
      assert.ok(seen.leastPlotWidth > 0.6 * width);
      assert.deepEqual(seen.spikes[0], ['frame 300: 415.8 ms', true]);
    }
  }
  assert.deepEqual(events, [], 'the page loads nothing, and the browser finds no fault in it');
} finally {
  await browser.close();
}
