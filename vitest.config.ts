import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Independent of the models in the user's cache. Child processes inherit it.
    env: { VOXSCENE_MODELS: "builtin" },
    maxWorkers: "100%",
    testTimeout: 120_000,
  },
});
