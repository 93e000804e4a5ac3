// Draws the data that Page.java wrote. Names come from users' files, so they reach the page only
// as text nodes, and the charts only as canvas text.
'use strict';

const content = JSON.parse(document.getElementById('data').textContent);
const drawn = [];
const FONT = 'system-ui, sans-serif';
const LARGEST_CELL = 44;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function theme() {
  const style = getComputedStyle(document.documentElement);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  const series = read('series').split(/\s+/);
  return {
    card: read('card'), text: read('text'), muted: read('muted'), rule: read('rule'), empty: read('empty'),
    colour: (index) => (index < 0 ? read('muted') : series[index % series.length]),
  };
}

const UNITS = [['d', 86400], ['h', 3600], ['min', 60], ['s', 1]];

/** How to show an axis of values. Seconds become the largest unit of which there are a few. */
function scaleOf(name, values) {
  if (name !== 'time') return { name, size: 1 };
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const [unit, size] = UNITS.find(([, seconds]) => most >= 3 * seconds) ?? UNITS[3];
  return { name: { d: 'days', h: 'hours', min: 'minutes', s: 'seconds' }[unit], size };
}

const number = (value) => value.toLocaleString('en', { maximumFractionDigits: 2 });
const tick = (value) => (Math.abs(value) < 1e4 ? number(value) : value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 4 }));

function axis(colours, name, more) {
  return {
    type: 'value', name,
    nameTextStyle: { color: colours.muted },
    axisLabel: { color: colours.muted, formatter: tick, hideOverlap: true },
    axisLine: { lineStyle: { color: colours.rule } },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: colours.rule } },
    ...more,
  };
}

function frame(colours, trigger, lines) {
  return {
    animation: false,
    textStyle: { fontFamily: FONT },
    tooltip: {
      trigger, confine: true, backgroundColor: colours.card, borderColor: colours.rule,
      textStyle: { color: colours.text, fontSize: 13 },
      formatter: (at) => element('div', '', ...lines(at).map((line) => element('div', '', line))),
    },
  };
}

function lines(chart, colours) {
  const x = scaleOf(chart.x, chart.series.flatMap((each) => each.xs));
  const y = scaleOf(chart.y, chart.series.flatMap((each) => each.ys));
  const zoomed = chart.x !== 'time' && chart.series[0].xs[0] > 0;
  return {
    ...frame(colours, 'axis', (at) => [
      `${number(at[0].value[0])} ${x.name}`,
      ...at.map((each) => `${chart.series[each.seriesIndex].name}: ${number(each.value[1])} ${y.name}`),
    ]),
    grid: { left: 6, right: 14, top: 34, bottom: 24, containLabel: true },
    xAxis: axis(colours, x.name, {
      min: 'dataMin', max: 'dataMax', nameLocation: 'middle', nameGap: 24, splitLine: { show: false },
      axisLabel: { color: colours.muted, formatter: tick, hideOverlap: true, showMaxLabel: chart.x !== 'time' },
    }),
    yAxis: axis(colours, y.name, {
      scale: zoomed, max: ({ max }) => (y.name.startsWith('%') && max > 97 && max <= 100 ? 100 : null), minInterval: chart.y === 'containers' ? 1 : 0,
      nameTextStyle: { color: colours.muted, align: 'left', padding: [0, 0, 0, -20] },
    }),
    series: chart.series.map((each) => ({
      type: 'line', name: each.name, showSymbol: false, color: colours.colour(each.colour),
      step: chart.x === 'time' && 'end',
      lineStyle: { width: each.colour < 0 || chart.x === 'time' ? 1.5 : 2, type: each.colour < 0 ? 'dashed' : 'solid' },
      emphasis: { disabled: true },
      data: each.xs.map((at, i) => [at / x.size, each.ys[i] / y.size]),
    })),
  };
}

function bars(chart, colours) {
  const y = scaleOf(chart.y, chart.series.flatMap((each) => each.ys));
  return {
    ...frame(colours, 'item', (at) => [`${chart.series[at.seriesIndex].name}: ${number(at.value)} ${y.name}`]),
    grid: { left: 6, right: 18, top: 12, bottom: 24, containLabel: true },
    xAxis: axis(colours, y.name, { nameLocation: 'middle', nameGap: 24, splitNumber: 3 }),
    yAxis: axis(colours, '', { type: 'category', data: chart.labels, inverse: true, axisLabel: { color: colours.text, fontFamily: FONT }, splitLine: { show: false } }),
    series: chart.series.map((each) => ({
      type: 'bar', name: each.name, color: colours.colour(each.colour), barMaxWidth: 16,
      data: each.ys.map((value) => value / y.size),
    })),
  };
}

function spans(chart, colours) {
  const x = scaleOf(chart.x, chart.series.flatMap((each) => each.ys));
  const stacked = (data, more) => ({ type: 'bar', stack: 'time', barMaxWidth: 12, data: data.map((value) => value / x.size), ...more });
  return {
    ...frame(colours, 'item', (at) => [
      chart.labels[at.dataIndex],
      ...chart.series.map(({ name, xs, ys }) => `${name}: ${number(xs[at.dataIndex] / x.size)} to ${number(ys[at.dataIndex] / x.size)} ${x.name}`),
    ]),
    grid: { left: 6, right: 18, top: 12, bottom: 24, containLabel: true },
    xAxis: axis(colours, x.name, { nameLocation: 'middle', nameGap: 24, splitNumber: 3 }),
    yAxis: axis(colours, '', {
      type: 'category', data: chart.labels, inverse: true, splitLine: { show: false },
      axisLabel: { color: colours.text, fontFamily: FONT, interval: 0, width: 150, overflow: 'truncate' },
    }),
    series: [
      stacked(chart.series[0].xs, { color: 'transparent', silent: true }),
      ...chart.series.map(({ xs, ys, colour }) => stacked(ys.map((end, i) => end - xs[i]), { color: colours.colour(colour) })),
    ],
  };
}

function heat(chart, colours, plot) {
  const [{ ys, colour }] = chart.series;
  const width = plot.clientWidth;
  const height = plot.clientHeight - 50;
  const columns = Math.min(ys.length, Math.max(Math.floor(width / LARGEST_CELL), Math.ceil(Math.sqrt((ys.length * width) / height))));
  const rows = Math.ceil(ys.length / columns);
  const side = Math.min(LARGEST_CELL, width / columns, height / rows);
  const cells = (count, inverse) => ({ type: 'category', show: false, inverse, data: Array.from({ length: count }, (_, i) => i) });
  return {
    ...frame(colours, 'item', (at) => [chart.labels[at.dataIndex], `${at.value[2]}${chart.y}`]),
    grid: { left: (width - columns * side) / 2, top: 8 + (height - rows * side) / 2, width: columns * side, height: rows * side },
    xAxis: cells(columns, false),
    yAxis: cells(rows, true),
    visualMap: {
      min: 0, max: 100, orient: 'horizontal', left: 'center', bottom: 0, itemWidth: 8, itemHeight: 110, hoverLink: false,
      text: [`100${chart.y}`, '0'], textStyle: { color: colours.muted },
      inRange: { color: [colours.empty, colours.colour(colour)] },
    },
    series: [{
      type: 'heatmap', progressive: 0,
      itemStyle: { borderColor: colours.card, borderWidth: side > 6 ? Math.min(3, side / 8) : 0 },
      data: ys.map((value, i) => [i % columns, Math.floor(i / columns), value]),
    }],
  };
}

function swatch(colour) {
  const made = element('span', 'swatch');
  made.dataset.colour = colour;
  return made;
}

function showTable() {
  const [header, ...rows] = content.table;
  const cell = (text) => {
    const [mean, deviation] = text.split(' ± ');
    return element('td', '', mean, deviation ? element('span', 'deviation', ` ± ${deviation}`) : '');
  };
  document.getElementById('summary').append(
    element('tr', '', ...header.map((text) => element('th', '', text))),
    ...rows.map(([name, ...figures], i) => element('tr', '', element('td', '', swatch(i), name), ...figures.map(cell))));
}

function showSection(section) {
  const cards = section.charts.map((chart) => {
    const empty = chart.series.every((each) => each.ys.length === 0);
    const plot = empty ? element('p', 'note', 'Nothing to show.') : element('div', 'plot');
    if (!empty) {
      plot.setAttribute('role', 'img');
      plot.setAttribute('aria-label', `${section.title}: ${chart.title}`);
      drawn.push({ chart, plot });
    }
    const keys = empty || chart.type === 'heat' ? [] : chart.series.map((each) => element('span', '', swatch(each.colour), each.name));
    return element('div', 'card', element('h3', '', chart.title), plot, element('p', 'legend', ...keys));
  });
  document.getElementById('sections').append(
    element('section', '', element('h2', '', section.title), element('p', 'note', section.note), element('div', cards.length === 4 ? 'charts pairs' : 'charts', ...cards)));
}

function draw() {
  const colours = theme();
  document.querySelectorAll('.swatch').forEach((each) => { each.style.background = colours.colour(Number(each.dataset.colour)); });
  for (const { chart, plot } of drawn) {
    const instance = echarts.getInstanceByDom(plot) ?? echarts.init(plot);
    instance.resize();
    instance.setOption({ lines, bars, spans, heat }[chart.type](chart, colours, plot), true);
  }
  document.body.dataset.charts = drawn.length;
}

document.getElementById('kind').append(` · ${content.kind}`);
document.getElementById('inputs').append(content.inputs.join(' · '));
document.getElementById('method').append(content.method);
showTable();
content.sections.filter((section) => section.charts.length > 0).forEach(showSection);
draw();
addEventListener('resize', draw);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
