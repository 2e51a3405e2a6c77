// Notes the uses of objects, and follows each through synonyms, views, routines and triggers. What
// a statement uses is left to a subclass.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "jobs/order/effects.h"
#include "jobs/order/mentions.h"

namespace kontor::jobs {

class Tracker {
 public:
  // See add_effects().
  Tracker(Standpoint start, Directory& directory, Effects& effects, bool defines)
      : here_(std::move(start)), directory_(directory), effects_(effects), defines_(defines) {}
  virtual ~Tracker() = default;

  void walk(std::span<const syntax::Statement> statements);
  void use(const syntax::Name& name, const Use& how);

 protected:
  static constexpr Use definition{.defines = true};

  virtual void visit(const syntax::Statement& statement) = 0;
  // Also for one inside a query.
  virtual void on(const syntax::Modification& statement) = 0;

  void walk(const syntax::Statement& statement);
  void walk(const syntax::StatementPtr& statement);

  Mentions mentions();
  template <typename Part>
  void read(const Part& part) {
    mentions().walk(part);
  }
  // With each of the tables that it reads used in this way instead.
  void as(const Use& how, const std::function<void()>& work);

  // These take a full name. The first does not follow it.
  void note(const std::string& name, const Use& how);
  void use(const std::string& name, const Use& how);
  void define_named(const std::string& name, const Use& how = definition);
  // Returns the full name.
  std::string define(const syntax::Name& name, const Use& how = definition);

  // The current statement, as the module of that name.
  Code code_in(const std::string& name) const;
  void enter(const Code& code, const Use& how);

  Standpoint here_;
  Directory& directory_;
  Effects& effects_;
  bool defines_;
  std::set<std::string> temporary_;

 private:
  const syntax::Statement* statement_ = nullptr;
  Use reading_{.reads = true};
  // Each with whether it was needed, read or written.
  std::set<std::pair<std::string, int>> entered_;
  int depth_ = 0;
};

}  // namespace kontor::jobs
