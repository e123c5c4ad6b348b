/** An output is readable by nobody who cannot read its recording. */
import { tryStat } from "../directories.ts";

const OWNER_BITS = 0o600;
const GROUP_BITS = 0o060;
const OTHER_BITS = 0o006;
const SET_GROUP_ID = 0o2000;

/** Returns the mode for a new file in `directory` that derives from the file at `inputPath`. The umask also applies. */
export async function getOutputMode(inputPath: string, directory: string): Promise<number> {
  const [input, parent] = await Promise.all([tryStat(inputPath), tryStat(directory)]);
  if (!input || !parent) return OWNER_BITS;
  const inheritsGroup = parent.mode & SET_GROUP_ID || process.platform === "darwin";
  const groupId = inheritsGroup ? parent.gid : process.getegid?.();
  // The members of another group have the access that the recording grants to others.
  const groupMode = groupId === input.gid ? input.mode : input.mode << 3;
  // A read-only recording does not make its outputs read-only.
  const readBits = ((groupMode & GROUP_BITS) | (input.mode & OTHER_BITS)) & 0o044;
  return OWNER_BITS | readBits | (readBits >> 1);
}
