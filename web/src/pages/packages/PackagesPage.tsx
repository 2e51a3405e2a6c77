import { Package } from "lucide-react";
import { Link, useLocation } from "wouter";
import { usePackageRuns, type PackageRun } from "../../api/packages";
import { changeAddress, useAddress, wholeNumber } from "../../design/address";
import { AddressSearch } from "../../design/AddressSearch";
import { Checkbox } from "../../design/fields";
import { Page } from "../../design/Page";
import { Pager } from "../../design/Pager";
import { Empty, Loaded } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { Table } from "../../design/Table";
import { moment, timeTaken } from "../../text/format";
import { matches } from "../../text/matching";

const pageSize = 50;

const linkOf = ({ id }: PackageRun) => `/packages/${id}`;

function Runs({ runs, failedOnly }: { runs: PackageRun[]; failedOnly: boolean }) {
  const address = useAddress();
  const [, navigate] = useLocation();
  const offset = wholeNumber(address("offset"));
  const found = runs.filter(
    (run) =>
      matches(address("q"), run.package, run.file) && (!failedOnly || run.status === "failed"),
  );
  return (
    <>
      <Table
        label="Runs of packages"
        rows={found.slice(offset, offset + pageSize)}
        keyOf={({ id }) => id}
        empty={
          <Empty
            icon={Package}
            title={runs.length > 0 ? "No run matches" : "No package has run yet"}
          >
            Each run of an SSIS package is listed here, whether kontor run, dtexec or a job has
            started it.
          </Empty>
        }
        onPress={(run) => navigate(linkOf(run))}
        columns={[
          { title: "Status", width: 130, cell: ({ status }) => <StatusBadge status={status} /> },
          {
            title: "Package",
            width: "22%",
            cell: (run) => (
              <Link href={linkOf(run)} className="plain strong">
                {run.package}
              </Link>
            ),
          },
          { title: "File", look: "muted", cell: ({ file }) => file },
          { title: "Login", width: 100, cell: ({ login }) => login },
          { title: "Started", width: 164, look: "time", cell: ({ start }) => moment(start) },
          { title: "Duration", width: 104, look: "number", cell: timeTaken },
        ]}
      />
      <Pager
        noun="run"
        total={found.length}
        offset={offset}
        size={pageSize}
        onChange={(to) => changeAddress({ offset: to })}
      />
    </>
  );
}

export default function PackagesPage() {
  const failedOnly = useAddress()("failed") !== "";
  return (
    <Page title="Packages">
      <div className="card fill">
        <div className="bar controls">
          <AddressSearch label="Search packages and files" />
          <Checkbox
            label="Failed only"
            checked={failedOnly}
            onChange={(on) => changeAddress({ failed: on ? "only" : "", offset: 0 })}
          />
        </div>
        <Loaded query={usePackageRuns()}>{({ runs }) => <Runs {...{ runs, failedOnly }} />}</Loaded>
      </div>
    </Page>
  );
}
