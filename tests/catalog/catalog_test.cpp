#include "catalog/catalog.h"

#include <map>
#include <optional>
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "catalog/built_in.h"
#include "catalog/records.h"

namespace kontor::catalog {
namespace {

class CatalogTest : public testing::Test {
 protected:
  CatalogTest() {
    add_server(catalog);
    add_temp_database_contents(catalog);
    catalog.commit();
    database = catalog.find(server, NameSpace::database, default_database)->id;
    dbo = catalog.find(database, NameSpace::schema, "dbo")->id;
  }

  const Entry& add_table(const std::string& name) {
    return catalog.add({.parent = dbo, .name = name, .body = Table{}});
  }
  const Entry* find(std::string_view name) const {
    return catalog.find(dbo, NameSpace::object, name);
  }

  Catalog catalog;
  ObjectId database = 0;
  ObjectId dbo = 0;
};

TEST_F(CatalogTest, BuiltInEntriesHaveTheNumbersOfSqlServer) {
  EXPECT_EQ(catalog.at(master_database).name, "master");
  EXPECT_EQ(catalog.at(temp_database).name, "tempdb");
  EXPECT_EQ(catalog.at(catalog.at(master_database).owner).name, administrator);
  EXPECT_EQ(catalog.at(database).number, 5);
  const std::map<std::string, int> numbers{{"public", 0},       {"dbo", 1},
                                           {"guest", 2},        {"sys", 4},
                                           {"db_owner", 16384}, {"db_datareader", 16390}};
  for (const auto& [name, number] : numbers) {
    EXPECT_EQ(built_in_principal(catalog, database, name).number, number) << name;
  }
  EXPECT_EQ(catalog.add({.parent = database, .name = "ann", .body = User{}}).number, 5);
  EXPECT_EQ(catalog.add({.parent = database, .name = "stage", .body = Schema{}}).number, 5);
  EXPECT_FALSE(is_built_in_principal(catalog.add({.name = "ann", .body = Login{}})));
}

TEST_F(CatalogTest, NamesMatchWithoutCaseAndAreUniqueInTheirSpace) {
  const Entry& table = add_table("Sales");
  EXPECT_EQ(find("SALES "), &table);
  EXPECT_THROW(catalog.add({.parent = dbo, .name = "sales", .body = Module{}}), Error);
  EXPECT_EQ(catalog.add({.parent = dbo, .name = "sales", .body = UserType{}}).name, "sales");
}

TEST_F(CatalogTest, WhatIsInTempdbIsNeverStored) {
  const Entry& scope = catalog.add({.parent = temp_database, .name = "#1", .body = Schema{}});
  EXPECT_TRUE(catalog.add({.parent = scope.id, .name = "#t", .body = Table{}}).temporary());
  EXPECT_TRUE(catalog.changed().empty());
}

TEST_F(CatalogTest, RollbackReturnsToAMarkAndLeavesPointersValid) {
  const Entry& first = add_table("a");
  const std::size_t mark = catalog.mark();
  Entry renamed = first;
  renamed.name = "b";
  const Entry& second = catalog.replace(renamed);
  add_table("a");
  catalog.rollback(mark);
  EXPECT_EQ(find("a"), &first);
  EXPECT_EQ(find("b"), nullptr);
  EXPECT_EQ(second.name, "b");
  EXPECT_EQ(catalog.changed(), std::set{first.id});
}

TEST_F(CatalogTest, LastingChangesSurviveUnlessWhatTheyRestOnIsUndone) {
  const ObjectId kept = add_table("kept").id;
  catalog.commit();
  const auto count = [&](ObjectId table) {
    return catalog.add({.parent = table, .body = Counter{7}}, Lifetime::lasting).id;
  };
  const ObjectId survivor = count(kept);
  const ObjectId casualty = count(add_table("undone").id);
  catalog.rollback();
  EXPECT_TRUE(catalog.at(survivor).as<Counter>().last == 7);
  EXPECT_EQ(catalog.find(casualty), nullptr);
  EXPECT_EQ(catalog.changed(), std::set{survivor});
  EXPECT_FALSE(catalog.has_transactional_changes(0));
}

TEST_F(CatalogTest, EraseTakesChildrenAndAttachmentsAlong) {
  const ObjectId target = add_table("target").id;
  const ObjectId table = add_table("t").id;
  const Constraint key{.kind = ConstraintKind::foreign_key, .referenced_table = target};
  catalog.add({.parent = dbo, .name = "fk", .body = key, .attached_to = table});
  catalog.add({.parent = table, .name = "ix", .body = Index{}});
  const ObjectId everyone = built_in_principal(catalog, database, "public").id;
  catalog.add({.parent = everyone, .body = Grant{"SELECT"}, .attached_to = table});
  catalog.commit();

  EXPECT_EQ(catalog.erase(table).size(), 4U);
  EXPECT_TRUE(catalog.children(everyone).empty());
  EXPECT_TRUE(catalog.references_to(target).empty());
  catalog.rollback();
  EXPECT_EQ(catalog.attachments(table).size(), 2U);
  EXPECT_EQ(catalog.references_to(target), std::vector{find("fk")});
}

TEST_F(CatalogTest, AgreesWithAPlainModelUnderAnyMixOfCommitsAndRollbacks) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint8_t>& moves) {
    Catalog tried = catalog;
    std::set<std::string> names;
    std::set<std::string> committed;
    for (const std::uint8_t move : moves) {
      const std::string name = formatted("t{}", move % 5);
      if (move % 7 == 0) {
        tried.commit();
        committed = names;
      } else if (move % 7 == 1) {
        tried.rollback();
        names = committed;
      } else if (names.insert(name).second) {
        tried.add({.parent = dbo, .name = name, .body = Table{}});
      } else {
        tried.erase(tried.find(dbo, NameSpace::object, name)->id);
        names.erase(name);
      }
      std::set<std::string> found;
      for (const Entry* entry : tried.children(dbo)) found.insert(entry->name);
      RC_ASSERT(found == names);
    }
  }));
}

// One of each kind, with no field at its default.
std::vector<Body> samples() {
  const Collation collation = Collation::named("Latin1_General_BIN2").value();
  const Type text = Type::sized(TypeId::nvarchar, Type::unlimited, collation);
  const Int128 huge = Int128{1} << 100;
  const Column column{
      3,       "Zoë \"x\"", Type::decimal(38, 2), false, "numeric", 9, Identity{-huge, 5},
      "a + 1", true,        Generated::row_end,   true};
  const DelimitedFormat delimited{std::string(1, '\0'),
                                  "\r\n",
                                  "'",
                                  "UTF-16LE",
                                  Compression::gzip,
                                  2,
                                  9,
                                  "dd.MM.yyyy",
                                  DateOrder::dym,
                                  EmptyField::type_default};
  return {
      Database{collation, {{"RECOVERY", "SIMPLE"}}},
      Schema{},
      Table{{column},
            3,
            Distribution::hash,
            {3},
            Partitioning{3, true, {"1"}, 4},
            ExternalFiles{5, 6, "/in", {2.5, 100}},
            7},
      Constraint{ConstraintKind::foreign_key,
                 {1},
                 "x",
                 4,
                 {2},
                 ReferentialAction::cascade,
                 ReferentialAction::set_null,
                 false,
                 false,
                 true},
      Index{true, true, true, true, {{1, true, true}}, "a > 0"},
      Statistics{.columns = {1},
                 .filter = "a > 0",
                 .rows = 9,
                 .densities = {0.1},
                 .histogram = {{std::nullopt, 0, 2, 0}, {"5", 1, 2, 1}}},
      Counter{huge, -huge},
      Module{ModuleKind::trigger, "CREATE ...", false, false, true, {column}, 8},
      Sequence{int_type, 2, -3, -huge, huge, true},
      Synonym{{"db", "", "t"}},
      UserType{text, false, "CREATE ...", {column}},
      Login{"$argon2id$", "master", true},
      User{3, "$argon2id$", "stage"},
      Role{true},
      Membership{},
      Grant{"SELECT", 2, true, true, 9},
      MasterKey{"AB", "CD"},
      Credential{"me", "EF"},
      DataSource{"wasbs://a@b", "HADOOP", 4},
      FileFormat{FileKind::orc, delimited, "codec"},
      PartitionFunction{date_type, true, {"2020-01-01"}},
      PartitionScheme{5},
      Property{"note", 2, "text"},
      ForeignServer{{{"location", "/lake"}}},
      PendingMoves{3, 4, "lake/t", "lake/.kontor", {{"a", "b", 5}, {"c", "d", std::nullopt}}},
      FirewallRule{"10.0.0.1", "10.0.0.9"},
      Job{.uid = "A1",
          .enabled = false,
          .steps = {{.name = "load", .command = "EXEC p", .retries = 2}},
          .schedules = {4},
          .folder = "/etl",
          .language = Language::spark},
      JobSchedule{"B2", false, 4, 1, 8, 2, 16, 3, 20240101, 20241231, 23000, 180000, 5},
      JobCategory{},
      JobOperator{false, "team@example.com", "pager@example.com"},
      Lineage{{{{"etl/a", "kontor build", "Load", {}},
                9,
                {{{3, "db", "dbo", "t"}, {{1, "a", 2, "b"}}}}}},
              true,
              FormerName{4, "db", "dbo", "u"}},
  };
}

Entry round_trip(const Body& body) {
  return from_record(to_record({11, 12, "name", body, 13, 14, 15, 16, 17}));
}

TEST(Records, EveryKindOfEntryComesBackAsItWas) {
  const std::vector<Body> bodies = samples();
  ASSERT_EQ(bodies.size(), std::variant_size_v<Body::variant>);
  for (std::size_t kind = 0; kind < bodies.size(); ++kind) {
    const Entry entry = round_trip(bodies[kind]);
    EXPECT_EQ(entry.body.index(), kind);
    EXPECT_EQ(to_record(entry), to_record({11, 12, "name", bodies[kind], 13, 14, 15, 16, 17}));
    EXPECT_EQ(std::tuple(entry.id, entry.parent, entry.attached_to, entry.owner, entry.number),
              std::tuple(11, 12, 13, 14, 15));
  }
}

TEST(Records, KeepWideNumbersCollationsAndDenials) {
  const std::vector<Body> bodies = samples();
  const auto back = [&]<typename T>(const T& kind) {
    return round_trip(bodies[Body(kind).index()]).template as<T>();
  };
  EXPECT_TRUE(back(Table{}).columns.at(0).identity->seed == -(Int128{1} << 100));
  EXPECT_EQ(back(Table{}).external->rejects.limit, 2.5);
  EXPECT_EQ(back(UserType{}).type.collation.name(), "Latin1_General_BIN2");
  EXPECT_EQ(back(FileFormat{}).delimited.field_terminator, std::string(1, '\0'));
  EXPECT_FALSE(back(Statistics{}).histogram.at(0).high_key.has_value());
  EXPECT_TRUE(back(Grant{}).denied);
  EXPECT_TRUE(back(Login{}).disabled);
}

TEST(Records, AMissingFieldTakesItsDefaultAndDamageIsAnError) {
  EXPECT_EQ(from_record(R"({"id": 4, "user": {}})").as<User>().default_schema, "dbo");
  for (const char* damaged : {"", "{", R"({"id": 4})", R"({"id": "x", "schema": {}})"}) {
    EXPECT_THROW(from_record(damaged), Error) << damaged;
  }
}

}  // namespace
}  // namespace kontor::catalog
