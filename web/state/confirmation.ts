/** Questions to the user, which are displayed one at a time. */
import { signal } from "@preact/signals";

export interface Question {
  title: string;
  text: string;
  /** The label of the confirm button. */
  action: string;
}

export interface PendingQuestion extends Question {
  needsFile: boolean;
  answer(value: boolean | File): void;
}

export const pendingQuestions = signal<readonly PendingQuestion[]>([]);

async function askQuestion(question: Question, needsFile: boolean): Promise<boolean | File> {
  const { promise, resolve } = Promise.withResolvers<boolean | File>();
  const pending = { ...question, needsFile, answer: resolve };
  pendingQuestions.value = [...pendingQuestions.value, pending];
  const answer = await promise;
  pendingQuestions.value = pendingQuestions.value.filter((other) => other !== pending);
  return answer;
}

export async function requestConfirmation(question: Question): Promise<boolean> {
  return (await askQuestion(question, false)) === true;
}

export async function requestFile(question: Question): Promise<File | null> {
  const answer = await askQuestion(question, true);
  return answer instanceof File ? answer : null;
}
