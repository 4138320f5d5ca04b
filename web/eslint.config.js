import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** Imports point downward only: app > pages > features > shared. */
const forbidImports = (files, ...layers) => ({
  files: [files],
  rules: {
    "no-restricted-imports": ["error", { patterns: layers.map((layer) => `@/${layer}/**`) }],
  },
});

export default defineConfig(
  { ignores: ["src/shared/api/schema.d.ts"] },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [
      js.configs.recommended,
      typescript.configs.recommendedTypeChecked,
      reactHooks.configs.flat.recommended,
    ],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']",
          message: "Text from users, agents and repositories must stay text.",
        },
      ],
    },
  },
  forbidImports("src/shared/**", "features", "pages", "app"),
  forbidImports("src/features/**", "pages", "app"),
  forbidImports("src/pages/**", "app"),
);
