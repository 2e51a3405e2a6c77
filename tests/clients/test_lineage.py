"""Lineage on a served warehouse."""

from serving import ServerTest, fetch


class Lineage(ServerTest):
    def test_writers_of_different_tables_do_not_meet(self):
        one, two = self.odbc(APP="One"), self.odbc(APP="Two")
        fetch(one, "CREATE TABLE s (a int); SELECT a INTO t FROM s; SELECT a INTO u FROM s")
        for connection, table in ((one, "t"), (two, "u")):
            fetch(connection, "SET LOCK_TIMEOUT 0; BEGIN TRANSACTION")
            fetch(connection, f"SELECT a INTO stage_{table} FROM s")
            fetch(connection, f"INSERT {table} SELECT a FROM stage_{table}")
            fetch(connection, f"DROP TABLE stage_{table}")
        self.assertEqual(len(self.records("lineage", "u")), 1)
        fetch(one, "COMMIT")
        fetch(two, "COMMIT")
        self.assertEqual(len(self.records("lineage", "s", "--downstream")), 6)
        last = """SELECT DISTINCT target_name, application FROM sys.dm_lineage
                  WHERE is_last_writer = 1 AND target_kind = 'table' ORDER BY 1"""
        self.assertEqual(fetch(one, last), [("t", "One"), ("u", "Two")])
