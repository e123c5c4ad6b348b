import { useEffect } from "preact/hooks";
import { isDraggingFile } from "../drops.ts";
import { focusTimeline } from "../shortcuts.ts";
import { activeRecording } from "../state/recordings.ts";
import { CaseTabs } from "./CaseTabs.tsx";
import { ClipsDialog } from "./ClipsDialog.tsx";
import { QuestionDialog } from "./Dialog.tsx";
import { EnrolDialog } from "./EnrolDialog.tsx";
import { FindingsDialog } from "./FindingsDialog.tsx";
import { Header } from "./Header.tsx";
import { Inspector } from "./inspector/Inspector.tsx";
import { LibraryPanel } from "./LibraryPanel.tsx";
import { ListPanel } from "./list/ListPanel.tsx";
import { Notices } from "./Notices.tsx";
import { SettingsPanel } from "./SettingsPanel.tsx";
import { StatusBar } from "./Status.tsx";
import { Transport } from "./Transport.tsx";
import { Timeline } from "./timeline/Timeline.tsx";
import { Welcome } from "./Welcome.tsx";

function Workbench() {
  // Move focus, so that Space starts playback instead of activating the button that opened the recording.
  useEffect(focusTimeline, []);
  return (
    <div class="workbench">
      <div class="banners">
        <CaseTabs />
        <Notices />
      </div>
      <section tabIndex={-1} class="panel stage" aria-label="Timeline">
        <Transport />
        <Timeline />
      </section>
      <Inspector />
      <ListPanel />
    </div>
  );
}

export function App() {
  const recording = activeRecording.value;
  return (
    <div class="app" data-dragging={isDraggingFile}>
      <Header />
      <main>{recording ? <Workbench key={recording} /> : <Welcome />}</main>
      <aside aria-label="Library and settings">
        <LibraryPanel />
        <SettingsPanel />
        <p class="hint licences">
          Licences of{" "}
          <a href="./third-party-notices.txt" target="_blank" rel="noopener">
            the engine's libraries
          </a>{" "}
          and{" "}
          <a href="./page-third-party-notices.md" target="_blank" rel="noopener">
            the page's
          </a>
        </p>
      </aside>
      <StatusBar />
      <EnrolDialog />
      <FindingsDialog />
      <ClipsDialog />
      <QuestionDialog />
    </div>
  );
}
