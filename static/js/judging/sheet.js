// One person's work on one image: what they have marked, and how much of that has been sent.

import { forgetDraft, readDraft, writeDraft } from "./drafts.js";
import { isDrawing, outbox } from "./outbox.js";

const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
const indexed = (blocks) => new Map(blocks.map((block) => [block.id, block]));

function sameDrawing(first, second) {
  const content = ({ complete, shapes }) => [complete, shapes.map(({ points, ignore }) => [points, Boolean(ignore)])];
  return same(content(first), content(second));
}

/** `answer`, `sent` and `outlines` are replaced, never altered, so that holding on to them is enough for undo. */
export class Sheet {
  /** {verdicts, atb, marks}: what the server has, or will have once the outbox is empty. */
  sent;
  /** The same as it stands on screen, with `moved` (by a twin) and `presumed` (for a whole page) suggestions. */
  answer;
  /** {version, complete, shapes}, or null if they are hidden from this person. */
  outlines;
  skipped = false;
  seconds = 0;

  constructor(task, saves) {
    this.load(task, saves);
  }

  /** Starts from the server's account, adds the saves that it may not have had yet, and then the draft. */
  load(task, saves) {
    const judged = task.blocks.filter((block) => block.verdict);
    this.task = task;
    this.outlines = task.outlines;
    this.sent = {
      verdicts: Object.fromEntries(judged.map((block) => [block.id, block.verdict])),
      atb: task.atb,
      marks: task.marks,
    };
    this.absorb(saves);
  }

  absorb(saves) {
    for (const save of saves.filter((save) => save.image === this.id)) {
      if (isDrawing(save)) {
        this.outlines &&= { ...save.body, version: save.body.version + 1 };
      } else if (!save.refusal) {
        const { verdicts, atb = this.sent.atb, marks = this.sent.marks } = save.body;
        this.sent = { verdicts: { ...this.sent.verdicts, ...verdicts }, atb, marks };
      }
    }
    const draft = readDraft(this.id);
    const verdicts = { ...this.sent.verdicts, ...draft?.verdicts };
    this.answer = { moved: {}, presumed: {}, ...this.sent, ...draft, verdicts };
  }

  /** Takes the suggestions and the count that follow from newly saved outlines. */
  followOutlines(task) {
    const [old, fresh] = [indexed(this.task.blocks), indexed(task.blocks)];
    for (const block of old.values()) block.suggestion = (fresh.get(block.id) ?? block).suggestion;
    // Blocks on ignore outlines come and go. If none did, the same list keeps the crops where they are.
    const kept = this.task.blocks.filter((block) => fresh.has(block.id) || this.verdict(block));
    const added = task.blocks.filter((block) => !old.has(block.id));
    const blocks = added.length || kept.length < old.size ? [...kept, ...added] : this.task.blocks;
    this.task = { ...task, blocks };
    this.outlines = task.outlines;

    if (outbox.saves.some((save) => save.image === this.id && "atb" in save.body)) return; // Ours is newer.
    if (this.answer.atb === this.sent.atb) this.answer = { ...this.answer, atb: task.atb };
    this.sent = { ...this.sent, atb: task.atb };
  }

  get id() {
    return this.task.id;
  }

  get atb() {
    return this.task.atb_open ? this.answer.atb : this.task.atb;
  }

  get unsentBlocks() {
    return this.task.blocks.filter((block) => !this.sent.verdicts[block.id]);
  }

  get finished() {
    return !this.unsentBlocks.length && (!this.task.atb_open || this.sent.atb !== null);
  }

  get hasDraft() {
    return Object.keys(this.#difference(this.answer)).length > 0;
  }

  verdict(block) {
    return this.answer.verdicts[block.id] ?? null;
  }

  /** The verdict, or else what Enter would make it. */
  shown(block) {
    const { verdicts, moved, presumed } = this.answer;
    return verdicts[block.id] ?? moved[block.id] ?? presumed[block.id] ?? block.suggestion;
  }

  mark(block, verdict) {
    const untouched = block.twins.filter((id) => !this.answer.verdicts[id]);
    this.#edit({
      verdicts: { ...this.answer.verdicts, [block.id]: verdict },
      moved: { ...this.answer.moved, ...Object.fromEntries(untouched.map((id) => [id, verdict])) },
    });
  }

  /** Offers one verdict for all of these blocks that are untouched. */
  presume(blocks, verdict) {
    const moved = { ...this.answer.moved };
    const presumed = { ...this.answer.presumed };
    for (const block of blocks.filter((block) => !this.verdict(block))) {
      presumed[block.id] = verdict;
      delete moved[block.id];
    }
    this.#edit({ moved, presumed });
  }

  count(atb, marks = this.answer.marks) {
    this.#edit({ atb, marks });
  }

  /** Turns what these blocks show into verdicts and sends them, with the count if `counted`. */
  confirm(blocks, counted) {
    const verdicts = Object.fromEntries(blocks.map((block) => [block.id, this.shown(block)]));
    this.answer = { ...this.answer, verdicts: { ...this.answer.verdicts, ...verdicts } };
    const { atb, marks } = counted ? this.answer : this.sent;
    this.#send({ verdicts: { ...this.sent.verdicts, ...verdicts }, atb, marks }, false);
  }

  skip() {
    this.#send(this.sent, true);
  }

  flag(comment) {
    outbox.add(this.task, "judgement", { flag: comment, skipped: this.skipped });
  }

  draw(changes) {
    const outlines = { ...this.outlines, ...changes, version: this.outlines.version };
    if (sameDrawing(outlines, this.outlines)) return;
    this.outlines = { ...outlines, version: outlines.version + 1 };
    outbox.add(this.task, "outlines", outlines);
  }

  snapshot() {
    const { answer, sent, outlines, skipped } = this;
    return { answer, sent, outlines, skipped };
  }

  /** Undoes the step from `before` to `after`, on the server too. What the step left alone stays as it is now. */
  revert(before, after) {
    if (before.answer !== after.answer) this.answer = before.answer;
    // Outlines that somebody else has changed since are not ours to take back.
    const drew = before.outlines !== after.outlines;
    if (drew && this.outlines && sameDrawing(this.outlines, after.outlines)) this.draw(before.outlines);
    this.#send(before.sent === after.sent ? this.sent : before.sent, before.skipped);
  }

  #edit(changes) {
    this.answer = { ...this.answer, ...changes };
    // A correction to what was confirmed before needs no second Enter.
    const confirmed = Object.entries(this.answer.verdicts).filter(([id]) => this.sent.verdicts[id]);
    const { atb, marks } = this.finished ? this.answer : this.sent;
    const verdicts = { ...this.sent.verdicts, ...Object.fromEntries(confirmed) };
    this.#send({ verdicts, atb: atb ?? this.sent.atb, marks }, this.skipped);
  }

  #send({ verdicts, atb, marks }, skipped) {
    const body = this.#difference({ verdicts, atb, marks });
    const changed = Object.keys(body).length > 0 || skipped !== this.skipped;
    const first = this.unsentBlocks.filter((block) => body.verdicts?.[block.id]);
    if (first.length) {
      const offered = (block) => [block.id, this.answer.moved[block.id] ?? block.suggestion];
      body.suggestions = Object.fromEntries(first.map(offered));
    }
    if (changed) {
      this.sent = { verdicts, atb, marks };
      this.skipped = skipped;
      outbox.add(this.task, "judgement", { ...body, skipped, seconds: Math.round(this.seconds * 100) / 100 });
      this.seconds = 0;
    }
    this.#keepDraft();
  }

  /** The part of a judgement that takes the server from `sent` to this. */
  #difference({ verdicts, atb, marks }) {
    const body = {};
    for (const { id } of this.task.blocks) {
      const verdict = verdicts[id] ?? null;
      if (verdict !== (this.sent.verdicts[id] ?? null)) (body.verdicts ??= {})[id] = verdict;
    }
    if (this.task.atb_open && atb !== this.sent.atb) body.atb = atb;
    if (!same(marks, this.sent.marks)) body.marks = marks;
    return body;
  }

  #keepDraft() {
    const { moved, presumed } = this.answer;
    const leaning = this.unsentBlocks.some(({ id }) => moved[id] || presumed[id]);
    if (leaning || this.hasDraft) writeDraft(this.id, { ...this.#difference(this.answer), moved, presumed });
    else forgetDraft(this.id);
  }
}
