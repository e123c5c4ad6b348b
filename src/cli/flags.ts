/** Flags and their help, derived from the declarations that the API validates against. */
import { type Command, Option } from "commander";
import type * as z from "zod";
import { createOptionError, describeOption, type OptionMetadata } from "../options.ts";
import { parseRange } from "./time-range.ts";

function toFlagName(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function formatHelp({ help, rule, isList, defaultValue = "" }: OptionMetadata): string {
  const notes = [
    rule !== "a string" && rule,
    isList && "commas between",
    `${defaultValue}` && `default: ${defaultValue}`,
  ];
  return notes.some(Boolean) ? `${help} (${notes.filter(Boolean).join("; ")})` : help;
}

function parseValue(
  text: string,
  { isList, isRange, isEnum, takesNumber }: OptionMetadata,
  previous: unknown,
): unknown {
  if (isRange && previous) throw createOptionError("--range", text, "given once");
  if (isRange) return parseRange(text);
  const parseToken = (token: string) =>
    takesNumber && token.trim() !== "" && !Number.isNaN(Number(token)) ? Number(token) : token;
  if (!isList) return parseToken(text);
  const tokens = (isEnum ? text.toLowerCase() : text).split(",").map((token) => token.trim());
  return [...((previous as unknown[]) ?? []), ...tokens.map(parseToken)];
}

/** An omitted flag stays undefined, so that the API applies its default. */
export function addSchemaFlags(command: Command, ...schemas: z.ZodObject[]): Command {
  for (const [name, schema] of schemas.flatMap(({ shape }) => Object.entries<z.ZodType>(shape))) {
    const metadata = describeOption(schema);
    if (metadata.isSwitch) {
      command.option(toFlagName(name), metadata.help);
      continue;
    }
    const placeholder = metadata.isRange
      ? "start-end"
      : metadata.isList
        ? "list"
        : metadata.takesNumber
          ? "n"
          : "value";
    const option = new Option(`${toFlagName(name)} <${placeholder}>`, formatHelp(metadata)).argParser(
      (text, previous) => {
        const value = parseValue(text, metadata, previous);
        if (!schema.safeParse(value).success)
          throw createOptionError(toFlagName(name), metadata.isList ? text : value, metadata.rule);
        return value;
      },
    );
    command.addOption(option.makeOptionMandatory(metadata.isRequired));
  }
  return command;
}
