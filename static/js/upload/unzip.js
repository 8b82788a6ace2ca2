// Lists a zip without reading all of it, so that the images in a large one can be sent in batches.

const END = 0x06054b50;
const END_LOCATOR_64 = 0x07064b50;
const IN_EXTRA_FIELD = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;

/** Resolves to files as `picking.js` has them. Rejects anything unusual, which is left for the server to explain. */
export async function filesInZip(zip) {
  const directory = await readDirectory(zip);
  const names = new TextDecoder("utf-8", { fatal: true });
  const files = [];
  for (let at = 0; at < directory.byteLength; ) {
    const short = (offset) => directory.getUint16(at + offset, true);
    const long = (offset) => directory.getUint32(at + offset, true);
    const [isEncrypted, method, nameLength, extraLength] = [short(8) & 1, short(10), short(28), short(30)];
    if (isEncrypted || ![STORED, DEFLATED].includes(method)) throw new Error("An unusual zip");
    const name = names.decode(new Uint8Array(directory.buffer, at + 46, nameLength)).replaceAll("\\", "/");
    const extra = new DataView(directory.buffer, at + 46 + nameLength, extraLength);
    const [size, packedSize, start] = widened([long(24), long(20), long(42)], extra);
    const member = { name, size, packedSize, start, method, checksum: long(16) };
    if (!name.endsWith("/")) files.push({ name, size, open: () => unpack(zip, member) });
    at += 46 + nameLength + extraLength + short(32);
  }
  return files;
}

async function read(blob, start, length) {
  return new DataView(await blob.slice(start, start + length).arrayBuffer());
}

async function readDirectory(zip) {
  const tail = await read(zip, Math.max(0, zip.size - 66_000), 66_000);
  let end = tail.byteLength - 22;
  while (tail.getUint32(end, true) !== END) end -= 1;
  let [length, start] = [tail.getUint32(end + 12, true), tail.getUint32(end + 16, true)];
  if (end >= 20 && tail.getUint32(end - 20, true) === END_LOCATOR_64) {
    const record = await read(zip, Number(tail.getBigUint64(end - 12, true)), 56);
    [length, start] = [40, 48].map((offset) => Number(record.getBigUint64(offset, true)));
  }
  return read(zip, start, length);
}

/** Past 4 GB, sizes and offsets move to an extra field. */
function widened(values, extra) {
  if (!values.includes(IN_EXTRA_FIELD)) return values;
  let at = 0;
  while (extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  at -= 4;
  return values.map((value) => (value === IN_EXTRA_FIELD ? Number(extra.getBigUint64((at += 8), true)) : value));
}

/**
 * Deflated data with a gzip header and trailer around it is a gzip file. The browser then checks the size and the
 * checksum for us. Stored data becomes deflated data by being cut into blocks that say they are not compressed.
 */
async function unpack(zip, { size, packedSize, start, method, checksum }) {
  const header = await read(zip, start, 30);
  const from = start + 30 + header.getUint16(26, true) + header.getUint16(28, true);
  const data = await zip.slice(from, from + packedSize).arrayBuffer();
  const gzip = new Blob([
    Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0),
    ...(method === DEFLATED ? [data] : storedBlocks(data)),
    Uint32Array.of(checksum, size),
  ]);
  return new Response(gzip.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

function* storedBlocks(data) {
  for (let at = 0; at <= data.byteLength; at += 0xffff) {
    const block = new Uint8Array(data, at, Math.min(0xffff, data.byteLength - at));
    yield* [Uint8Array.of(block.length < 0xffff), Uint16Array.of(block.length, ~block.length), block];
  }
}
