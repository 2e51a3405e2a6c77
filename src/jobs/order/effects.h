// What a script does to which objects, read from its text: in both branches of an IF, and through
// views, procedures, triggers and dynamic SQL whose text is known.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "jobs/order/directory.h"

namespace kontor::jobs {

struct Use {
  // It only has to exist.
  bool needs = false;
  bool reads = false;
  bool defines = false;
  bool alters = false;
  bool drops = false;
  // Of all its rows, or of some.
  bool empties = false;
  bool deletes = false;
  // Rows of a query or a file; those of VALUES; and those that take the place of others.
  bool appends = false;
  bool logs = false;
  bool fills = false;
  bool updates = false;
  // As a load does.
  bool makes_if_missing = false;

  bool adds() const { return appends || logs || fills; }
  bool changes_rows() const { return adds() || empties || deletes || updates; }
  bool writes() const { return defines || alters || drops || changes_rows(); }
  void add(const Use& other);
};

struct Effects {
  std::map<std::string, Use> uses;
  // Whether it has transactions or TRY/CATCH, or a statement that no transaction may hold.
  bool runs_as_written = false;
  // Whether it may do more than `uses` shows.
  bool is_opaque = false;
};

// Adds to `effects`. With `defines`, it also enters what the script defines into the directory;
// that is done for all of a project's scripts before their effects count.
void add_effects(std::span<const syntax::Statement> script, const Standpoint& start,
                 Directory& directory, Effects& effects, bool defines = false);
// For what is no script.
void add_use(const syntax::Name& name, const Use& use, const Standpoint& from, Directory& directory,
             Effects& effects);

}  // namespace kontor::jobs
