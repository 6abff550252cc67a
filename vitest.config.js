import { defineConfig } from "vitest/config";

const shared = {
  setupFiles: ["tests/support/clear-environment.ts"],
  testTimeout: 60_000,
  hookTimeout: 60_000,
};

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { ...shared, name: "sqlite", include: ["tests/**/*.test.ts"] } },
      {
        test: {
          ...shared,
          name: "postgres",
          globalSetup: "tests/support/postgres-setup.ts",
          // Those that lean most on the store. STORE_TESTS names others.
          include: (
            process.env.STORE_TESTS ??
            "journal/*,jobs/items,jobs/finished-work,jobs/any-order,follow/results,follow/after,pipelines/gates,serve/api,serve/notify,serve/erasing,release/stores,results/duplicates,results/views,trust/blind"
          )
            .split(",")
            .map((name) => `tests/${name}.test.ts`),
        },
      },
    ],
  },
});
