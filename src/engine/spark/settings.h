// The settings of Kontor's session on the cluster, which override the cluster's own.
#pragma once

#include <string_view>
#include <utility>

namespace kontor::engine::spark {

inline constexpr std::pair<std::string_view, std::string_view> session_settings[] = {
    // What the SQL means.
    {"spark.sql.ansi.enabled", "true"},
    {"spark.sql.ansi.doubleQuotedIdentifiers", "false"},
    {"spark.sql.ansi.enforceReservedKeywords", "false"},
    {"spark.sql.caseSensitive", "true"},
    {"spark.sql.decimalOperations.allowPrecisionLoss", "true"},
    {"spark.sql.parser.escapedStringLiterals", "false"},
    {"spark.sql.session.timeZone", "UTC"},
    {"spark.sql.variable.substitute", "false"},
    // Each lambda inside another takes some rounds.
    {"spark.sql.analyzer.maxIterations", "1000"},
    {"spark.sql.cteRecursionRowLimit", "-1"},
    // What the files hold. One that is missing or damaged must fail the query.
    {"spark.sql.files.ignoreCorruptFiles", "false"},
    {"spark.sql.files.ignoreMissingFiles", "false"},
    {"spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED"},
    {"spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"},
    {"spark.sql.parquet.int96RebaseModeInRead", "CORRECTED"},
    {"spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"},
    {"spark.sql.parquet.writeLegacyFormat", "false"},
    {"spark.sql.legacy.parquet.nanosAsLong", "true"},
    // A task writes one file, which starts with any header.
    {"spark.sql.files.maxRecordsPerFile", "0"},
    // Only one attempt of a task may leave its files.
    {"mapreduce.fileoutputcommitter.algorithm.version", "1"},
    {"mapreduce.fileoutputcommitter.marksuccessfuljobs", "false"},
    {"spark.sql.execution.arrow.useLargeVarTypes", "false"},
    // The files are named one by one, so a job to list them would only add its own delay.
    {"spark.sql.sources.parallelPartitionDiscovery.threshold", "100000"},
    // Spark describes the plan anew after each stage, which is much of a short query's time.
    {"spark.sql.ui.explainMode", "simple"},
    // Each report also tells the server whether Kontor is still there.
    {"spark.connect.progress.reportInterval", "500ms"},
};

}  // namespace kontor::engine::spark
