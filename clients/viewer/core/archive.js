/** A job as an archive that renders anywhere. */

import { formatJson } from "./json_text.js";
import { writeTar } from "./tar.js";

/** @import {Json} from "./job.js" */

/**
 * @param {Json} job with the hashes of its files
 * @returns {string[]} those that were uploaded for it, unlike those under the server's --assets
 */
export const uploadsOf = (job) => Object.keys(job.files ?? {}).filter((name) => typeof job.files[name] === "string");

/** @param {string} name which must not be unpacked outside the archive's folder */
export const fitsInArchive = (name) => !/^[/\\]|(^|[/\\])\.\.[/\\]/.test(name);

/**
 * The files keep their places around the job's own.
 * @type {(job: Json, jobPath: string, files: Map<string, Blob>) => Blob}
 */
export const archiveOf = (job, jobPath, files) => writeTar(new Map([
  [jobPath, new Blob([formatJson({ ...job, files: undefined }), "\n"])],
  ...uploadsOf(job).map((name) => /** @type {[string, Blob]} */ ([name, files.get(name)])),
]));
