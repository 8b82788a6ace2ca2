// What a person can do about a save that the server refused.

import { isDrawing, outbox } from "./outbox.js";
import { request } from "./server.js";

/** `choice` is "retry" or "discard", or for outlines that somebody else changed first, "mine" or "both". */
export async function settleRefusal(save, choice, supply) {
  if (choice === "retry") return outbox.retry(save);
  if (choice === "discard") {
    outbox.discard(isDrawing(save) ? outbox.drawings(save.image) : [save]);
  } else {
    const task = await request("GET", `images/${save.image}/task/`);
    const drawings = outbox.drawings(save.image);
    if (!task.outlines) throw new Error("Somebody else is outlining this image. Yours can wait until it is settled.");
    if (!drawings.length) return; // Settled in another tab.
    const mine = drawings.at(-1).body;
    const kept = choice === "both" ? union(task.outlines, mine) : mine;
    outbox.add(task, "outlines", { ...kept, version: task.outlines.version });
    outbox.discard(drawings);
  }
  const deleted = save.refusal.status === 404;
  if (supply.known(save.image) && !deleted) await supply.fetch(save.image);
}

function union(theirs, mine) {
  const shapes = new Map([...theirs.shapes, ...mine.shapes].map((shape) => [String(shape.points), shape]));
  return { shapes: [...shapes.values()], complete: theirs.complete || mine.complete };
}
