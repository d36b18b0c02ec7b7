// The page carries the trace, and our source, as gzipped JSON in base64.
"use strict";

/** Takes such an element out of the page, and gives its value. */
async function unpackJson(id) {
  const packed = atob(byId(id).textContent);
  byId(id).remove();
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);

  // Feeding and draining the stream by hand takes half as long as a Blob and a Response do.
  const { readable, writable } = new DecompressionStream("gzip");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const quietly = (promise) => promise.catch(() => {}); // The reader gets the same error.
  for (let i = 0; i < bytes.length; i += 1 << 16)
    quietly(writer.write(bytes.subarray(i, i + (1 << 16))));
  quietly(writer.close());
  const chunks = [];
  for (let next; !(next = await reader.read()).done; ) chunks.push(next.value);

  const text = new Uint8Array(sum(chunks, (chunk) => chunk.length));
  let filled = 0;
  for (const chunk of chunks) {
    text.set(chunk, filled);
    filled += chunk.length;
  }
  return JSON.parse(new TextDecoder().decode(text));
}
