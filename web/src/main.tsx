import { createRoot } from "react-dom/client";
import "./design/index.css";
import { Loading } from "./design/states";
import { followTheme } from "./design/theme";

followTheme();
const root = document.getElementById("root");
if (root) createRoot(root).render(<Loading />);
