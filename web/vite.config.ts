import react from "@vitejs/plugin-react";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

const server = process.env.KONTOR_URL ?? "http://127.0.0.1:8080";

// Vite collects the licences of scripts only.
const fontLicenses: Plugin = {
  name: "font-licenses",
  generateBundle() {
    const texts = ["inter", "jetbrains-mono"].map((font) =>
      readFileSync(`node_modules/@fontsource-variable/${font}/LICENSE`, "utf8"),
    );
    this.emitFile({
      type: "asset",
      fileName: "assets/font-licenses.txt",
      source: texts.join("\n"),
    });
  },
};

export default defineConfig({
  plugins: [react(), fontLicenses],
  build: {
    // The first versions with light-dark(), which all colours are written in.
    target: ["chrome123", "firefox120", "safari17.5"],
    // The content policy allows no fonts in data: addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      // React Flow has a directive for a compiler that is not used here.
      onLog: (level, log, show) => {
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") show(level, log);
      },
    },
    license: { fileName: "assets/licenses.txt" },
  },
  // The server refuses a request whose Origin is not its Host, so that must stay as it is.
  server: { proxy: { "/api": { target: server, changeOrigin: false } } },
});
