import { createRequire } from "node:module";

// The packages are in .tools/, where an import from here would not look.
const require = createRequire(new URL("../.tools/", import.meta.url));
const js = require("@eslint/js");
const globals = require("globals");

export default [
  { ignores: [".tools/", "static/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["static/js/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["static/js/**"], languageOptions: { globals: globals.node } },
  { files: ["sdk/**/*.js"], languageOptions: { sourceType: "commonjs" } },
];
