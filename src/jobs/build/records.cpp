#include "jobs/build/records.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "session/notes.h"

namespace kontor::jobs {

using Json = nlohmann::json;
using session::note_key;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, state, ran, changed, fingerprint, checks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Career, last_date, stamp, first_date)

namespace {

template <typename T>
std::map<std::string, T> by_task(session::Runtime& runtime, const std::string& prefix) {
  std::map<std::string, T> found;
  for (const engine::Note& note : session::read_notes(runtime, prefix))
    found[session::parts_of_note(note.key).back()] = Json::parse(note.text).get<T>();
  return found;
}

}  // namespace

Records::Records(std::string_view project) : project_(name_key(project)) {}

std::string Records::key(std::string_view kind) const { return note_key({kind, project_}); }

std::map<std::string, Record> Records::of_date(session::Runtime& runtime,
                                               const std::string& date) const {
  return by_task<Record>(runtime, key("task run") + note_key({date}));
}

std::map<std::string, Career> Records::careers(session::Runtime& runtime) const {
  return by_task<Career>(runtime, key("task"));
}

void Records::put(session::Runtime& runtime, const std::string& date, const std::string& task,
                  const Record& record) const {
  session::put_note(runtime, key("task run") + note_key({date, task}), Json(record).dump());
}

void Records::erase(session::Runtime& runtime, const std::string& date,
                    const std::string& task) const {
  session::erase_notes(runtime, key("task run") + note_key({date, task}));
}

void Records::put(session::Runtime& runtime, const std::string& task, const Career& career) const {
  session::put_note(runtime, key("task") + note_key({task}), Json(career).dump());
}

}  // namespace kontor::jobs
