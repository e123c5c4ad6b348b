/** Workers run a bundle, which must be rebuilt from the sources under test. */
export async function setup() {
  await import("../../scripts/bundle-worker.ts");
}
