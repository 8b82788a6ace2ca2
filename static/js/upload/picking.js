// Files from a picker or a drop. Each is {name, size, open}, where open() resolves to a Blob.

const JUNK = /(^|\/)(\.|__macosx\/|thumbs\.db$|desktop\.ini$)/i;
const PICTURE = /\.(jpe?g|jpe|jfif|png|bmp|tiff?|webp|gif)$/i;

export const isPicture = (file) => PICTURE.test(file.name);
export const isZip = (file) => /\.zip$/i.test(file.name);
export const withoutJunk = (files) => files.filter((file) => !JUNK.test(file.name));
export const totalSize = (files) => files.reduce((sum, file) => sum + file.size, 0);

function picked(file, name) {
  return { name, size: file.size, open: async () => file };
}

export function pickedFiles(input) {
  return withoutJunk([...input.files].map((file) => picked(file, file.webkitRelativePath || file.name)));
}

export async function droppedFiles(transfer) {
  // The items must all be taken before the first await, after which the browser empties them.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    // A file that is dragged from another program need not be on the disk, and then has no entry.
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry ? filesUnder(entry) : [picked(file, file.name)];
  });
  return withoutJunk((await Promise.all(found)).flat());
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [picked(file, entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // A reader gives a hundred entries at a time.
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found.flat(2);
    found.push(await Promise.all(children.map(filesUnder)));
  }
}
