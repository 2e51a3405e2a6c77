import { Activity } from "lucide-react";
import { isActive, requestStatuses, useRequests, type Request } from "../../api/requests";
import { changeAddress, useAddress, wholeNumber } from "../../design/address";
import { AddressSearch } from "../../design/AddressSearch";
import { Checkbox, Select } from "../../design/fields";
import { Page } from "../../design/Page";
import { Pager } from "../../design/Pager";
import { Empty, Loaded } from "../../design/states";
import { Badge, StatusBadge } from "../../design/Status";
import { Table } from "../../design/Table";
import { count, duration, moment, sentence } from "../../text/format";
import { RequestPanel } from "./RequestPanel";

const pageSize = 50;

const open = ({ id }: Request) => changeAddress({ request: id });

function Command({ request }: { request: Request }) {
  const { load } = request;
  return (
    <div className="row">
      <button type="button" className="as-link plain mono clip" onClick={() => open(request)}>
        {request.command || "(no text)"}
      </button>
      {load && isActive(request) && (
        <progress
          className="short"
          aria-label="Read so far"
          value={load.bytesRead}
          max={Math.max(1, load.bytes)}
        />
      )}
      {load && load.rowsRejected > 0 && (
        <Badge tone="warn">{count(load.rowsRejected)} rejected</Badge>
      )}
    </div>
  );
}

export default function ActivityPage() {
  const address = useAddress();
  const filter = { q: address("q"), status: address("status"), loads: address("loads") !== "" };
  const offset = wholeNumber(address("offset"));
  const requests = useRequests({ ...filter, offset, limit: pageSize });
  const opened = address("request");
  const isFiltered = Object.values(filter).some(Boolean);

  return (
    <Page title="Activity">
      <div className="card fill side-by-side">
        <div className="fill">
          <div className="bar controls">
            <AddressSearch label="Search commands, logins and labels" />
            <Select
              bare
              label="Status"
              value={filter.status}
              options={[
                ["", "Any status"],
                ...requestStatuses.map((status) => [status, sentence(status)] as const),
              ]}
              onChange={(status) => changeAddress({ status, offset: 0 })}
            />
            <Checkbox
              label="Loads only"
              checked={filter.loads}
              onChange={(on) => changeAddress({ loads: on ? "only" : "", offset: 0 })}
            />
          </div>
          <Loaded query={requests}>
            {({ total, requests: rows }) => (
              <>
                <Table
                  label="Requests"
                  rows={rows}
                  keyOf={({ id }) => id}
                  empty={
                    <Empty
                      icon={Activity}
                      title={isFiltered ? "No request matches" : "No requests yet"}
                    >
                      You see your own requests, and with the right to, everyone's.
                    </Empty>
                  }
                  isCurrent={({ id }) => String(id) === opened}
                  onPress={open}
                  columns={[
                    { title: "Status", width: 122, cell: (r) => <StatusBadge status={r.status} /> },
                    { title: "Command", cell: (request) => <Command request={request} /> },
                    !opened && { title: "Login", width: 100, cell: ({ login }) => login },
                    !opened && { title: "Database", width: 100, cell: ({ database }) => database },
                    !opened && {
                      title: "Started",
                      width: 164,
                      look: "time",
                      cell: (r) => moment(r.start),
                    },
                    {
                      title: "Duration",
                      width: 104,
                      look: "number",
                      cell: (r) => duration(r.elapsedMs),
                    },
                  ]}
                />
                <Pager
                  noun="request"
                  size={pageSize}
                  {...{ total, offset }}
                  onChange={(to) => changeAddress({ offset: to })}
                />
              </>
            )}
          </Loaded>
        </div>
        {opened && <RequestPanel id={opened} onClose={() => changeAddress({ request: "" })} />}
      </div>
    </Page>
  );
}
