#include "engine/spark/sql/rejects.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "base/text.h"
#include "engine/memory_rows.h"
#include "files/cells/cell_reader.h"
#include "files/file_errors.h"
#include "files/reject_files.h"
#include "files/reject_ledger.h"

namespace kontor::engine::spark {
namespace {

// They pass through Kontor's memory.
constexpr std::int64_t most_doubted_rows = 100'000;

constexpr int code_of(Verdict verdict) { return static_cast<int>(verdict); }

std::vector<Type> types_of(const FileRequest& request) {
  std::vector<Type> types;
  types.reserve(request.columns.size());
  for (const FileColumn& column : request.columns) types.push_back(column.type);
  return types;
}

std::string columns_of(const FileRequest& request) {
  std::vector<std::string> names;
  while (names.size() < request.columns.size()) names.push_back(formatted("c{}", names.size()));
  return join(names, ", ");
}

std::string with_places(const std::string& relation, const std::string& condition,
                        const FileRequest& request, SourceFiles files, bool places, Site& site) {
  const std::string where = condition.empty() ? "" : " WHERE " + condition;
  if (!places || files.size() == 1) {
    return formatted("SELECT {}, 0L AS at0, b AS at1, m AS at2 FROM {}{}", columns_of(request),
                     relation, where);
  }
  std::vector<Row> names;
  for (const files::SourceFile& file : files) names.push_back({uri_of(file)});
  return formatted(
      "SELECT /*+ BROADCAST(listed) */ {}, at0, b AS at1, m AS at2 FROM {} LEFT JOIN (SELECT c0 AS "
      "uri, row_id AS at0 "
      "FROM {}) AS listed ON uri = f{}",
      columns_of(request), relation, site.sent(std::array{string_type}, names), where);
}

// The rows of one task in one file.
struct Block {
  std::int64_t first = 0;
  std::int64_t rows = 0;
  std::int64_t skipped = 0;
  std::int64_t breaks = 0;
};

using Blocks = std::map<std::int64_t, Block>;

class Checker {
 public:
  Checker(const MarkedRows& rows, const FileRequest& request, SourceFiles files, Site& site)
      : rows_(rows), request_(request), files_(files), site_(site), blocks_(files.size()) {
    for (const files::SourceFile& file : files) {
      if (!indexes_.emplace(uri_of(file), indexes_.size()).second) {
        throw not_on_cluster("reading one file twice in a load");
      }
    }
  }

  // Returns false if a row is unfinished.
  bool survey() {
    bool is_finished = true;
    const std::string sql = formatted(
        "SELECT f, b, min(m), count(1), count_if(verdict = {}), count_if(verdict = {}), "
        "sum(breaks), "
        "count_if(verdict = {}) FROM {} GROUP BY f, b",
        code_of(Verdict::skipped), code_of(Verdict::doubted), code_of(Verdict::unfinished),
        rows_.relation);
    std::vector<Type> types(8, bigint_type);
    types[0] = string_type;
    each_row(sql, types, [&](const Row& row) {
      blocks_[index_of(row[0])][row[1].integer()] = {row[2].integer(), row[3].integer(),
                                                     row[4].integer(), row[6].integer()};
      doubted_ += row[5].integer();
      is_finished = is_finished && row[7].integer() == 0;
    });
    return is_finished;
  }

  std::string settle(bool places) {
    const std::string wanted = within_rows();
    count_skipped(wanted);
    files::LoadProgress& progress = site_.execution().progress;
    const std::size_t first_file = progress.add_files(files_);
    site_.follow(first_file, files_);
    files::RejectSink* sink = nullptr;
    if (!request_.rejected_rows.location.empty()) {
      sink = &progress.keep(
          files::reject_files(site_.execution().mounts, request_.rejected_rows, progress.request));
    }
    files::RejectLedger ledger(request_.rejects, progress, first_file,
                               request_.kind == FileKind::delimited ? "line" : "row", sink);
    const std::vector<std::vector<Row>> doubted = doubted_rows(wanted);
    std::int64_t loaded = 0;
    for (std::size_t file = 0; file < files_.size(); ++file) {
      files::BatchOutcome outcome{.number = file,
                                  .rows = static_cast<std::size_t>(data_rows(file))};
      if (file + 1 < files_.size()) outcome.successor = file + 1;
      for (const Row& row : doubted[file]) {
        if (!outcome.rejected_rows.empty() && ledger.is_fatal(outcome)) break;
        judge(file, row, ledger, outcome);
      }
      loaded += static_cast<std::int64_t>(outcome.rows - outcome.rejected_rows.size());
      ledger.hand_in(std::move(outcome));
    }
    if (fetched_ > most_doubted_rows) {
      throw not_on_cluster(
          formatted("a load with more than {} rows that are rejected or unusually spelled",
                    most_doubted_rows));
    }
    site_.afterwards(
        [&progress, loaded] { progress.add_loaded(static_cast<std::uint64_t>(loaded)); });
    std::string sql = with_places(rows_.relation,
                                  formatted("verdict = {} AND {}", code_of(Verdict::taken), wanted),
                                  request_, files_, places, site_);
    if (!read_here_.empty()) {
      std::vector<Type> types = types_of(request_);
      const std::size_t count = types.size();
      types.insert(types.end(), 3, bigint_type);
      sql += formatted(" UNION ALL SELECT {}, c{}, c{}, c{} FROM {}", columns_of(request_), count,
                       count + 1, count + 2, site_.sent(types, read_here_));
    }
    return "(" + sql + ")";
  }

 private:
  void each_row(const std::string& sql, std::span<const Type> types,
                const std::function<void(const Row&)>& take) {
    site_.query(sql, types, [&](std::span<const Vector> columns, std::size_t count) {
      for (std::size_t row = 0; row < count; ++row) take(row_of(columns, row));
    });
  }

  std::size_t index_of(const Value& uri) const {
    const auto found = indexes_.find(uri.text());
    return found != indexes_.end()
               ? found->second
               : throw not_on_cluster("reading a file with such characters in its path");
  }

  // The condition that leaves out the rows before the first and after the last.
  Sql within_rows() {
    const DelimitedFormat& format = request_.format;
    const std::int64_t last =
        format.last_row > 0 ? format.last_row : std::numeric_limits<std::int64_t>::max();
    std::vector<Sql> singles;
    std::vector<Sql> tests{"true"};
    for (std::size_t file = 0; file < files_.size(); ++file) {
      std::int64_t before = 0;
      for (const auto& [start, block] : blocks_[file]) {
        const auto leave_out = [&](std::int64_t from, std::int64_t to) {
          if (to <= from) return;
          left_out_[{file, start}] += to - from;
          if (to == from + 1 && request_.kind == FileKind::delimited)
            return singles.push_back(number(block.first + from));
          tests.push_back(formatted("NOT (f = {} AND b = {} AND m >= {} AND m < {})",
                                    text_literal(uri_of(files_[file])), start, block.first + from,
                                    block.first + to));
        };
        const std::int64_t head =
            std::clamp<std::int64_t>(format.first_row - 1 - before, 0, block.rows);
        leave_out(0, head);
        leave_out(std::clamp<std::int64_t>(last - before, head, block.rows), block.rows);
        before += block.rows;
      }
      if (before == 1 && format.first_row > 1 && request_.kind == FileKind::delimited)
        require_row_end(file);
    }
    if (!singles.empty()) tests.push_back(formatted("m NOT IN ({})", join(singles, ", ")));
    return join(tests, " AND ");
  }

  // Skipping a whole file as its own header would load nothing and look like success.
  void require_row_end(std::size_t file) const {
    const auto reader = files::open_cells(files_[file], request_, [](std::size_t) {});
    const files::CellRow* row = reader->next();
    const std::string_view text = row != nullptr ? trim_right(row->text, "\r\n") : "";
    const std::string& end = request_.format.row_terminator;
    if (text.empty() || row->text.ends_with(end.empty() || end == "\r\n" ? "\n" : end)) return;
    if (text.find_first_of("\r\n") != text.npos ||
        (request_.columns.size() > 1 && row->cells.size() == 1)) {
      throw files::placed(
          {errors::bad_row,
           "The file has no row terminator. Check the terminator and the encoding."},
          files_[file].location, 1);
    }
  }

  // A blank line among the rows that are left out must not be taken off twice.
  void count_skipped(const Sql& wanted) {
    const bool overlaps = std::ranges::any_of(left_out_, [&](const auto& each) {
      return blocks_[each.first.first][each.first.second].skipped > 0;
    });
    if (!overlaps) return;
    each_row(formatted("SELECT f, b, count_if(verdict = {} AND {}) FROM {} GROUP BY f, b",
                       code_of(Verdict::skipped), wanted, rows_.relation),
             std::array{string_type, bigint_type, bigint_type}, [&](const Row& row) {
               blocks_[index_of(row[0])][row[1].integer()].skipped = row[2].integer();
             });
  }

  std::int64_t data_rows(std::size_t file,
                         std::int64_t before_block = std::numeric_limits<std::int64_t>::max()) {
    std::int64_t rows = 0;
    for (const auto& [start, block] : blocks_[file]) {
      if (start < before_block) rows += block.rows - block.skipped - left_out_[{file, start}];
    }
    return rows;
  }

  // For each file: b, m, the line ends inside earlier rows of the block, the earlier rows that
  // count, and raw.
  std::vector<std::vector<Row>> doubted_rows(const Sql& wanted) {
    std::vector<std::vector<Row>> doubted(files_.size());
    if (doubted_ == 0) return doubted;
    std::vector<Sql> names;
    for (const files::SourceFile& file : files_) names.push_back(text_literal(uri_of(file)));
    const std::string sql = formatted(
        "SELECT f, b, m, breaks_before, rows_before, raw FROM (SELECT f, b, m, raw, verdict, {0} "
        "AS is_wanted, "
        "(sum(breaks) OVER w) - breaks AS breaks_before, count_if(verdict <> {1} AND {0}) OVER w "
        "AS "
        "rows_before FROM {2} "
        "WINDOW w AS (PARTITION BY f, b ORDER BY m ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT "
        "ROW)) "
        "WHERE verdict = {3} AND is_wanted ORDER BY array_position(array({4}), f), b, m LIMIT {5}",
        wanted, code_of(Verdict::skipped), rows_.relation, code_of(Verdict::doubted),
        join(names, ", "), most_doubted_rows + 1);
    each_row(
        sql,
        std::array{string_type, bigint_type, bigint_type, bigint_type, bigint_type, bytes_type},
        [&](const Row& row) {
          doubted[index_of(row[0])].emplace_back(row.begin() + 1, row.end());
          ++fetched_;
        });
    return doubted;
  }

  void judge(std::size_t file, const Row& doubted, const files::RejectLedger& ledger,
             files::BatchOutcome& outcome) {
    const std::int64_t start = doubted[0].integer();
    std::int64_t line =
        doubted[1].integer() - blocks_[file][start].first + doubted[2].integer() + 1;
    for (const auto& [earlier, block] : blocks_[file])
      line += earlier < start ? block.rows + block.breaks : 0;
    const std::string& raw = doubted[4].text();
    std::variant<Row, files::Reject> result;
    try {
      result = rows_.judge(file, raw);
    } catch (const Error& error) {
      throw files::placed(error, files_[file].location, static_cast<std::uint64_t>(line));
    }
    if (Row* row = std::get_if<Row>(&result)) {
      row->insert(row->end(), {file, doubted[0], doubted[1]});
      return read_here_.push_back(std::move(*row));
    }
    auto& reject = std::get<files::Reject>(result);
    reject.location = files_[file].location;
    reject.line = static_cast<std::uint64_t>(line);
    const auto place = static_cast<std::size_t>(data_rows(file, start) + doubted[3].integer() - 1);
    ledger.record(outcome, {place, file, std::move(reject)}, rows_.rejected_text(raw));
  }

  const MarkedRows& rows_;
  const FileRequest& request_;
  SourceFiles files_;
  Site& site_;
  std::map<std::string, std::size_t> indexes_;
  std::vector<Blocks> blocks_;
  // By file and block.
  std::map<std::pair<std::size_t, std::int64_t>, std::int64_t> left_out_;
  std::int64_t doubted_ = 0;
  std::int64_t fetched_ = 0;
  // With their places after their columns.
  std::vector<Row> read_here_;
};

}  // namespace

std::string checked_rows(const MarkedRows& rows, const FileRequest& request, SourceFiles files,
                         bool places, Site& site) {
  Checker checker(rows, request, files, site);
  return checker.survey() ? checker.settle(places) : "";
}

std::string unchecked_rows(const std::string& relation, const FileRequest& request,
                           SourceFiles files, std::int64_t rows, bool places, Site& site) {
  files::LoadProgress& progress = site.execution().progress;
  site.follow(progress.add_files(files), files);
  site.afterwards([&progress, rows] { progress.add_loaded(static_cast<std::uint64_t>(rows)); });
  return "(" + with_places(relation, "", request, files, places, site) + ")";
}

}  // namespace kontor::engine::spark
