// The database msdb, and what its roles allow.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "catalog/rights.h"

namespace kontor::session::agent {

inline constexpr std::string_view msdb = "msdb";
inline constexpr int msdb_number = 4;

inline constexpr int no_such_name = 14262;
inline constexpr int not_permitted = 14525;
inline constexpr int wrong_state = 22022;

// Adds it, unless a database has that name.
void provide_msdb(catalog::Catalog& catalog);

// What one actor may do with jobs and schedules. All of it takes a login.
class Access {
 public:
  // Each has the rights of those before it.
  enum class Role : std::uint8_t { none, user, reader, runner, administrator };

  Access(const catalog::Catalog& catalog, const catalog::Actor& actor);

  bool sees(const catalog::Entry& entry) const { return role >= Role::reader || owns(entry); }
  // To start, stop, enable and disable it.
  bool may_run(const catalog::Entry& entry) const { return role >= Role::runner || owns(entry); }
  bool may_change(const catalog::Entry& entry) const { return is_administrator() || owns(entry); }
  bool is_administrator() const { return role == Role::administrator; }

  void require_running(const catalog::Entry& entry) const;
  void require_changing(const catalog::Entry& entry) const;

  // Those of a kind that it sees, in the order in which they were made.
  template <typename Body>
  std::vector<const catalog::Entry*> visible() const {
    std::vector<const catalog::Entry*> entries = catalog_.children<Body>(catalog::server);
    std::erase_if(entries, [&](const catalog::Entry* entry) { return !sees(*entry); });
    return entries;
  }
  // Throws the same for one that it does not see as for one that does not exist.
  const catalog::Entry& job_named(std::string_view name) const;

  // Null for an actor without one.
  const catalog::Entry* login = nullptr;
  Role role = Role::none;

 private:
  bool owns(const catalog::Entry& entry) const {
    return login != nullptr && entry.owner == login->id;
  }

  const catalog::Catalog& catalog_;
};

// Those that are attached to the job.
std::vector<const catalog::Entry*> schedules_of(const catalog::Catalog& catalog,
                                                const catalog::Job& job);
std::vector<const catalog::Entry*> jobs_with(const catalog::Catalog& catalog,
                                             const catalog::Entry& schedule);

}  // namespace kontor::session::agent
