/** `models.json` beside the page: where the page gets the pretrained models. It imports no Node.js module. */
import { CATALOG, CATALOG_SPEAKER_CONFIG, type CatalogEntry } from "./models/catalog.ts";

export const MANIFEST_NAME = "models.json";

/** `url` may be relative to the page. */
export type ManifestFile = Omit<CatalogEntry, "hubPath" | "license"> & { url: string; license?: string };

export interface ModelManifest {
  /** True if the files are on the user's own computer, so that the page reads them without asking. */
  isInstalled: boolean;
  files: ManifestFile[];
  speakerConfig: unknown;
}

/** The manifest of a static host. */
export const HUB_MANIFEST: ModelManifest = {
  isInstalled: false,
  files: CATALOG.map(({ hubPath, ...entry }) => ({ ...entry, url: `https://huggingface.co/${hubPath}` })),
  speakerConfig: CATALOG_SPEAKER_CONFIG,
};

/** Returns the catalog's title for the model with this hash, or else its stage and the start of the hash. */
export function getModelTitle(stage: CatalogEntry["stage"], sha256: string): string {
  return CATALOG.find((entry) => entry.sha256 === sha256)?.title ?? `${stage} model ${sha256.slice(0, 8)}`;
}
