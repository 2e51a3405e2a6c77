import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.KONTOR_URL ?? "http://127.0.0.1:8080";

export default defineConfig({
  plugins: [react()],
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
