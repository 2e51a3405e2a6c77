import {
  Activity,
  CalendarClock,
  ChartColumn,
  Database,
  KeyRound,
  LogOut,
  Moon,
  Package,
  Search,
  Shield,
  SquareTerminal,
  Sun,
  Upload,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { signOut, useMe } from "../api/session";
import { TableFinder } from "../catalog/TableFinder";
import { Action, Opener } from "../design/Action";
import { IconButton } from "../design/Button";
import { chooseTheme, useTheme } from "../design/theme";
import { PasswordDialog } from "../pages/administration/PasswordDialog";
import logo from "./logo.svg";

const sections: Record<string, [string, string, LucideIcon][]> = {
  Explore: [
    ["/tables", "Data map", Database],
    ["/lineage", "Lineage", Workflow],
    ["/sql", "SQL", SquareTerminal],
    ["/dashboards", "Dashboards", ChartColumn],
  ],
  Operate: [
    ["/import", "Import", Upload],
    ["/activity", "Activity", Activity],
    ["/jobs", "Jobs", CalendarClock],
    ["/packages", "Packages", Package],
    ["/administration", "Administration", Shield],
  ],
};

function Finder() {
  const [, navigate] = useLocation();
  const [isOpen, setOpen] = useState(false);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
      event.preventDefault();
      setOpen(true);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <>
      <button type="button" className="finder row" onClick={() => setOpen(true)}>
        <Search />
        <span className="grow">Find a table</span>
        <kbd>Ctrl K</kbd>
      </button>
      {isOpen && (
        <TableFinder
          onClose={() => setOpen(false)}
          onPick={({ id }) => navigate(`/tables/${id}`)}
        />
      )}
    </>
  );
}

function Account() {
  const { login } = useMe();
  const other = useTheme() === "dark" ? "light" : "dark";
  return (
    <div className="account row">
      <span className="grow clip strong" title={login}>
        {login}
      </span>
      <IconButton
        icon={other === "dark" ? Moon : Sun}
        label={`Use the ${other} theme`}
        onClick={() => chooseTheme(other)}
      />
      <Opener
        compact
        icon={KeyRound}
        label="Change your password"
        dialog={(close) => <PasswordDialog login={login} onClose={close} />}
      />
      <Action compact icon={LogOut} label="Sign out" run={signOut} />
    </div>
  );
}

export function Sidebar() {
  const [path] = useLocation();
  const { version } = useMe();
  return (
    <nav className="sidebar" aria-label="Console">
      <a className="skip button" href="#main">
        Skip to the page
      </a>
      <div className="brand row" title={`Version ${version}`}>
        <img src={logo} alt="" />
        Kontor
      </div>
      <Finder />
      <div className="grow scrolls">
        {Object.entries(sections).map(([section, links]) => (
          <div key={section} role="group" aria-label={section}>
            <div className="section">{section}</div>
            {links.map(([href, title, Icon]) => (
              <Link
                key={href}
                href={href}
                className="destination row"
                aria-current={path.startsWith(href) ? "page" : undefined}
              >
                <Icon />
                {title}
              </Link>
            ))}
          </div>
        ))}
      </div>
      <Account />
    </nav>
  );
}
