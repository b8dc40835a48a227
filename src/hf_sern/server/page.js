const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(share * 100)}%`;

let models = [];
let file = null;
let uploads = 0; // only the latest one is shown
let chat = { state: null, speakers: ["Ana", "Ben"], sent: Promise.resolve() };

/** Children that are strings become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function complain(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

/** The answer, or null once the cause is on the page. */
async function ask(path, body) {
  complain("");
  const key = byId("key").value.trim();
  try {
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const response = await fetch(path, { method: body === undefined ? "GET" : "POST", headers, body });
    if (response.ok) return await response.json();
    if (response.status === 401) {
      byId("login").hidden = false;
      complain(key && "That key is wrong.");
    } else complain((await response.json()).detail);
  } catch (error) {
    complain(`The server gave no answer: ${error.message}`);
  }
  return null;
}

async function start() {
  models = (await ask("v1/models"))?.models ?? [];
  if (!models.length) return;
  byId("task").replaceChildren(...models.map((model) => new Option(kindOfFile(model))));
  byId("kind").hidden = models.length < 2;
  byId("chat").hidden = !models.some((model) => model.reads_dialogs);
  byId("login").hidden = true;
  byId("doors").hidden = false;
  showOptions();
}

function kindOfFile(model) {
  if (model.reads_dialogs) return "conversations";
  return model.reads_people ? "a diary, for the state of mind" : "narratives, for their sentiment";
}

function chosenModel() {
  return models[byId("task").selectedIndex];
}

function showOptions() {
  const field = (name) => element("label", { className: "note" }, `--${name}`, element("input", { name }));
  byId("options").replaceChildren(...chosenModel().file_options.map(field));
}

async function upload(chosen) {
  if (!chosen || !models.length) return;
  file = chosen;
  const number = ++uploads;
  const { task, max_body_bytes: limit } = chosenModel();
  byId("result").hidden = true;
  byId("status").textContent = "";
  if (file.size > limit) return complain(`${file.name} is over ${limit / 1e6} MB. hf-sern predict reads any size.`);
  const query = new URLSearchParams({ name: file.name, task });
  for (const [name, value] of new FormData(byId("reading"))) if (value) query.set(name, value === "''" ? "" : value);
  byId("status").textContent = `Reading ${file.name} …`;
  const answer = await ask(`v1/report?${query}`, file);
  if (number !== uploads) return;
  byId("status").textContent = answer?.notes.join("\n") ?? "";
  if (answer) showReport(answer.report);
  else if (byId("problem").textContent.includes("--")) byId("more").open = true;
}

function showReport(page) {
  const save = byId("save");
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  save.download = `${file.name.replace(/\.\w+$/, "")}-report.html`;
  const frame = element("iframe", { title: "Report", sandbox: "allow-scripts allow-downloads", srcdoc: page });
  byId("result").replaceChildren(save, frame);
  byId("result").hidden = false;
}

function shown(value) {
  if (typeof value === "number") return value.toFixed(2);
  if (typeof value === "string") return value;
  return (Array.isArray(value) ? value : Object.keys(value)).join(", ");
}

function turnItem(result) {
  const model = models.find((each) => each.reads_dialogs);
  const verdict = element("p", { className: "verdict" });
  if ("label" in result) {
    const { colour, code } = model.swatches[result.label];
    const swatch = element("span", { className: `code ${colour}` }, code);
    verdict.append(element("span", { className: "chip" }, swatch, `${result.label} ${percent(result.score)}`));
  }
  const keys = ["value", "labels", ...model.heads].filter((key) => key in result && shown(result[key]));
  verdict.append(element("span", { className: "note" }, keys.map((key) => `${key}: ${shown(result[key])}`).join(" · ")));
  const speaker = element("bdi", { className: "speaker" }, result.speaker);
  const words = element("p", {}, speaker, ": ", element("bdi", { className: "text" }, result.text));
  return element("li", {}, words, verdict, result.warning ? element("p", { className: "warning" }, result.warning) : "");
}

/** Each turn goes on from the state of the one before, so they are sent one by one. */
function say() {
  const own = chat;
  const [speaker, text] = [byId("speaker").value, byId("text").value];
  own.speakers = [own.speakers.findLast((other) => other !== speaker), speaker];
  [byId("speaker").value, byId("text").value] = [own.speakers[0], ""];
  own.sent = own.sent.then(async () => {
    const result = await ask("v1/turns", JSON.stringify({ speaker, text, state: own.state }));
    if (own !== chat) return;
    if (result) {
      own.state = result.state;
      byId("said").append(turnItem(result));
      byId("said").scrollTop = byId("said").scrollHeight;
    } else if (!byId("text").value) [byId("speaker").value, byId("text").value] = [speaker, text];
  });
}

function on(target, type, act) {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    act(event);
  });
}

on(byId("login"), "submit", start);
on(byId("say"), "submit", say);
on(byId("reading"), "submit", () => upload(file));
on(byId("task"), "change", () => {
  showOptions();
  upload(file);
});
on(byId("file"), "change", ({ target }) => {
  upload(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
on(byId("clear"), "click", () => {
  chat = { ...chat, state: null };
  byId("said").replaceChildren();
});
on(document, "dragover", () => document.body.classList.add("dragging"));
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", ({ dataTransfer }) => {
  document.body.classList.remove("dragging");
  const isFolder = dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory;
  if (isFolder || dataTransfer.files.length > 1) complain("Drop one file. Zip a folder, or several files, first.");
  else upload(dataTransfer.files[0]);
});
start();
