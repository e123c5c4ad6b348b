import { computed, useComputed, useSignal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { formatCount, formatTime } from "../../../src/report/formatting.ts";
import { UNCERTAINTY_NOTE } from "../../../src/report/passages.ts";
import {
  assignSentences,
  computeExtent,
  groupSentences,
  joinWords,
  type TimedText,
  type WordRun,
} from "../../../src/result/transcript.ts";
import { openTranscript } from "../../actions/files.ts";
import { getLabel, getSource, type ReviewSpan } from "../../model/review.ts";
import { findPhrase } from "../../model/transcript-search.ts";
import { committedReview } from "../../state/editing.ts";
import { filteredSpans, isFiltered } from "../../state/filter.ts";
import { play } from "../../state/playback.ts";
import { activeRecording } from "../../state/recordings.ts";
import { revealRange, selectedSpan, selection } from "../../state/selection.ts";
import { Action, FileButton } from "../controls.tsx";
import { Deferred } from "../Deferred.tsx";
import { Swatch } from "../swatches.tsx";

/** Passages differ in height, so the list is paged instead of virtualised. */
const PAGE_LENGTH = 50;

type TurnPassage = WordRun & { turn: ReviewSpan | undefined };

// Each is computed only when its own input changes, which an edit of a turn does not for the first two.
const transcript = computed(() => committedReview.value?.analysis.transcript);
const sentences = computed(() => groupSentences(transcript.value?.words ?? []));
const turns = computed(() => committedReview.value?.spans.speaker ?? []);
const passages = computed((): TurnPassage[] => {
  const spans = turns.value;
  const ranges = spans.map(({ startSeconds, endSeconds, sourceId }) => ({
    startSeconds,
    endSeconds,
    label: `${sourceId}`,
  }));
  return assignSentences(ranges, sentences.value).map(({ turnIndex, isUncertain, words }) => ({
    turnIndex,
    isUncertain,
    words,
    turn: spans[turnIndex ?? -1],
  }));
});

function playFromWord(word: TimedText): void {
  const { turn, words } = passages.value.find((passage) => passage.words.includes(word))!;
  const range = { startSeconds: word.startSeconds, endSeconds: computeExtent(words).endSeconds };
  if (turn) selection.value = { span: turn };
  revealRange(turn ?? range);
  play([range]);
}

function Words({ words, matches }: { words: readonly TimedText[]; matches: ReadonlySet<TimedText> }) {
  return (
    <p dir="auto">
      {words.map((word, index) => {
        const Tag = matches.has(word) ? "mark" : "span";
        const previous = words[index - 1];
        return (
          <Tag key={word} onClick={() => playFromWord(word)}>
            {previous ? joinWords([previous, word]).slice(previous.text.length) : word.text}
          </Tag>
        );
      })}
    </p>
  );
}

function PassageRow({ passage, matches }: { passage: TurnPassage; matches: ReadonlySet<TimedText> }) {
  const { turn, words } = passage;
  const source = turn && getSource(committedReview.value!, turn);
  // A passage is a slice of the transcript, so its first word and length identify its words.
  const text = useMemo(() => <Words words={words} matches={matches} />, [words[0], words.length, matches]);
  return (
    <li aria-current={turn !== undefined && turn.id === selectedSpan.value?.id}>
      <button type="button" class="figure" title="Play from here" onClick={() => playFromWord(words[0]!)}>
        {formatTime(computeExtent(words).startSeconds)}
      </button>
      <span class="row" title={passage.isUncertain ? UNCERTAINTY_NOTE : undefined}>
        {source && <Swatch kind="speaker" source={source} />}
        <span class="name">
          {source && getLabel(source)}
          {passage.isUncertain && " (?)"}
        </span>
      </span>
      {text}
    </li>
  );
}

function Passages({ listed, matches }: { listed: readonly TurnPassage[]; matches: ReadonlySet<TimedText> }) {
  const element = useRef<HTMLDivElement>(null);
  const requestedPage = useSignal(0);
  const selectedId = selectedSpan.value?.id;
  const selectedIndex = listed.findIndex(({ turn }) => turn && turn.id === selectedId);
  const start = Math.min(requestedPage.value, Math.floor((listed.length - 1) / PAGE_LENGTH)) * PAGE_LENGTH;
  useEffect(() => {
    if (selectedIndex >= 0) requestedPage.value = Math.floor(selectedIndex / PAGE_LENGTH);
  }, [selectedIndex]);
  useEffect(() => {
    const list = element.current!;
    const top = list.querySelector<HTMLElement>("[aria-current=true]")?.offsetTop;
    if (top !== undefined && (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 32))
      list.scrollTop = top;
  }, [selectedIndex, start]);
  const changePage = (step: number) => {
    requestedPage.value = start / PAGE_LENGTH + step;
    element.current!.scrollTop = 0;
  };
  return (
    <div ref={element} class="transcript">
      {start > 0 && <Action onClick={() => changePage(-1)}>Earlier</Action>}
      <ol aria-label="Transcript">
        {listed.slice(start, start + PAGE_LENGTH).map((passage) => (
          <PassageRow key={passage.words[0]} passage={passage} matches={matches} />
        ))}
      </ol>
      {start + PAGE_LENGTH < listed.length && <Action onClick={() => changePage(1)}>Later</Action>}
    </div>
  );
}

function SearchablePassages() {
  const query = useSignal("");
  const matches = useComputed(() => new Set(findPhrase(transcript.value?.words ?? [], query.value).flat())).value;
  const followed = new Set(filteredSpans.value);
  const listed = passages.value.filter(
    ({ turn, words }) =>
      (!isFiltered.value || (turn && followed.has(turn))) &&
      (!query.value.trim() || words.some((word) => matches.has(word))),
  );
  return (
    <>
      <div class="list-tools">
        <input
          type="search"
          aria-label="Search the transcript"
          placeholder="Search"
          onInput={(event) => (query.value = event.currentTarget.value)}
        />
        <span class="figure" role="status">
          {formatCount(listed.length, "passage")}
        </span>
      </div>
      {listed.length > 0 && <Passages listed={listed} matches={matches} />}
    </>
  );
}

export function TranscriptList() {
  return transcript.value ? (
    <Deferred prepare={() => passages.peek()}>
      <SearchablePassages />
    </Deferred>
  ) : (
    <div class="empty">
      <p class="hint">Add SRT, WebVTT, or the JSON of Whisper, to see who said what.</p>
      <FileButton accept=".srt,.vtt,.json" onFiles={([file]) => openTranscript(file!, activeRecording.value)}>
        Add a transcript
      </FileButton>
    </div>
  );
}
