// Twins are blocks that overlap so much that they nearly always get the same verdict. The server says which are.

/** @import { Block } from "./types.js" */

/**
 * The blocks in their order, but in groups, with each one's twins brought up beside it.
 * @param {Block[]} blocks
 */
export function twinGroups(blocks) {
  const waiting = new Map(blocks.map((block) => [block.id, block]));
  const groups = [];
  for (const block of blocks) {
    if (!waiting.delete(block.id)) continue;
    const group = [block];
    for (const member of group) {
      for (const id of member.twins) {
        const twin = waiting.get(id);
        if (twin) group.push(twin);
        waiting.delete(id);
      }
    }
    groups.push(group);
  }
  return groups;
}
