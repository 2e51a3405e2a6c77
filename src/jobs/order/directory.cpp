#include "jobs/order/directory.h"

#include "base/text.h"
#include "bind/names.h"
#include "catalog/rights.h"

namespace kontor::jobs {
namespace {

constexpr std::size_t npos = std::string::npos;

std::string schema_key(std::string_view name) {
  std::string key = name_key(name);
  return key.empty() || key == "public" || key == "default" ? "dbo" : key;
}

Standpoint standpoint_in(const std::string& object, Language language) {
  const std::string schema = parent_of(object);
  return {language, parent_of(schema), {schema.substr(schema.find('.') + 1)}};
}

}  // namespace

std::string parent_of(const std::string& name) {
  const std::size_t first = name.find('.');
  if (first == npos) return "";
  const std::size_t second = name.find('.', first + 1);
  return name.substr(0, second == npos ? first : second);
}

const catalog::Entry* Directory::stored(const std::string& name) const {
  const catalog::Catalog& catalog = runtime_.catalog;
  const std::string above = parent_of(name);
  if (above.empty()) return catalog.find(catalog::server, catalog::NameSpace::database, name);
  const catalog::Entry* parent = stored(above);
  if (parent == nullptr) return nullptr;
  const std::string last = name.substr(above.size() + 1);
  if (parent->get<catalog::Database>() != nullptr)
    return bind::find_schema(catalog, parent->id, last);
  const catalog::Entry* object = catalog.find(parent->id, catalog::NameSpace::object, last);
  return object != nullptr ? object : catalog.find(parent->id, catalog::NameSpace::type, last);
}

std::string Directory::schema(const std::vector<std::string>& parts, const Standpoint& from) const {
  if (parts.size() > 1 && !parts.end()[-2].empty())
    return name_key(parts.end()[-2]) + '.' + schema_key(parts.back());
  std::string own = from.database + '.' + schema_key(parts.back());
  const std::string database = name_key(parts.back());
  // Auto Load gives PostgreSQL a schema for each project.
  return from.language != Language::tsql && !has(own) && has(database) ? database + ".dbo" : own;
}

std::string Directory::object(const syntax::Name& name, const Standpoint& from, bool is_new) const {
  if (name.empty() || name.last().starts_with('#') || name.last().starts_with('@')) return "";
  const std::string last = '.' + name_key(name.last());
  if (name.parts.size() > 1) {
    const std::string place = schema({name.parts.begin(), name.parts.end() - 1}, from);
    const bool is_system = place.ends_with(".sys") || place.ends_with(".information_schema") ||
                           place.ends_with(".pg_catalog");
    return is_system ? "" : place + last;
  }
  std::vector<std::string> candidates;
  candidates.reserve(from.schemas.size() + 1);
  for (const std::string& each : from.schemas)
    candidates.push_back(formatted("{}.{}{}", from.database, schema_key(each), last));
  candidates.push_back(from.database + ".dbo" + last);
  for (const std::string& candidate : candidates) {
    if (is_new || has(candidate)) return candidate;
  }
  return candidates.front();
}

std::string Directory::remote_schema(std::string project, const std::string& schema,
                                     const Standpoint& from) const {
  if (!schema.empty()) project += '#' + schema;
  const std::size_t mark = project.find_first_of("#.");
  if (mark != npos) return this->schema({project.substr(0, mark), project.substr(mark + 1)}, from);
  return has(name_key(project)) ? name_key(project) + ".dbo" : this->schema({project}, from);
}

std::string Directory::original(const std::string& name) const {
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  const Standpoint from = standpoint_in(name, Language::tsql);
  if (const catalog::Entry* entry = stored(name)) {
    if (const auto* synonym = entry->get<catalog::Synonym>())
      return object({synonym->target}, from);
    const auto* table = entry->get<catalog::Table>();
    if (table == nullptr || !table->foreign || table->foreign->server != 0) return "";
    std::map<std::string, std::string> options = table->foreign->options;
    return remote_schema(options["project_name"], options["schema_name"], from) + '.' +
           name_key(options["table_name"]);
  }
  if (defined_.contains(name)) return "";
  const std::string schema = parent_of(name);
  for (auto [each, end] = imports_.equal_range(schema); each != end; ++each) {
    if (std::string remote = each->second + name.substr(schema.size()); has(remote)) return remote;
  }
  return "";
}

bool Directory::is_imported(const std::string& name) const {
  return imports_.contains(parent_of(name)) && !defined_.contains(name);
}

std::vector<std::string> Directory::defined_in(const std::string& schema) const {
  return {defined_.lower_bound(schema + '.'), defined_.lower_bound(schema + '/')};
}

Code Directory::code_of(const catalog::Entry& module) const {
  const catalog::Catalog& catalog = runtime_.catalog;
  const auto& body = module.as<catalog::Module>();
  return {runtime_.parsed(module),
          {body.language, name_key(catalog.at(catalog.database_of(module)).name),
           body.language == Language::tsql ? std::vector{catalog.at(module.parent).name}
                                           : body.search_path}};
}

std::optional<Code> Directory::code(const std::string& name) const {
  if (const auto own = code_.find(name); own != code_.end()) return own->second;
  const catalog::Entry* entry = stored(name);
  if (entry == nullptr || entry->get<catalog::Module>() == nullptr ||
      !catalog::is_visible(runtime_.catalog, runtime_.context.actor, *entry))
    return std::nullopt;
  return code_of(*entry);
}

std::vector<Code> Directory::triggers(const std::string& table) const {
  const auto own = triggers_.find(table);
  std::vector<Code> all = own != triggers_.end() ? own->second : std::vector<Code>();
  if (const catalog::Entry* entry = stored(table)) {
    for (const catalog::Entry* trigger : runtime_.catalog.attachments<catalog::Module>(entry->id))
      all.push_back(code_of(*trigger));
  }
  return all;
}

}  // namespace kontor::jobs
