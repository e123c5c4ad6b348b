import { useSignal } from "@preact/signals";
import { findShortSources } from "../../src/api/library-check.ts";
import type { SourceKind, SourceSummary } from "../../src/index.ts";
import { saveLibrary } from "../actions/downloads.ts";
import { startEnrolment } from "../actions/enrolment.ts";
import { deleteLibrary, openLibraryFile, removeSource, renameSource } from "../actions/library.ts";
import { closeRecording, isDemoLoading } from "../actions/recordings.ts";
import { activeLibrary, isUnreadable, libraryWarnings } from "../state/library.ts";
import { activeRecording } from "../state/recordings.ts";
import { SOURCE_NOUNS } from "../wording.ts";
import { Action, FileButton, IconButton, NameField } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";
import { createNameSubmitHandler } from "./forms.ts";
import { Icon } from "./Icon.tsx";

function RenameDialog({ source, onClose }: { source: SourceSummary; onClose(): void }) {
  return (
    <Dialog title={`Rename ${source.name}`} onClose={onClose}>
      <form onSubmit={createNameSubmitHandler(async (name) => (await renameSource(source, name)) && onClose())}>
        <NameField label="New name" defaultValue={source.name} required />
        <p class="hint">The name changes in all work that this browser keeps, too.</p>
        <div class="buttons">
          <button type="submit" class="primary">
            Rename
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function Sources({ kind, title }: { kind: SourceKind; title: string }) {
  const renaming = useSignal<SourceSummary | null>(null);
  const sources = activeLibrary.value.sources.filter((source) => source.kind === kind);
  const warnings = findShortSources(activeLibrary.value.contents.sources.filter((source) => source.kind === kind));
  return (
    <div class="sources">
      <div class="panel-head">
        <h3>{title}</h3>
        <Action onClick={() => startEnrolment(kind)}>
          <Icon name="add" />
          Add {SOURCE_NOUNS[kind]}
        </Action>
      </div>
      {sources.length === 0 && <p class="hint">None yet.</p>}
      <ul aria-label={title}>
        {sources.map((source) => (
          <li key={source.name}>
            <span class="name">{source.name}</span>
            <span class="figure">{Math.round(source.seconds)} s</span>
            <IconButton icon="edit" label={`Rename ${source.name}`} onClick={() => (renaming.value = source)} />
            <IconButton icon="remove" label={`Remove ${source.name}`} onClick={() => removeSource(source)} />
          </li>
        ))}
      </ul>
      {warnings.length > 0 && (
        <p class="hint caution">
          Little audio for {warnings.flatMap(({ names }) => names).join(", ")}. Add more: about 30 s serves well.
        </p>
      )}
      {renaming.value && <RenameDialog source={renaming.value} onClose={() => (renaming.value = null)} />}
    </div>
  );
}

export function LibraryPanel() {
  const isDemo = activeRecording.value?.isDemo;
  const isEmpty = activeLibrary.value.sources.length === 0;
  return (
    <fieldset class="library" aria-labelledby="library-title" disabled={isDemoLoading}>
      <h2 id="library-title">{isDemo ? "Demo library" : "Library"}</h2>
      <p class="hint">
        {isDemo
          ? "Changes to it are not kept, and your own library is untouched."
          : "Holds people’s voices, and is kept in this browser alone."}
      </p>
      {isUnreadable.value && !isDemo && (
        <p class="hint caution">The stored library is unreadable. Open a library file over it, or delete it.</p>
      )}
      <Sources kind="speaker" title="Voices" />
      <Sources kind="noise" title="Places" />
      <div aria-live="polite">
        {libraryWarnings.value.map((message) => (
          <p key={message} class="hint caution">
            {message}
          </p>
        ))}
      </div>
      <div class="buttons">
        {isDemo ? (
          <button type="button" onClick={() => closeRecording(activeRecording.value!)}>
            Leave the demo
          </button>
        ) : (
          <FileButton accept=".npz" onFiles={([file]) => openLibraryFile(file!)}>
            Open<span class="visually-hidden"> a library</span>
          </FileButton>
        )}
        <button type="button" disabled={isEmpty} onClick={saveLibrary}>
          Save<span class="visually-hidden"> the library</span>
        </button>
        {!isDemo && (
          <button type="button" disabled={isEmpty && !isUnreadable.value} onClick={deleteLibrary}>
            Delete<span class="visually-hidden"> the library</span>
          </button>
        )}
      </div>
    </fieldset>
  );
}
