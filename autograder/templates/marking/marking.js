// Keys, the running total, drafts, and saving without leaving the page. The server decides all else.

const SHOWN_COMMENTS = 3;
const TOO_SOON = 400; // milliseconds, in which nobody has read a new answer
const NEWS = ["saved", "score", "passed", "taken_back", "moved", "turned"]; // in an address
const find = (selector) => document.querySelector(selector);
const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];
let busy = false;
let lastPress = null; // the button that led to this screen and when it appeared, until something is typed
let searched = ""; // what was typed in the comment, before an earlier one took its place

// Loading

async function load(address, form, button) {
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    const body = form && new URLSearchParams(new FormData(form, button));
    const response = await fetch(address, form ? { method: "POST", body } : {});
    const text = await response.text();
    const page = new DOMParser().parseFromString(text, "text/html");
    if (!page.querySelector("main")) {
      return warn(form, page.querySelector("#alert")?.textContent ?? text);
    }
    if (form && response.ok) dropDraft(form);
    const arrived = withoutNews(response.url);
    if ((response.redirected || !form) && arrived !== withoutNews(location.href)) {
      history.pushState(null, "", arrived);
    }
    lastPress = button ? { button: button.textContent, shownAt: performance.now() } : null;
    document.body.replaceWith(page.body);
    document.title = page.title;
    begin();
  } catch {
    warn(form, "The marking server does not answer. Try again once it runs.");
  } finally {
    busy = false;
    document.body.ariaBusy = null;
  }
}

// Back, or a reload, must not say "Saved" again over an answer that is not.
function withoutNews(address) {
  const url = new URL(address);
  NEWS.forEach((name) => url.searchParams.delete(name));
  return url.href;
}

// The second half of a double press or a double click would mark the next answer unread.
function isDoublePress(button) {
  if (!lastPress || lastPress.button !== button?.textContent) return false;
  return performance.now() - lastPress.shownAt < TOO_SOON;
}

function warn(form, message) {
  find("#alert").textContent = form ? `Not saved. ${message} What you typed is kept.` : message;
}

function begin() {
  findAll("form").forEach(restoreDraft);
  find("#rubric[open] #new-item")?.focus();
  if (!find("#rubric[open]")) find("[autofocus]")?.focus();
  searched = "";
  showTotal();
  offerComments();
}

// Drafts. One keeps the version that it was typed for, so the server can still refuse it as stale.

const fieldsOf = (form) => findAll("[name]:is(input, textarea):not([name=others], [name=id], [name=starts_from])", form);

function saveDraft(form) {
  const fields = fieldsOf(form).map(({ name, value, checked }) => ({ name, value, checked }));
  localStorage.setItem(form.getAttribute("action"), JSON.stringify(fields));
}

function dropDraft(form) {
  localStorage.removeItem(form.getAttribute("action"));
}

function restoreDraft(form) {
  if ("returned" in form.dataset) return saveDraft(form); // the server has filled it in
  const draft = JSON.parse(localStorage.getItem(form.getAttribute("action")));
  if (!draft) return;
  if (form.closest("#rubric")) {
    form.closest("#rubric").open = true;
    if (draft[0].value !== form.elements.version.value) return restoreNewItem(form, draft);
  }
  for (const field of fieldsOf(form)) {
    const isBox = field.type === "checkbox";
    const at = draft.findIndex((f) => f.name === field.name && (!isBox || f.value === field.value));
    if (at < 0) continue;
    const [kept] = draft.splice(at, 1);
    const differs = isBox ? field.checked !== kept.checked : field.value !== kept.value;
    // Unlabelled, a draft would pass for the saved mark.
    if (differs && field.type !== "hidden") form.querySelector("#draft")?.removeAttribute("hidden");
    if (isBox) field.checked = kept.checked;
    else field.value = kept.value;
  }
}

function restoreNewItem(form, draft) {
  // The rubric has changed since, so the other rows no longer fit.
  fieldsOf(form).slice(-2).forEach((field, at) => (field.value = draft.at(at - 2).value));
}

// The mark

function showTotal() {
  const form = find("#mark");
  if (!form) return;
  const chosen = findAll("[name=item]:checked");
  const sum = chosen.reduce((sum, box) => sum + Number(box.dataset.points), Number(form.dataset.start));
  const byItems = Number(Math.min(Math.max(sum, 0), Number(form.dataset.worth)).toFixed(4));
  const typed = form.elements.score.value.trim().replace(",", ".");
  find("#total").value = typed || (chosen.length ? byItems : form.dataset.present);
}

function onItem(box) {
  // "None of these" and the other items exclude each other. Either replaces a typed score.
  for (const other of findAll("[name=item]")) {
    if (box.checked && (other.value === "0") !== (box.value === "0")) other.checked = false;
  }
  box.form.elements.score.value = "";
}

function matchingComments() {
  const words = searched.toLowerCase().split(/\s+/);
  const has = (button) => words.every((word) => button.textContent.toLowerCase().includes(word));
  return findAll("#offered button").filter(has);
}

function offerComments(chosen) {
  const matching = matchingComments();
  const first = Math.max(matching.indexOf(chosen) - SHOWN_COMMENTS + 1, 0);
  const shown = matching.slice(first, first + SHOWN_COMMENTS);
  for (const button of findAll("#offered button")) {
    button.hidden = !shown.includes(button);
    button.classList.toggle("chosen", button === chosen);
  }
}

function takeComment(button) {
  find("#comment").value = button ? button.textContent : searched;
  offerComments(button);
  saveDraft(find("#mark"));
}

function stepThroughComments(event) {
  const matching = matchingComments();
  const at = matching.indexOf(find("#offered .chosen"));
  const comment = event.target;
  const isOwnText = at < 0 && (comment.value !== searched || comment.selectionEnd < comment.value.length);
  if (!matching.length || isOwnText || (at < 0 && event.key === "ArrowUp")) return;
  event.preventDefault();
  takeComment(matching[Math.min(at + (event.key === "ArrowDown" ? 1 : -1), matching.length - 1)]);
}

// Events

function setCookie(name, value) {
  document.cookie = `${name}=${encodeURIComponent(value)}; samesite=lax` + (name === "mlcourse_name" ? "; max-age=31536000" : "");
}

function press(target) {
  if (target.matches("input:not([type=checkbox]), textarea, section")) {
    target.focus();
    if (target.matches("input")) target.select();
  } else {
    target.click();
    find("#rubric[open] > summary") === target && find("#new-item").focus();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typing = event.target.matches("input:not([type=checkbox]), textarea");
  if (event.key === "Escape") {
    find("#rubric")?.removeAttribute("open");
    find(".enlarged")?.classList.remove("enlarged");
    return (find("[autofocus]") ?? document.body).focus();
  }
  if (event.target.id === "comment" && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    return stepThroughComments(event);
  }
  if (event.key === "Enter") {
    const isItsOwn = event.target.matches("a, button, summary") || event.target.closest("#rubric");
    if (!find("#save") || isItsOwn || (event.shiftKey && typing)) return;
    event.preventDefault();
    if (!event.repeat) find("#save").click();
    return;
  }
  if (typing || event.repeat || busy) return;
  // By the key's place too: French digits need Shift, and a Greek keyboard has no f.
  const byPlace = /^[^ -~]$/.test(event.key) ? /^(?:Digit|Key)(.)$/ : /^Digit(\d)$/;
  const key = (event.code.match(byPlace)?.[1] ?? event.key).toLowerCase();
  const target = findAll("[data-key]").find((each) => each.dataset.key === key);
  if (target && !target.closest("[hidden]")) {
    event.preventDefault();
    press(target);
  }
});

document.addEventListener("input", ({ target }) => {
  lastPress = null;
  if (target.id === "name") setCookie("mlcourse_name", target.value);
  if (target.name === "item") onItem(target);
  if (target.id === "comment") {
    searched = target.value;
    offerComments();
  }
  if (target.form) saveDraft(target.form);
  showTotal();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (isDoublePress(event.submitter)) return;
  load(event.target.getAttribute("action"), event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  if (event.target.matches(".screen img[src^='data:']")) event.target.classList.toggle("enlarged");
  const target = event.target.closest("a, button");
  if (target?.matches("[data-in-place]") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (find(".versions")) dropDraft(find("#mark")); // to skip is to keep the other marker's mark
    load(target.href);
  } else if (target?.id === "discard") {
    dropDraft(target.form);
    load(location.href);
  } else if (target?.matches("#offered button")) {
    takeComment(target);
  } else if (target?.id === "back") {
    history.back();
  } else if (target?.id === "names") {
    setCookie("mlcourse_names", target.value);
    load(location.href.split("#")[0]);
  }
});

addEventListener("popstate", () => location.hash || load(location.href));
begin();
