// What a person can do about a save that the server refused.

/** @import { Outlines, Save } from "../types.js" */
import { outbox } from "./outbox.js";
import { request } from "./server.js";

/**
 * @param {Save} save
 * @param {string} choice "retry" or "discard"; for outlines that somebody else changed first, also "mine" or "both".
 */
export async function settleRefusal(save, choice) {
  if (choice === "retry") return outbox.retry(save);
  if (choice === "discard") return outbox.discard(save.kind === "outlines" ? outbox.outlinesOf(save.image) : [save]);

  const task = await request("GET", `images/${save.image}/task/`);
  const edits = outbox.outlinesOf(save.image);
  const mine = edits.at(-1)?.body;
  if (!mine) return; // Another tab has settled it.
  const kept = choice === "both" ? union(task.outlines, mine) : mine;
  outbox.add(task, { kind: "outlines", body: { ...kept, version: task.outlines.version } });
  outbox.discard(edits);
}

/**
 * @param {Outlines} theirs
 * @param {Outlines} mine
 */
function union(theirs, mine) {
  const shapes = new Map([...theirs.shapes, ...mine.shapes].map((shape) => [String(shape.points), shape]));
  return { shapes: [...shapes.values()], complete: theirs.complete || mine.complete };
}
