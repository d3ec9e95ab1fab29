// The part of check-report that runs inside the page.

const all = (selector) => [...document.querySelectorAll(selector)];
const isDrawn = (element) => element.getBoundingClientRect().height > 0;
const spills = () => document.documentElement.scrollWidth > document.documentElement.clientWidth;

// The first and the last mark of each figure, where a value is likeliest to leave the screen.
const marks = all("section").flatMap((section) => {
  const within = [...section.querySelectorAll("[role=img]")];
  return within.length ? [within[0], within.at(-1)] : [];
});

// Relative luminance, as WCAG defines it.
function luminance(colour) {
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = colour.match(/[\d.]+/g).map((part) => linear(part / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(element) {
  let backed = element;
  while (getComputedStyle(backed).backgroundColor === "rgba(0, 0, 0, 0)") backed = backed.parentElement;
  const both = [getComputedStyle(element).color, getComputedStyle(backed).backgroundColor].map(luminance);
  return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
}

function faults(wanted, isDark) {
  const found = wanted.filter((it) => !all(it).some(isDrawn)).map((it) => `it draws no ${it}`);
  if (!document.querySelector("h1").textContent.trim()) found.push("it has no headline");
  if (all("script, img, link, iframe").length) found.push("it has a script or loads something");
  if (spills()) found.push("it is wider than the screen");
  if (luminance(getComputedStyle(document.body).backgroundColor) < 0.2 !== isDark) {
    found.push("it ignores the colour scheme");
  }
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeValue?.trim());
  const faint = all("body *").find((it) => hasText(it) && isDrawn(it) && contrast(it) < 4.5);
  if (faint) found.push(`"${faint.textContent}" is too faint to read`);
  return found;
}

function aimAt(index) {
  marks[index].scrollIntoView({ block: "center" });
  const { x, y, width, height } = marks[index].getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

function hoverFaults(index) {
  const label = marks[index].ariaLabel;
  if (!/\d/.test(getComputedStyle(marks[index], "::after").content)) return [`"${label}" shows no value on hover`];
  return spills() ? [`"${label}" leaves the screen on hover`] : [];
}

function firstBar() {
  const bar = document.querySelector(".bar");
  return bar.getBoundingClientRect().width / bar.parentElement.getBoundingClientRect().width;
}
