import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    outDir: "../src/dalang/static",
    emptyOutDir: true,
    // End users' pages are entries of their own, so that they load none of the control room.
    rolldownOptions: { input: ["index.html", "assistant.html", "help.html", "portal.html"] },
    // The server's content policy allows no data: fonts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
  test: { include: ["src/**/*.test.ts"] },
});
