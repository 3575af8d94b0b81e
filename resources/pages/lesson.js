// Shows one step of one page at a time. Every picture and sentence is already in the page.
"use strict";
const all = (within, selector) => [...within.querySelectorAll(selector)];
const sheets = all(document, ".sheet");
const tabs = all(document, ".pages button");
const [back, place, count, on] = all(document, ".controls > *");
const choices = sheets.map(() => 0); // from 1
const isRevealed = sheets.map(() => false);
let page = 0;
let step = 0;

// A result is a step of its own, after the last picture.
const lastOf = (sheet) => all(sheet, ".shot").length - (sheet.querySelector(".result") ? 0 : 1);
const only = (elements, chosen) => elements.forEach((it, at) => it.classList.toggle("now", at === chosen));

function show(toPage, toStep) {
  const sheet = sheets[toPage];
  const [shots, last, result] = [all(sheet, ".shot"), lastOf(sheet), sheet.querySelector(".result")];
  if (toPage !== page) history.replaceState(null, "", `#${toPage + 1}`);
  [page, step] = [toPage, toStep];
  const shot = shots[Math.min(step, shots.length - 1)];
  const pictures = shot.dataset.pictures.split(" ").map(Number);
  const isOver = Boolean(result) && step === last;
  only(sheets, page);
  only(tabs, page);
  only(shots, shots.indexOf(shot));
  all(sheet, ".reel").forEach((reel, at) => only(all(reel, "figure"), pictures[at]));
  light(sheet.querySelector(".pseudocode"), shot.dataset.lit.split("|"));
  isRevealed[page] ||= isOver;
  sheet.classList.toggle("over", isOver);
  sheet.classList.toggle("chosen", choices[page] > 0);
  all(sheet, ".choices > button").forEach((button, at) => {
    button.setAttribute("aria-pressed", at + 1 === choices[page]);
    button.disabled = isRevealed[page];
  });
  if (isOver && choices[page]) judge(result, choices[page] === Number(result.dataset.answer));
  Object.assign(place, { max: last, value: step });
  count.textContent = `${step + 1} of ${last + 1}`;
  back.disabled = page === 0 && step === 0;
  on.disabled = step === last && page === sheets.length - 1;
  const isTurning = step === last && !on.disabled;
  on.textContent = isTurning ? "Next page ›" : result && step >= last - 1 ? "Result ›" : "Step ›";
}

function light(code, names) {
  const lines = [...code.children];
  lines.forEach((line) => line.classList.toggle("now", names.includes(line.dataset.name)));
  const lit = code.querySelector(".now");
  if (lit) code.scrollTop = lit.offsetTop - code.clientHeight / 3;
}

function judge(result, isRight) {
  result.querySelector(".verdict").className = `verdict ${isRight ? "clear" : "problem"}`;
  result.querySelector(".opening").textContent = isRight ? "✓ Yes" : "✗ Not so. The answer";
}

function turnTo(toPage) {
  if (!sheets[toPage]) return;
  show(toPage, Number(sheets[toPage].dataset.opening));
  scrollTo(0, 0);
}

// On a phone, the picture and the result lie below the words.
function goTo(toStep) {
  show(page, toStep);
  const sheet = sheets[page];
  const isOver = sheet.classList.contains("over");
  const part = sheet.querySelector(isOver ? ".result" : ".narration");
  const floor = document.querySelector(".controls").getBoundingClientRect().top;
  const top = (isOver ? part : sheet.querySelector(".stage")).getBoundingClientRect().top;
  if (top < -1 || part.getBoundingClientRect().bottom > floor + 1) scrollBy(0, top);
}

function move(by) {
  if (step + by >= 0 && step + by <= lastOf(sheets[page])) {
    goTo(step + by);
  } else if (by > 0) {
    turnTo(page + 1);
  } else if (page > 0) {
    turnTo(page - 1);
    goTo(lastOf(sheets[page]));
  }
}

function choose(number) {
  if (isRevealed[page] || number > all(sheets[page], ".choices > button").length) return;
  choices[page] = number;
  show(page, step);
}

const finish = () => goTo(lastOf(sheets[page]));
const keys = {
  ArrowRight: () => move(1),
  PageDown: () => move(1),
  ArrowLeft: () => move(-1),
  PageUp: () => move(-1),
  Home: () => goTo(0),
  End: finish,
  "]": () => turnTo(page + 1),
  "[": () => turnTo(page - 1),
};
for (const number of [1, 2, 3, 4]) keys[number] = () => choose(number);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
});
back.onclick = () => move(-1);
on.onclick = () => move(1);
place.oninput = () => goTo(Number(place.value));
tabs.forEach((tab, at) => (tab.onclick = () => turnTo(at)));
for (const sheet of sheets) {
  all(sheet, ".choices > button").forEach((button, at) => (button.onclick = () => choose(at + 1)));
  for (const button of all(sheet, ".finish")) button.onclick = finish;
  for (const reel of all(sheet, ".reel")) {
    reel.onclick = (event) => {
      const box = reel.getBoundingClientRect();
      move(event.clientX < box.left + box.width / 4 ? -1 : 1);
    };
  }
}
document.documentElement.classList.add("live");
onhashchange = () => turnTo(sheets[location.hash.slice(1) - 1] ? location.hash.slice(1) - 1 : 0);
onhashchange();
