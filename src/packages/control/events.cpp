#include "packages/control/events.h"

#include "base/failure.h"
#include "base/text.h"
#include "packages/control/execution.h"
#include "types/calendar.h"

namespace kontor::packages {
namespace {

// E_FAIL, for an error that SSIS has no code of its own for.
constexpr std::int32_t general_failure = -2'147'467'259;

// Returns whether the event goes on rising.
bool handle(Container& handler, const Container& source, const Occurrence& event) {
  handler.set_system("EventHandlerStartTime", time_datum(current_time().local_ticks()));
  handler.set_system("ErrorCode", integer_datum(event.code));
  handler.set_system("ErrorDescription", text_datum(event.message));
  handler.set_system("SourceName", text_datum(source.model.name));
  handler.set_system("SourceID", text_datum(source.model.id));
  handler.set_system("SourceDescription", text_datum(source.model.properties.get("Description")));
  handler.set_system("SourceParentGUID",
                     text_datum(source.parent != nullptr ? source.parent->model.id : ""));
  for (const auto& [name, value] : event.details) handler.set_system(name, value);
  if (!handler.children.empty()) execute(handler);
  return handler.model.properties.flag("Disabled") ||
         handler.variable("System::Propagate").datum.value != Value(0);
}

}  // namespace

Occurrence occurrence_of(const Event& event) {
  switch (event.kind) {
    case EventKind::information: return {"OnInformation", event.message, event.code};
    case EventKind::warning: return {"OnWarning", event.message, event.code};
    case EventKind::error:
      return {"OnError", event.message, event.code != 0 ? event.code : general_failure};
    default:
      return {.name = event.name, .message = event.message, .code = event.code, .is_custom = true};
  }
}

Occurrence occurrence_of(const Error& error) {
  return {"OnError", error.message, general_failure, error.number};
}

void announce(Container& source, Occurrence& event) {
  if (event.name == "OnWarning" && source.run.request.warnings_are_errors) event.name = "OnError";
  event.message = source.run.report.without_secrets(std::move(event.message));
  if (event.message.empty()) return;
  source.run.report.message(source.step, source.path, event.name,
                            event.name == "OnError" ? event.number : event.code, event.message);
}

void propagate(Container& source, const Occurrence& event) {
  const bool is_error = event.name == "OnError";
  const bool is_logged_above =
      is_error || event.name == "OnWarning" || event.name == "OnInformation";
  // What happens in a handler starts no handler outside it, which could go on for ever.
  bool is_handled = true;
  for (Container* each = &source; each != nullptr; each = each->parent) {
    if (each == &source || is_logged_above)
      log_event(*each, event.name, event.is_custom, event.code, event.message);
    if (is_error) ++each->errors;
    for (const std::unique_ptr<Container>& handler : each->handlers) {
      if (is_handled && !handler->is_running && handler->model.name == event.name &&
          !each->model.properties.flag("DisableEventHandlers") && !handle(*handler, source, event))
        return;
    }
    is_handled = is_handled && each->model.kind != "handler";
  }
}

void fire(Container& source, Occurrence event) {
  announce(source, event);
  propagate(source, event);
}

std::optional<Error> failure_of(const std::function<void()>& work) {
  std::optional<Error> failure = thrown_by(work);
  if (failure && failure->number == errors::cancelled) throw Error(*failure);
  return failure;
}

}  // namespace kontor::packages
