import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import "./design/index.css";
import { queries } from "./api/client";
import { followTheme } from "./design/theme";
import { App } from "./shell/App";

followTheme();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>,
  );
}
