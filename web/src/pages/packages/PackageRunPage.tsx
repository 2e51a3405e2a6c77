import { MessageSquare, Workflow, Zap } from "lucide-react";
import { useParams } from "wouter";
import { usePackageRun, type Executable, type PackageDetails } from "../../api/packages";
import { changeAddress, oneOf, useAddress } from "../../design/address";
import { Select } from "../../design/fields";
import { Page } from "../../design/Page";
import { Empty, Loaded, Notice } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { Table } from "../../design/Table";
import { Tabs } from "../../design/Tabs";
import { count, moment, timeTaken } from "../../text/format";
import { ControlFlow } from "./ControlFlow";
import { DataFlow } from "./DataFlow";
import { allIn, causesIn } from "./executables";
import "./packages.css";
import { ComponentPanel, TaskPanel } from "./panels";

const parent = { title: "Packages", href: "/packages" };
const maxCauses = 3;

const failingComponent = ({ flow }: Executable) => flow?.components.find(({ failed }) => failed);

function openFlow(task: Executable) {
  if (!task.flow) return;
  const part = failingComponent(task)?.name ?? "";
  changeAddress({ view: "data", of: task.path, part }, { step: true });
}

function Cause({ task, handlers }: { task: Executable; handlers: Executable[] }) {
  const component = failingComponent(task);
  function show() {
    const handler = handlers.findLast((each) => allIn(each).includes(task));
    if (component) openFlow(task);
    else
      changeAddress({ view: handler ? "handlers" : "", of: handler?.path ?? "", part: task.path });
  }
  return (
    <div>
      <button type="button" className="as-link strong" onClick={show}>
        {component ? `${task.name} › ${component.name}` : task.name}
      </button>
      <p>{component?.error || task.error}</p>
    </div>
  );
}

function Messages({ messages }: Pick<PackageDetails, "messages">) {
  return (
    <Table
      label="Messages"
      rows={messages}
      empty={<Empty icon={MessageSquare} title="No messages" />}
      columns={[
        { title: "Time", width: 172, look: "time", cell: ({ time }) => moment(time) },
        {
          title: "Event",
          width: 130,
          cell: ({ event }) => (
            <span className={/error/i.test(event) ? "bad-text" : ""}>{event}</span>
          ),
        },
        { title: "Source", width: "20%", cell: ({ source }) => source },
        { title: "Message", look: "wraps", cell: ({ text }) => text },
      ]}
    />
  );
}

function Details({ run }: { run: PackageDetails }) {
  const address = useAddress();
  const view = oneOf(address("view"), ["control", "data", "handlers", "messages"]);
  const all = allIn(run.root);
  const causes = causesIn(run.root);
  const flows = all.filter(({ flow }) => flow);
  const handlers = all.flatMap((each) => each.handlers);
  const choices = { control: [], data: flows, handlers, messages: [] }[view];
  const chosen =
    choices.find(({ path }) => path === address("of")) ??
    choices.find(({ status }) => status === "failed") ??
    choices[0];
  const selected = address("part");
  const onSelect = (part: string) => changeAddress({ part });
  const onClose = () => onSelect("");

  function controlFlow(container: Executable) {
    const task = all.find(({ path }) => path === selected);
    return (
      <>
        <ControlFlow
          {...{ container, selected, onSelect }}
          start={causes[0]?.path}
          onOpen={openFlow}
        />
        {task && <TaskPanel {...{ task, all, onClose }} onOpen={() => openFlow(task)} />}
      </>
    );
  }

  function content() {
    if (view === "control") return controlFlow(run.root);
    if (view === "messages") return <Messages messages={run.messages} />;
    if (view === "handlers") {
      return chosen ? controlFlow(chosen) : <Empty icon={Zap} title="No event handlers" />;
    }
    if (!chosen?.flow) return <Empty icon={Workflow} title="No data flows" />;
    const { flow, path, status } = chosen;
    const component = flow.components.find(({ name }) => name === selected);
    return (
      <>
        <DataFlow
          key={path}
          {...{ flow, selected, onSelect }}
          hasSucceeded={status === "succeeded"}
        />
        {component && <ComponentPanel {...{ component, flow, onClose }} />}
      </>
    );
  }

  const ownerOf = (handler: Executable) => all.find((each) => each.handlers.includes(handler));
  const chooser = chosen && (
    <Select
      bare
      label={view === "data" ? "Data flow task" : "Event handler"}
      value={chosen.path}
      options={choices.map(
        (each) => [each.path, [ownerOf(each)?.name, each.name].filter(Boolean).join(": ")] as const,
      )}
      onChange={(of) => changeAddress({ of, part: "" })}
    />
  );

  return (
    <Page
      title={run.package}
      parent={parent}
      detail={<StatusBadge status={run.status} />}
      actions={
        <span className="muted" title={run.file}>
          {[run.login, moment(run.start), timeTaken(run)].filter(Boolean).join(" · ")}
        </span>
      }
    >
      {run.note && <Notice tone="warn">{run.note}</Notice>}
      {causes.length > 0 && (
        <Notice tone="bad">
          {causes.slice(0, maxCauses).map((task) => (
            <Cause key={task.path} {...{ task, handlers }} />
          ))}
          {causes.length > maxCauses && `And ${count(causes.length - maxCauses)} more.`}
        </Notice>
      )}
      <div className="card fill">
        <Tabs
          label="Package"
          tabs={[
            { id: "control", label: "Control flow" },
            { id: "data", label: "Data flow", count: flows.length || undefined },
            { id: "handlers", label: "Event handlers", count: handlers.length || undefined },
            { id: "messages", label: "Messages", count: run.messages.length || undefined },
          ]}
          value={view}
          onChange={(id) => changeAddress({ view: id, of: "", part: "" })}
          actions={chooser}
        >
          <div className="fill side-by-side">{content()}</div>
        </Tabs>
      </div>
    </Page>
  );
}

export default function PackageRunPage() {
  const { id = "" } = useParams();
  const run = usePackageRun(id);
  if (run.data && !run.error) return <Details run={run.data} />;
  return (
    <Page title="Package" parent={parent}>
      <Loaded query={run}>{() => null}</Loaded>
    </Page>
  );
}
