// The databases, and the search over their tables.
#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "catalog/built_in.h"
#include "files/location.h"
#include "server/http/api/tables.h"
#include "session/ddl/objects.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;

constexpr std::size_t max_words = 16;
constexpr std::size_t max_matched_columns = 10;

Json database_summary(const session::Runtime& runtime, const Entry& database) {
  const catalog::Catalog& catalog = runtime.catalog;
  std::vector<std::string> schemas;
  std::vector<std::string> servers{"odps_server"};
  for (const Entry* child :
       catalog::is_paused(database) ? Entries() : catalog.children(database.id)) {
    if (child->get<catalog::ForeignServer>() != nullptr && sees(runtime, *child))
      servers.push_back(child->name);
    if (child->get<catalog::Schema>() == nullptr) continue;
    const Entry* namesake = catalog.find(database.id, catalog::NameSpace::principal, child->name);
    if (namesake == nullptr || !catalog::is_built_in_principal(*namesake) || child->name == "dbo")
      schemas.push_back(child->name);
  }
  return Json::object({{"name", database.name},
                       {"paused", catalog::is_paused(database)},
                       {"system", session::ddl::is_system_database(database)},
                       {"schemas", schemas},
                       {"foreignServers", servers}});
}

Response databases(Call& call) {
  const Layers layers(call);
  return call.answer([&](session::Runtime& runtime) {
    Json all = std::vector<Json>();
    for (const Entry* database : runtime.catalog.children<catalog::Database>(catalog::server)) {
      if (database->id != catalog::temp_database &&
          catalog::user_of(runtime.catalog, runtime.context.actor, database->id) != nullptr)
        all.add(database_summary(runtime, *database));
    }
    return Json::object({{"databases", all}, {"layers", layers.names()}});
  });
}

// Where a word was found, with the best first.
enum class Hit : std::uint8_t { whole_name, name, schema, comment, column, none };

struct Found {
  const Entry* table;
  // The sum of its words' hits.
  int rank = 0;
  std::string key;
  std::vector<std::string> columns;
};

// By parts of texts and not by words, since Chinese has no spaces between them.
class Search {
 public:
  Search(const catalog::Catalog& catalog, std::string_view query) : catalog_(catalog) {
    std::string text = name_key(query);
    constexpr std::string_view wide_space = "\u3000";
    for (std::size_t at = 0; (at = text.find(wide_space, at)) != std::string::npos;)
      text.replace(at, wide_space.size(), " ");
    for (const std::string_view word : files::segments_of(text, " \t")) words_.emplace_back(word);
    if (words_.size() > max_words)
      throw refusal(Status::bad_request, formatted("A search has at most {} words.", max_words));
  }

  std::optional<Found> match(const Entry& table) const {
    Found found{&table, 0, name_key(catalog_.qualified_name(table))};
    if (words_.empty()) return found;
    std::map<int, std::string> comments;
    for (const Entry* child : catalog_.children<catalog::Property>(table.id)) {
      const auto& property = child->as<catalog::Property>();
      if (property.value && same_name(property.name, catalog::comment_property))
        comments[property.column] = name_key(*property.value);
    }
    for (const std::string& word : words_) {
      const Hit hit = find(word, comments, found);
      if (hit == Hit::none) return std::nullopt;
      found.rank += static_cast<int>(hit);
    }
    return found;
  }

 private:
  static Hit find(const std::string& word, const std::map<int, std::string>& comments,
                  Found& found) {
    const auto has_word = [&](std::string_view text) { return text.find(word) != text.npos; };
    const auto is_in_comment = [&](int column) {
      const auto comment = comments.find(column);
      return comment != comments.end() && has_word(comment->second);
    };
    const std::string name = name_key(found.table->name);
    if (has_word(name)) return name == word ? Hit::whole_name : Hit::name;
    if (has_word(found.key)) return Hit::schema;
    if (is_in_comment(0)) return Hit::comment;
    Hit hit = Hit::none;
    for (const catalog::Column& column : catalog::columns_of(*found.table)) {
      if (!has_word(name_key(column.name)) && !is_in_comment(column.id)) continue;
      hit = Hit::column;
      if (found.columns.size() < max_matched_columns &&
          std::ranges::count(found.columns, column.name) == 0)
        found.columns.push_back(column.name);
    }
    return hit;
  }

  const catalog::Catalog& catalog_;
  std::vector<std::string> words_;
};

// The filters by database, layer and kind. Each counts what the other two let through.
class Facets {
 public:
  using Values = std::array<std::string_view, 3>;

  explicit Facets(const Request& request)
      : wanted_{request.parameter("database"), request.parameter("layer"),
                request.parameter("kind")} {}

  bool admit(const Values& values) {
    std::array<bool, 3> fits{};
    for (std::size_t i = 0; i < fits.size(); ++i)
      fits[i] = wanted_[i].empty() || same_name(wanted_[i], values[i]);
    for (std::size_t i = 0; i < fits.size(); ++i) {
      if (fits[(i + 1) % 3] && fits[(i + 2) % 3] && !values[i].empty())
        ++counts_[i][std::string(values[i])];
    }
    return fits[0] && fits[1] && fits[2];
  }

  Json counts() const {
    const auto list = [&](std::size_t index) {
      return Json::array(counts_[index], [](const auto& each) {
        return Json::object({{"name", each.first}, {"count", each.second}});
      });
    };
    return Json::object({{"databases", list(0)}, {"layers", list(1)}, {"kinds", list(2)}});
  }

 private:
  Values wanted_;
  std::array<std::map<std::string, int>, 3> counts_;
};

Response search(Call& call) {
  const Layers layers(call);
  const Page page = call.page();
  return call.answer([&](session::Runtime& runtime) {
    const catalog::Catalog& catalog = runtime.catalog;
    const Search wanted(catalog, call.request.parameter("q"));
    Facets facets(call.request);
    std::vector<Found> all;
    for (const Entry* database : open_databases(runtime)) {
      for (const Entry* table : catalog.schema_contents(database->id)) {
        if (kind_of(*table).empty()) continue;
        std::optional<Found> found = wanted.match(*table);
        if (found && sees(runtime, *table) &&
            facets.admit({database->name, layers.of(catalog, *table), kind_of(*table)}))
          all.push_back(*std::move(found));
      }
    }
    std::ranges::sort(all, {}, [](const Found& found) {
      return std::tie(found.rank, found.key, found.table->id);
    });
    const Json tables = Json::array(page.of(all), [&](const Found& found) {
      return summary(catalog, *found.table, layers)
          .with({{"columnCount", catalog::columns_of(*found.table).size()},
                 {"matchedColumns", found.columns}});
    });
    return Json::object({{"total", all.size()}, {"tables", tables}, {"facets", facets.counts()}});
  });
}

constexpr Route routes[] = {{"GET", "databases", databases}, {"GET", "tables", search}};

}  // namespace

Routes data_map_routes() { return routes; }

}  // namespace kontor::server::http
