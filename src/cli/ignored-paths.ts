/** Warns of the files that a directory search left out. */
import { extname } from "node:path";
import { formatCount } from "../report/formatting.ts";
import { printWarning } from "./terminal.ts";

const MAX_LISTED_EXTENSIONS = 20;
const MAX_PATHS_PER_EXTENSION = 3;

/** Lists the first few paths of each extension. `participle` completes "… were not". */
export function printIgnoredPaths(paths: readonly string[], participle: string, remedy: string): void {
  if (paths.length === 0) return;
  const groups = [...Map.groupBy(paths, (path) => extname(path).toLowerCase()).values()];
  const listed = groups.slice(0, MAX_LISTED_EXTENSIONS).flatMap((group) => group.slice(0, MAX_PATHS_PER_EXTENSION));
  const rest = paths.length > listed.length ? ` and ${paths.length - listed.length} more` : "";
  const subject = `${formatCount(paths.length, "path")} ${paths.length === 1 ? "was" : "were"}`;
  printWarning(`${subject} not ${participle}: ${listed.join(", ")}${rest}. ${remedy}`);
}
