/** Validates options against their zod schema, and formats its constraints for errors and help. */
import * as z from "zod";
import { VoxsceneError } from "./errors.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The properties of one option, derived from its schema. */
export interface OptionMetadata {
  help: string;
  /** Completes "it must be …". */
  rule: string;
  isSwitch: boolean;
  isList: boolean;
  isRange: boolean;
  isRequired: boolean;
  /** True if the values are fixed words, whose case is insignificant in a flag. */
  isEnum: boolean;
  takesNumber: boolean;
  defaultValue: unknown;
}

function formatNumberRule({ type, minimum, exclusiveMinimum, maximum }: JsonSchema): string {
  const kind = type === "integer" ? "an integer" : "a number";
  const isBounded = maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER;
  if (exclusiveMinimum !== undefined)
    return `${kind} above ${exclusiveMinimum}${isBounded ? `, up to ${maximum}` : ""}`;
  if (minimum === undefined) return kind;
  return isBounded ? `${kind} from ${minimum} to ${maximum}` : `${kind} from ${minimum} up`;
}

/** A schema whose constraints JSON Schema cannot express states them in its metadata, as `rule`. */
function formatRule(rule: JsonSchema): string {
  if (rule.rule) return String(rule.rule);
  const choices = rule.anyOf?.map(formatRule) ?? rule.enum ?? (rule.const === undefined ? undefined : [rule.const]);
  if (choices) return choices.join(", ").replace(/, (?!.*, )/, " or ");
  if (rule.type === "array") return `a list, each ${formatRule(rule.items as JsonSchema)}`;
  if (rule.type === "number" || rule.type === "integer") return formatNumberRule(rule);
  return rule.type === "boolean" ? "true or false" : `a ${rule.type}`;
}

export function describeOption(schema: z.ZodType): OptionMetadata {
  const rule = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const item = (rule.items as JsonSchema | undefined) ?? rule;
  return {
    help: rule.description ?? "",
    rule: formatRule(rule),
    isSwitch: rule.type === "boolean",
    isList: rule.type === "array",
    isRange: rule.isRange === true,
    isEnum: item.enum !== undefined,
    isRequired: !schema.safeParse(undefined).success,
    takesNumber: (item.anyOf ?? [item]).some(({ type }) => type === "number" || type === "integer"),
    defaultValue: rule.default,
  };
}

export function createOptionError(name: string, value: unknown, rule: string): VoxsceneError {
  if (value === undefined) return new VoxsceneError("INVALID_OPTION", `${name} is missing; it must be ${rule}.`);
  const formattedValue = typeof value === "number" ? String(value) : JSON.stringify(value);
  return new VoxsceneError("INVALID_OPTION", `${name} is ${formattedValue}; it must be ${rule}. Use another value.`);
}

/** Validates `options` and applies defaults. Unknown options are rejected, to catch typos. */
export function parseOptions<Schema extends z.ZodObject>(schema: Schema, options: object): z.output<Schema> {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  if (issue.code === "unrecognized_keys") {
    const validNames = Object.keys(schema.shape).join(", ");
    throw new VoxsceneError("INVALID_OPTION", `${issue.keys[0]} is not a valid option. Use one of: ${validNames}.`);
  }
  const name = String(issue.path[0]);
  throw createOptionError(name, Reflect.get(options, name), describeOption(schema.shape[name]).rule);
}

/** Returns the defined members of `options` that `schema` declares. */
export function pickOptions<Schema extends z.ZodObject>(schema: Schema, options: object): z.input<Schema> {
  const picked = Object.entries(options).filter(([name, value]) => name in schema.shape && value !== undefined);
  return Object.fromEntries(picked) as z.input<Schema>;
}
