/** Returns a submit handler that calls `handle` with the text of the field `name`, and the submit button's `value`. */
export function createNameSubmitHandler(handle: (text: string, button: string) => unknown) {
  return (event: SubmitEvent) => {
    event.preventDefault();
    const text = new FormData(event.target as HTMLFormElement).get("name") as string;
    handle(text.trim(), (event.submitter as HTMLButtonElement | null)?.value ?? "");
  };
}
