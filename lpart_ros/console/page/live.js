// One learner: its view, its questions and what it knows.
import { showKeys } from "./keys.js";
import { freeze, nudge, selection, showView } from "./stage.js";
import { $, NOTHING, api, ask, attempt, button, element, fill, isOn, percent, sleep, status, turn, write } from "./ui.js";

const SAMPLES = 8, STALE = 3, REFRESH = 5000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Live {
  mode = "live";
  view = null;
  unfolded = new Set();

  constructor(learner) {
    this.query = { learner };
    $("undo").onclick = () => this.correct("undo", {});
    $("redo").onclick = () => this.correct("redo", {});
    $("freeze").onclick = () => freeze(!isOn("freeze"));
    this.show(null);
    this.list({ labels: [], questions: [] });
    this.watch();
  }

  close() {
    this.closed = true;
    freeze(false);
    showView(null);
  }

  moment() {
    return this.view;
  }

  async teach(label, from = this.view, to = from) {
    if (!from) return attempt(async () => { throw new Error("there is nothing on screen to name"); });
    const isSound = !from.width;
    if (isSound && to !== from) from = from.next ?? to; // What was on screen may be an earlier sound.
    const duration = to ? BigInt(to.stamp) - BigInt(from.stamp) : 0n;
    // With no stamp, a label names all of the latest sound.
    const stamp = isSound && duration <= 0n && !isOn("freeze") ? 0 : from.stamp;
    const worked = await this.send({ label, stamp, duration: duration > 0n ? String(duration) : 0, region: selection });
    if (worked) freeze(false);
    return worked;
  }

  key(event) {
    const clicked = { u: "undo", p: "freeze" }[event.key];
    if (clicked) $(clicked).click();
    else if (event.key === "b") nudge(0, 0);
    else if (event.key === "Escape") freeze(false);
    else if (selection && event.key in ARROWS) nudge(...ARROWS[event.key], event.shiftKey);
    else return false;
    return true;
  }

  send(body) {
    return attempt(async () => {
      await api("teach", this.query, body);
      return `Taught “${body.label}”${body.duration ? ` for ${(body.duration / 1e9).toFixed(1)} s` : ""}`;
    });
  }

  correct(action, fields) {
    return attempt(async () => (await api(`correct/${action}`, this.query, fields)).message);
  }

  async watch() {
    let after = -1, revision, listed = 0, newest = null;
    while (!this.closed) {
      try {
        if (document.hidden) { await sleep(300); continue; }
        const state = await api("view", { ...this.query, after });
        if (this.closed) return;
        after = state.version;
        if ("view" in state) newest = state.view;
        if (!isOn("freeze") && newest !== this.view) this.show(newest);
        const quiet = newest?.width === 0 ? "Silence" : "No new frames";
        write("notice", !this.view ? "Waiting for input" : state.age >= STALE && !isOn("freeze") ? quiet : "");
        status(isOn("freeze") ? "Frozen" : "Live", true);
        if (state.revision !== revision || Date.now() - listed > REFRESH) {
          const knowledge = await api("knowledge", this.query);
          [revision, listed] = [state.revision, Date.now()];
          if (!this.closed) this.list(knowledge);
        }
      } catch (error) {
        if (this.closed) return;
        status("Reconnecting");
        write("notice", error.message);
        if (!isOn("freeze")) this.show(newest = null);
        after = revision = -1;
        await sleep(500);
      }
    }
  }

  show(view) {
    if (this.view?.width === 0) this.view.next = view;
    this.view = view;
    showView(view);
    const isNothing = view?.label === NOTHING, guess = view?.label && `${percent(view.confidence)}`;
    write("answer", view?.certain ? view.label : isNothing ? "None of my things" : "I don't know");
    write("detail", !guess || isNothing ? "" : view.certain ? `${guess} sure` : `Best guess: ${view.label}, ${guess}`);
    $("confidence").style.width = percent(isNothing ? 0 : view?.confidence ?? 0);
    $("answer").parentNode.classList.toggle("sure", Boolean(view?.certain));
    $("box-hint").hidden = !view?.has_frame;
  }

  list(knowledge) {
    const classes = new Map();
    for (const { id, label } of knowledge.labels) {
      if (!classes.has(label)) classes.set(label, []);
      classes.get(label).push(id);
    }
    const names = [...classes.keys()];
    showKeys(names, this);
    const shown = (name, ids) => ids.slice(this.unfolded.has(name) ? 0 : -SAMPLES).reverse();
    const rows = [...classes].map(([name, ids]) => [name, ids.length, shown(name, ids), this.query]);
    fill("classes", rows, (row) => this.classItem(...row, knowledge));
    fill("questions", knowledge.questions.map((question) => [question, names]), (row) => this.questionItem(...row));
    $("blank").hidden = names.length > 0;
    $("asking").hidden = !knowledge.questions.length;
  }

  classItem(label, count, ids, query, knowledge) {
    const rename = async () => {
      const to = await ask(`Rename “${label}”. An existing name merges the two.`, "Rename", label);
      if (to && to !== label) this.correct("rename_class", { label, to });
    };
    const forget = async () => {
      if (await ask(`Forget “${label}” and all its labels? Undo brings them back.`, "Forget")) this.correct("forget_class", { label });
    };
    const samples = ids.map((id) => element("div", { className: "sample" },
      element("img", { src: `/api/picture?${new URLSearchParams({ ...query, id })}`, alt: `Taught as ${label}`, loading: "lazy" }),
      button("×", () => this.correct("remove_label", { id }), { ariaLabel: `Remove this label of ${label}`, title: "Remove this label" })));
    if (count > ids.length) samples.push(button(`${count - ids.length} more`, () => { this.unfolded.add(label); this.list(knowledge); }));
    return element("li", {},
      element("div", { className: "row" },
        element("strong", {}, label),
        element("span", { className: "hint" }, count === 1 ? "1 label" : `${count} labels`),
        button("Rename", rename, { className: "quiet", ariaLabel: `Rename ${label}` }),
        button("Forget", forget, { className: "quiet", ariaLabel: `Forget ${label}` })),
      element("div", { className: "samples" }, ...samples));
  }

  questionItem({ sample_id: question, guess, image, audio }, names) {
    const answer = (label) => label && this.send({ label, question });
    const offered = [...new Set([guess, ...names])].filter((name) => names.includes(name) && name !== NOTHING).slice(0, 3);
    return element("li", {},
      element("img", { src: image, alt: "What is this?" }),
      element("div", { className: "tools" },
        ...(audio ? [button("Listen", () => new Audio(audio).play())] : []),
        ...offered.map((name) => button(name, () => answer(name), { className: "text" })),
        button(offered.length ? "Other…" : "Name it…", async () => answer(await ask("What is it?", "Teach", ""))),
        button("Nothing", () => answer(NOTHING), { className: "quiet" })));
  }
}
