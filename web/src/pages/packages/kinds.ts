import {
  ArrowDownUp,
  Box,
  Braces,
  Calculator,
  Combine,
  Database,
  DatabaseZap,
  FileInput,
  FileOutput,
  FolderCog,
  GitFork,
  Hash,
  ListOrdered,
  Mail,
  Package,
  Repeat,
  Search,
  Shuffle,
  Sigma,
  SquareTerminal,
  Workflow,
  Zap,
  type LucideIcon,
} from "lucide-react";

// By a part of the kind's name, since it comes with varying prefixes and suffixes. The first that
// fits wins.
const kinds: [string, string, LucideIcon][] = [
  ["executepackage", "Execute Package Task", Package],
  ["package", "Package", Package],
  ["sequence", "Sequence Container", ListOrdered],
  ["foreachloop", "Foreach Loop", Repeat],
  ["forloop", "For Loop", Repeat],
  ["handler", "Event Handler", Zap],
  ["pipeline", "Data Flow Task", Workflow],
  ["executesql", "Execute SQL Task", Database],
  ["bulkinsert", "Bulk Insert Task", DatabaseZap],
  ["expressiontask", "Expression Task", Calculator],
  ["filesystem", "File System Task", FolderCog],
  ["executeprocess", "Execute Process Task", SquareTerminal],
  ["sendmail", "Send Mail Task", Mail],
  ["ftp", "FTP Task", ArrowDownUp],
  ["scripttask", "Script Task", Braces],
  ["script", "Script Component", Braces],
  ["flatfilesource", "Flat File Source", FileInput],
  ["flatfiledestination", "Flat File Destination", FileOutput],
  ["excelsource", "Excel Source", FileInput],
  ["exceldestination", "Excel Destination", FileOutput],
  ["oledbsource", "OLE DB Source", Database],
  ["oledbdestination", "OLE DB Destination", DatabaseZap],
  ["oledbcommand", "OLE DB Command", DatabaseZap],
  ["source", "Source", Database],
  ["destination", "Destination", DatabaseZap],
  ["derivedcolumn", "Derived Column", Calculator],
  ["dataconver", "Data Conversion", Shuffle],
  ["conditionalsplit", "Conditional Split", GitFork],
  ["multicast", "Multicast", GitFork],
  ["lookup", "Lookup", Search],
  ["mergejoin", "Merge Join", Combine],
  ["merge", "Merge", Combine],
  ["unionall", "Union All", Combine],
  ["aggregate", "Aggregate", Sigma],
  ["sort", "Sort", ArrowDownUp],
  ["rowcount", "Row Count", Hash],
];

/** The designer's name for a kind of task or component, and an icon. */
export function describeKind(kind: string) {
  const plain = kind.toLowerCase().replace(/[^a-z]/g, "");
  const [, title = kind, Icon = Box] = kinds.find(([part]) => plain.includes(part)) ?? [];
  return { title, Icon };
}
