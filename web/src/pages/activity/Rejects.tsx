import { useState } from "react";
import { useRejects } from "../../api/requests";
import { Pager } from "../../design/Pager";
import { Loaded } from "../../design/states";
import { Table } from "../../design/Table";
import { count } from "../../text/format";

const pageSize = 100;

/** The rows that a load has set aside. */
export function Rejects({ request, showsFiles }: { request: number; showsFiles?: boolean }) {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded query={useRejects(request, offset, pageSize)}>
      {({ total, rejects }) => (
        <>
          <Table
            label="Rejected rows"
            rows={rejects}
            empty={<p className="muted padded">No rejected rows are on record.</p>}
            columns={[
              showsFiles === true && { title: "File", look: "wraps", cell: ({ file }) => file },
              { title: "Line", width: 104, cell: ({ line }) => count(line) },
              { title: "Column", width: "16%", cell: ({ column }) => column },
              { title: "Value", width: "22%", look: "mono", cell: ({ value }) => value },
              { title: "Reason", look: "wraps", cell: ({ reason }) => reason },
            ]}
          />
          <Pager noun="rejected row" size={pageSize} {...{ total, offset }} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}
