/** A job as text to paste elsewhere. The token is never part of it. */

import { formatJson } from "./json_text.js";

/** @import {Json} from "./job.js" */

/** @typedef {{origin: string, address: string, needsToken: boolean}} Server */

/** @param {string} text */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {unknown} scalar */
function pythonLiteral(scalar) {
  if (typeof scalar === "boolean") return scalar ? "True" : "False";
  return scalar === null ? "None" : JSON.stringify(scalar);
}

/** @type {Record<string, (job: Json, server: Server) => string>} */
export const SNIPPETS = {
  json: (job) => `${formatJson(job)}\n`,

  // No line of JSON can be the bare word that ends the quoted here-document.
  curl: (job, { origin, needsToken }) => [
    `curl --fail-with-body ${shellQuoted(`${origin}/v1/render`)} \\`,
    ...(needsToken ? ['  -H "Authorization: Bearer $DEFERD_TOKEN" \\'] : []),
    `  -o ${job.outputs[0].name}.png --data-binary @- <<'JOB'`,
    formatJson(job),
    "JOB\n",
  ].join("\n"),

  python: (job, { address, needsToken }) => [
    "import deferd\n",
    `job = ${formatJson(job, pythonLiteral)}\n`,
    `with deferd.connect(${pythonLiteral(address)}) as server:${needsToken ? "  # reads DEFERD_TOKEN" : ""}`,
    `    server.render(job)["${job.outputs[0].name}"].save("${job.outputs[0].name}.png")\n`,
  ].join("\n"),
};
