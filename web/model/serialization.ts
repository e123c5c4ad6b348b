/** Reviews as JSON, which storage and workers copy many times faster than they clone thousands of objects. */
import type { Transcript } from "../../src/result/transcript.ts";
import { type Review, withTranscript } from "./review.ts";

export interface SerializedReview {
  /** The review without its transcript. */
  json: string;
  transcriptJson: string | undefined;
}

/** Edits keep the transcript, which is most of a review. */
const transcriptJsons = new WeakMap<Transcript, string>();

export function serializeReview(review: Review): SerializedReview {
  const { transcript } = review.analysis;
  return {
    json: JSON.stringify(withTranscript(review, undefined)),
    transcriptJson: transcript && transcriptJsons.getOrInsertComputed(transcript, JSON.stringify),
  };
}

export function parseReview({ json, transcriptJson }: SerializedReview): Review {
  const review: Review = JSON.parse(json);
  return transcriptJson ? withTranscript(review, parseTranscript(transcriptJson)) : review;
}

export function parseTranscript(json: string): Transcript {
  const transcript: Transcript = JSON.parse(json);
  transcriptJsons.set(transcript, json);
  return transcript;
}
