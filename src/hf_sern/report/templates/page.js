"use strict";
let selected = null;
let shaded = [];

// Users' text only ever enters the page through textContent.
function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const percent = (share) => `${Math.round(share * 100)}%`;
const part = (turn, name) => turn.querySelector(`.${name}`).textContent.slice(0, 200);

function meter(text, share) {
  const row = element("div", "meter", "");
  row.style.setProperty("--shade", share);
  row.append(element("bdi", "", text), element("span", "", percent(share)));
  return row;
}

function select(turn) {
  if (!turn || turn === selected) return;
  selected?.classList.remove("selected");
  selected?.closest(".conversation").querySelector(":scope > .inspector").replaceChildren();
  for (const earlier of shaded) {
    delete earlier.querySelector(".number").dataset.weight;
    earlier.style.removeProperty("--shade");
  }
  [selected, shaded] = [turn, []];
  turn.classList.add("selected");

  const rows = [element("h3", "", `Turn ${part(turn, "number")} · ${part(turn, "speaker")}`)];
  for (const [label, score] of JSON.parse(turn.dataset.scores ?? "[]")) rows.push(meter(label, score));
  if (!turn.dataset.scores) rows.push(element("p", "note", "The model does not read this message."));
  const attended = JSON.parse(turn.dataset.attended ?? "[]");
  if (attended.length) rows.push(element("h3", "", "Attended to"));
  for (const [index, weight] of attended) {
    const earlier = turn.parentElement.children[index];
    if (earlier === turn) {
      rows.push(meter("This turn itself", weight));
      continue;
    }
    rows.push(meter(`${index + 1} · ${part(earlier, "speaker")}: ${part(earlier, "text")}`, weight));
    earlier.style.setProperty("--shade", weight / (attended[0][1] || 1));
    earlier.querySelector(".number").dataset.weight = percent(weight);
    shaded.push(earlier);
  }
  turn.parentElement.nextElementSibling.replaceChildren(...rows);
}

// Not pointerover: that also fires when the arrow keys scroll a turn under a resting pointer.
document.addEventListener("pointermove", (event) => select(event.target.closest?.(".turn")));

// A conversation is one tab stop, however long it is.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".turn")) return;
  target.parentElement.querySelector('[tabindex="0"]').tabIndex = -1;
  target.tabIndex = 0;
  select(target);
});

document.addEventListener("keydown", (event) => {
  const turn = event.target;
  if (!turn.matches(".turn")) return;
  const next = {
    ArrowUp: turn.previousElementSibling,
    ArrowDown: turn.nextElementSibling,
    Home: turn.parentElement.firstElementChild,
    End: turn.parentElement.lastElementChild,
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});

// Inside a notebook's frame, a plain #link would load the notebook's own address.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const target = document.getElementById(link.getAttribute("href").slice(1));
  target.closest("details")?.setAttribute("open", "");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "center" });
});

select(document.querySelector("main > .conversation .turn:not(.unlabelled)"));
